use moltzap_protocol::{layers::task::TaskId, prelude::*};

rpc! { layer = task, method = "item/get", params = {}, result = {}, errors = [TaskId] }

fn main() {}
