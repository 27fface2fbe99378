use moltzap_protocol::prelude::*;

rpc! { layer = task, method = "item/get", params = String, result = {} }

fn main() {}
