use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { #[wire(default = 1)] limit: ListLimit } }

fn main() {}
