use moltzap_protocol::prelude::*;

entity! { name = Position, fields = { line: u32 } }
entity! { name = Twice, fields = { line: u32, ..at: Position } }
entity! { name = Scalar, fields = { ..text: String } }
entity! { name = Optional, fields = { ..at: Option<Position> } }
entity! { name = Scores, fields = { ..by_name: BTreeMap<String, u8> } }
entity! { name = TwoMaps, fields = { ..scores: Scores, ..extra: JsonObject } }
entity! { name = BesideClosed, fields = { ..scores: Scores, ..at: Position } }
union! { name = Fee, variants = { Plain { price: u8 }, Tipped { price: u8, tip: u8 } } }
entity! { name = BesideUnion, fields = { ..fee: Fee, ..others: BTreeMap<String, String> } }

fn main() {}
