use moltzap_protocol::prelude::*;

brand! { layer = task, name = Words, base = String, pattern = r"^(\S+\s?){1,65535}$" }

fn main() {}
