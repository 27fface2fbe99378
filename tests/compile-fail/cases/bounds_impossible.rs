use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { text: Text<5, 3>, n: Vec<Int<1, -1>>, list: List<bool, 2, 1> } }
brand! { layer = task, name = Share, base = Float, min = 1, max = 0.5 }

fn main() {}
