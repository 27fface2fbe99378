mod one {
    use moltzap_protocol::prelude::*;
    declare! { error! { layer = task, name = FirstError, code = -7, message = "No" } }
}

mod two {
    use moltzap_protocol::prelude::*;
    declare! { error! { layer = task, name = SecondError, code = -7, message = "No" } }
}

moltzap_protocol::protocol! { modules = [one, two], default_caller = agent, catalogs = { Server = [agent] } }

fn main() {}
