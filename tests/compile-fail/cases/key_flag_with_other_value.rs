use moltzap_protocol::prelude::*;

rpc! { layer = task, method = "item/get", params = {}, result = {}, idempotent = yes }

fn main() {}
