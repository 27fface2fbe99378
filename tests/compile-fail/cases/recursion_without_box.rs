use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { next: Option<Thing> } }

fn main() {}
