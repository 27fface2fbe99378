use moltzap_protocol::prelude::*;

string_enum! { layer = task, name = Mode, values = ["on", "off", "on"] }

fn main() {}
