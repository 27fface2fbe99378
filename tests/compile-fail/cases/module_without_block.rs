mod api {}

moltzap_protocol::protocol! { modules = [api], catalogs = { Server = [agent] } }

fn main() {}
