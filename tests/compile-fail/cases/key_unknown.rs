use moltzap_protocol::prelude::*;

rpc! { layer = task, method = "item/get", params = {}, result = {}, timeout = 5 }

fn main() {}
