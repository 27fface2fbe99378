moltzap_protocol::layers! { base, account: [base], invoice: [account], ship: [base] }

pub mod base {
    pub struct Money;
}

pub mod account {
    pub use crate::{base::Money, invoice::Invoice};

    pub fn close() {
        super::ship::send();
    }
}

pub mod invoice {
    pub struct Invoice;
}

pub mod ship {
    pub fn send() {}
}

fn main() {}
