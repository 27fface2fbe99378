use moltzap_protocol::prelude::*;

brand! { layer = task, name = Id, base = Uuid, pattern = "^0" }

fn main() {}
