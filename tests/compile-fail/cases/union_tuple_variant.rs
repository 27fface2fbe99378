use moltzap_protocol::prelude::*;

union! { layer = task, name = Place, variants = { Point(u8, u8) } }

fn main() {}
