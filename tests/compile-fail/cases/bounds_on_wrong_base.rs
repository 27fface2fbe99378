use moltzap_protocol::prelude::*;

brand! { layer = task, name = Stars, base = String, min = 1 }

fn main() {}
