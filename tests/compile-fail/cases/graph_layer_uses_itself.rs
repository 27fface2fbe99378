moltzap_protocol::layers! { stock: [stock] }

fn main() {}
