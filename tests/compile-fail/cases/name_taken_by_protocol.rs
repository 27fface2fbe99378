use {layer::*, moltzap_protocol::dsl::*};

layers! { only }

declare! {
    rpc! { layer = only, method = "protocol", params = {}, result = {} }
    entity! { layer = only, name = AnyError, fields = {} }
}

protocol! { modules = [self], default_caller = admin, catalogs = { Admin = [admin] } }

fn main() {}
