moltzap_protocol::layers! { stock, orders: [stok] }

fn main() {}
