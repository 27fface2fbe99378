use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { #[wire(default = 0)] limit: Option<ListLimit> } }

fn main() {}
