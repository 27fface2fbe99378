use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { pub a: String; pub b: bool } }

fn main() {}
