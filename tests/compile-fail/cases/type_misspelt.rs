use moltzap_protocol::prelude::*;

entity! { layer = task, name = Owner, fields = {  } }
entity! { layer = task, name = Thing, fields = { owner: Ownr } }

fn main() {}
