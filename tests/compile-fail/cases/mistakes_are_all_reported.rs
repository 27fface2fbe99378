use moltzap_protocol::prelude::*;

rpc! { layer = task, method = "rpc.b", params = { n: u8, n: u8, m: }, reslt = {} }

fn main() {}
