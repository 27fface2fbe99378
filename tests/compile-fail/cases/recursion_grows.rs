use moltzap_protocol::prelude::*;

entity! { layer = task, name = Nest<T>, fields = { value: T, deeper: Vec<Nest<Vec<T>>> } }

fn main() {}
