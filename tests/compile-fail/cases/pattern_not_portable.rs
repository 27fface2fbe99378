use moltzap_protocol::prelude::*;

brand! { layer = task, name = Slug, base = String, pattern = "(?i)^a$" }

fn main() {}
