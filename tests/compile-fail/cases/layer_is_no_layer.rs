use moltzap_protocol::prelude::*;

rpc! { layer = String, method = "item/get", params = {}, result = {} }

fn main() {}
