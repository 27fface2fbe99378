use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { n: u8, n: bool } }

fn main() {}
