use moltzap_protocol::prelude::*;

string_enum! { layer = task, name = Mode, values = [] }

fn main() {}
