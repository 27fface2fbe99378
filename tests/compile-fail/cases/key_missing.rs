use moltzap_protocol::prelude::*;

rpc! { layer = task, method = "item/get", params = {} }

fn uses(_: ItemGetResult) {}

fn main() {}
