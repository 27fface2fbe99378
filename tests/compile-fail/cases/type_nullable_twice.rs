use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { value: Nullable<JsonValue> } }

fn main() {}
