mod api {
    use moltzap_protocol::prelude::*;

    declare! {
        rpc! { layer = task, method = "task/close", params = {}, result = {} }
    }
}

moltzap_protocol::protocol! { modules = [api], extends = moltzap_protocol::catalog, default_caller = agent, catalogs = { Server = [agent] } }

fn main() {}
