mod api {
    use moltzap_protocol::prelude::*;

    declare! {
        error! { layer = task, name = MineError, code = -32020, message = "No" }
    }
}

moltzap_protocol::protocol! { modules = [api], extends = moltzap_protocol::catalog, default_caller = agent, catalogs = { Server = [agent] } }

fn main() {}
