moltzap_protocol::layers! { stock }

mod stock {
    use {crate::layer::*, moltzap_protocol::dsl::*};

    declare! { rpc! { layer = stock, method = "stock/listed", params = {}, result = {} } }
    rpc! { layer = stock, method = "stock/outside", params = {}, result = {} }

    mod forgotten {
        use {crate::layer::*, moltzap_protocol::dsl::*};

        declare! { error! { layer = stock, name = GoneError, code = 1, message = "Gone" } }
    }
}

moltzap_protocol::protocol! { modules = [stock], default_caller = agent, catalogs = { Server = [agent] } }

fn main() {}
