moltzap_protocol::layers! { stock, orders, stock }

fn main() {}
