use moltzap_protocol::prelude::*;

entity! { name = Position, fields = { line: u32 } }
entity! { name = Twice, fields = { line: u32, ..at: Position } }
entity! { name = Scalar, fields = { ..text: String } }
entity! { name = Optional, fields = { ..at: Option<Position> } }

fn main() {}
