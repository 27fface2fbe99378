use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { owner: { name: String } } }

fn main() {}
