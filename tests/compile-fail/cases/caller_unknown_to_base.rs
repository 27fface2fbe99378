mod api {
    use moltzap_protocol::prelude::*;

    declare! {
        rpc! { layer = task, method = "item/get", params = {}, result = {} }
    }
}

moltzap_protocol::protocol! { modules = [api], extends = moltzap_protocol::catalog, default_caller = agnet, catalogs = { Server = [agnet] } }

fn main() {}
