use {layer::*, moltzap_protocol::dsl::*};

layers! { only }

declare! {
    rpc! { layer = only, method = "admin", params = {}, result = {} }
}

protocol! { modules = [self], default_caller = admin, catalogs = { Admin = [admin] } }

fn main() {}
