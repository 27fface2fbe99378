use moltzap_protocol::prelude::*;

declare! { rpc! { method = "a", caller = srever, params = (), result = () } }
protocol! {}

fn main() {}
