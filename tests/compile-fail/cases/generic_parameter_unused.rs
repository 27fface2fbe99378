use moltzap_protocol::prelude::*;

entity! { layer = task, name = Page<T>, fields = { n: u8 } }

fn main() {}
