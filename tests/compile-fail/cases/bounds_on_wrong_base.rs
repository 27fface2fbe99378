use moltzap_protocol::prelude::*;

brand! { layer = task, name = Stars, base = Int, min = 1 }

fn main() {}
