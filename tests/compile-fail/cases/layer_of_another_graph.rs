use moltzap_protocol::{dsl::*, layers::task::TaskId};

layers! { task }

entity! { layer = layer::task, name = Thing, fields = { id: TaskId } }

fn main() {}
