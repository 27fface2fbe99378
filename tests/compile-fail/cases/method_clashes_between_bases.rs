macro_rules! sibling {
    ($name:ident) => {
        mod $name {
            use moltzap_protocol::prelude::*;

            declare! { rpc! { layer = task, method = "ping", params = {}, result = {} } }
            protocol! { modules = [self], default_caller = user, catalogs = { User = [user] } }
        }
    };
}

sibling!(left);
sibling!(right);

moltzap_protocol::protocol! { extends = [left, right] }

fn main() {}
