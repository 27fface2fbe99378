use moltzap_protocol::prelude::*;

error! { layer = task, name = OddError, code = 1, message = "" }

fn main() {}
