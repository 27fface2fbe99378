use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { task_id: u8, #[wire(rename = "taskId")] other: u8 } }

fn main() {}
