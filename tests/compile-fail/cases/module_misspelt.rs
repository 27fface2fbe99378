moltzap_protocol::layers! { stock }

mod stock {
    use {super::layer::*, moltzap_protocol::dsl::*};

    declare! { rpc! { layer = stock, method = "count", params = {}, result = u32 } }
}

moltzap_protocol::protocol! { modules = [stokc], default_caller = user, catalogs = { User = [user] } }

mod uses {
    use super::{Protocol, User};

    pub fn describe(User::Count(_): User) -> &'static str {
        <Protocol as moltzap_protocol::rpc::Protocol>::VERSION
    }
}

fn main() {
    let _ = uses::describe;
}
