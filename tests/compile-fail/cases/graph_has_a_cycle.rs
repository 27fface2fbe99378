moltzap_protocol::layers! { a: [c], b: [a], c: [b] }

fn main() {}
