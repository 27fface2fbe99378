use moltzap_protocol::prelude::*;

error! { layer = task, name = OddError, code = CODE, message = "No" }

fn main() {}
