use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { name: &'static str, pair: (u8, u8) } }

fn main() {}
