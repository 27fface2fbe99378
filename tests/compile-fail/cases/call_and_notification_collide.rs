use moltzap_protocol::prelude::*;

declare! {
    rpc! { method = "message", params = (), result = () }
    notification! { method = "message", params = () }
}

fn main() {}
