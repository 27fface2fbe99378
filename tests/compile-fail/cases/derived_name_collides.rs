mod api {
    use moltzap_protocol::prelude::*;

    declare! {
        notification! { layer = task, method = "task/closed", params = {} }
        error! { layer = task, name = TaskClosed, code = 1, message = "No" }
    }
}

moltzap_protocol::protocol! { modules = [api], catalogs = { Notification = notifications } }

fn main() {}
