mod api {
    use moltzap_protocol::prelude::*;

    declare! {
        rpc! { layer = task, method = "item/get", caller = server, params = {}, result = {} }
    }
}

moltzap_protocol::protocol! { modules = [api], default_caller = agent, catalogs = { Server = [agent] } }

fn main() {}
