use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = {  } }
brand! { layer = task, name = Wrapped, base = Thing }

fn main() {}
