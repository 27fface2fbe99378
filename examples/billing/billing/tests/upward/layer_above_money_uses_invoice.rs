moltzap_protocol::layers! { above = invoices::layer::money, exchange }

pub mod exchange {
    pub use invoices::invoice::MAX_LINES;
    pub use invoices::money::Currency;
}

fn main() {}
