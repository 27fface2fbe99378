use moltzap_protocol::prelude::*;

entity! { layer = moltzap_protocol::layer::All, name = Thing, fields = {  } }

fn main() {}
