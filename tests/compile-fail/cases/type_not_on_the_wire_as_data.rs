use moltzap_protocol::prelude::*;

error! { layer = task, name = OddError, code = 1, message = "No", data = u128 }

fn main() {}
