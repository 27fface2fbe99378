use moltzap_protocol::prelude::*;

rpc! { method = "item/get", params = {}, result = {} }

fn main() {}
