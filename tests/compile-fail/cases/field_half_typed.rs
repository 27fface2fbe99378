use moltzap_protocol::prelude::*;

entity! { layer = task, name = Thing, fields = { title:, count, tags: Vec<String, done: bool } }

fn uses(thing: Thing) -> bool {
    thing.title.is_empty() && thing.count > 1 && thing.done
}

fn main() {}
