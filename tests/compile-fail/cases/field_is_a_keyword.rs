use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { type: String } }

fn main() {}
