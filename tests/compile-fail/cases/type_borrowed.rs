use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { name: &'static str } }

fn main() {}
