use moltzap_protocol::prelude::*;

string_enum! { layer = task, name = Mode, values = ["read-only", "read_only", "2fa"] }

fn main() {}
