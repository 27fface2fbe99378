use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { #[serde(flatten)] n: u8 } }

fn main() {}
