mod one {
    use moltzap_protocol::prelude::*;
    declare! { rpc! { layer = task, method = "task/add", params = {}, result = {} } }
}

mod two {
    use moltzap_protocol::prelude::*;
    declare! { rpc! { layer = task, method = "task.add", params = {}, result = {} } }
}

moltzap_protocol::protocol! { modules = [one, two], default_caller = agent, catalogs = { Server = [agent] } }

fn main() {}
