mod api {
    use moltzap_protocol::prelude::*;

    declare! {
        rpc! { layer = task, method = "item/get", parms = { n: u8 }, result = {} }
    }
}

moltzap_protocol::protocol! { modules = [api], default_caller = agent, catalogs = { Server = [agent] } }

fn uses(Server::ItemGet(params): Server) -> u8 {
    params.n
}

fn main() {}
