mod api {
    use moltzap_protocol::prelude::*;

    declare! {
        rpc! { layer = task, method = "item/get", caller = task_mastr, params = {}, result = {} }
    }
}

moltzap_protocol::protocol! { modules = [api], catalogs = { Server = [agent, task_master] } }

fn main() {}
