use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { note?: String } }

fn main() {}
