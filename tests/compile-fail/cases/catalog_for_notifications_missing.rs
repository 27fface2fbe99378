mod api {
    use moltzap_protocol::prelude::*;

    declare! {
        notification! { layer = task, method = "item/get", params = {} }
    }
}

moltzap_protocol::protocol! { modules = [api], default_caller = agent, catalogs = { Server = [agent] } }

fn main() {}
