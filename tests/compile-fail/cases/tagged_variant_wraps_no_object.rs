use moltzap_protocol::prelude::*;

tagged! { layer = task, name = Part, tag = "type", variants = { Text(String) } }

fn main() {}
