use moltzap_protocol::prelude::*;

error! { layer = task, name = OddError, code = 1, message = "No" }
rpc! { layer = task, method = "item/get", params = {}, result = {}, errors = [OddError, OddError] }

fn main() {}
