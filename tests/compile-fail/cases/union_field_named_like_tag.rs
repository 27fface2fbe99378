use moltzap_protocol::prelude::*;

tagged! { layer = task, name = Part, tag = "kind", variants = { Text { kind: String } } }

fn main() {}
