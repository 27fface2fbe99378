mod api {
    use moltzap_protocol::prelude::*;

    declare! {
        rpc! { layer = task, method = "item/get", params = {}, result = {} }
    }
}

moltzap_protocol::protocol! { modules = [api], extends = moltzap_protocol::catalog, default_caller = agent, catalogs = { AgentClient = [agent] } }

fn main() {}
