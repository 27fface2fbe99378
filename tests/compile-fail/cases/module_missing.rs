moltzap_protocol::protocol! { modules = [orders], catalogs = { User = [user] } }

fn main() {
    let _: Option<(Protocol, User)> = None;
}
