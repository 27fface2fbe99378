use moltzap_protocol::prelude::*;

declare! {
    rpc! { layer = task, method = "item/get", params = {}, result = {} }
    rpc! { method = "item/put", params = {}, result = {} }
}
protocol! {}

fn main() {}
