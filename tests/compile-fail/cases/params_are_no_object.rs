use moltzap_protocol::prelude::*;

rpc! { layer = task, method = "item/get", params = Vec<u8>, result = {} }

fn main() {}
