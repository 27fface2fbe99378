mod api {
    use moltzap_protocol::prelude::*;

    declare! {
        rpc! { layer = task, method = "item/get", params = {}, result = {} }
    }
}

moltzap_protocol::protocol! { modules = [api], default_caller = agent, catalogs = { Server = [agent, server] } }

fn main() {}
