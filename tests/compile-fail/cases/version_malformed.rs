mod api {
    use moltzap_protocol::prelude::*;

    declare! {
        rpc! { layer = task, method = "item/get", params = {}, result = {} }
    }
}

moltzap_protocol::protocol! { modules = [api], version = "", default_caller = agent, catalogs = { Server = [agent] } }

fn main() {}
