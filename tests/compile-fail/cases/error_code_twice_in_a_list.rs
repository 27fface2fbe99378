use moltzap_protocol::prelude::*;

error! { layer = task, name = FirstError, code = 1, message = "No" }
error! { layer = task, name = SecondError, code = 1, message = "No" }
rpc! { layer = task, method = "item/get", params = {}, result = {}, errors = [FirstError, SecondError] }

fn main() {}
