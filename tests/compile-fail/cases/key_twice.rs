use moltzap_protocol::prelude::*;

rpc! { layer = task, method = "item/get", params = {}, result = {}, result = bool }

fn main() {}
