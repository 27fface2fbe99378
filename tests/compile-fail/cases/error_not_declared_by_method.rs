use moltzap_protocol::prelude::*;

error! { layer = task, name = OddError, code = 1, message = "No" }
rpc! { layer = task, method = "item/get", params = {}, result = {} }

fn handle() -> Result<(), ItemGetErrors> {
    Err(OddError::new())?
}

fn main() {}
