use moltzap_protocol::prelude::*;

string_enum! { name = Kind, values = [.., "late"] }
int_enum! { name = Level, values = [Low = 1, High = "2"] }
entity! { name = Tool, fields = { name: String, .., ..extra: JsonObject } }
union! { name = Id, variants = { Number(u8), .. } }
entity! { #[wire(rename_all = "snek_case")] name = Row, fields = { row_id: u8 } }

fn main() {}
