moltzap_protocol::layers! { account, invoice: [account] }

pub mod account {
    #[moltzap_protocol::allow_upward]
    pub use crate::invoice::Invoice;
}

pub mod invoice {
    pub struct Invoice;
}

fn main() {}
