use moltzap_protocol::prelude::*;

pub struct Plain;

entity! { layer = task, name = Thing, fields = { big: u128, plain: Plain, holes: Vec<Option<bool>>, keys: BTreeMap<u8, bool> } }

fn main() {}
