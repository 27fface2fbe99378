moltzap_protocol::layers! { money, invoice: [money] }

pub mod money {
    pub use crate::invoice::InvoiceId;

    pub type Note = moltzap_protocol::wire::Text<1, { crate::invoice::MAX_LINES }>;

    pub fn gross(net: u32) -> u32 {
        net + *super::invoice::vat(net.into())
    }
}

pub mod invoice {
    pub use invoices::invoice::*;
}

fn main() {}
