use moltzap_protocol::prelude::*;

union! { layer = task, name = Either, variants = { A { n: u8 }, B { n: u8, note: Option<String> } } }

fn main() {}
