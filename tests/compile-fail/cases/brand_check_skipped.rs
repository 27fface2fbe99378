use moltzap_protocol::prelude::*;

brand! { layer = task, name = Slug, base = String, pattern = "^a" }

fn forge() -> Slug {
    Slug(String::new())
}

fn main() {}
