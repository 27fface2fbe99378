use moltzap_protocol::{layers::task::TaskId, prelude::*};

rpc! { layer = identity, method = "item/get", params = { ok: bool, id: TaskId }, result = {} }

fn main() {}
