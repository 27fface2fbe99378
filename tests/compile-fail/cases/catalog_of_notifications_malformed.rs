use moltzap_protocol::prelude::*;

declare! { notification! { method = "note", caller = client, params = () } }
protocol! { catalogs = { Calls = [client], Down = notifications[server], Up = notifications[agent] } }

fn main() {}
