//! What is owed. This is a whole protocol of two layers, which others can take in.

moltzap_protocol::layers! { money, invoice: [money] }

pub mod invoice;
pub mod money;

moltzap_protocol::protocol! {
    name = "Invoices",
    modules = [money, invoice],
    default_caller = clerk,
    catalogs = { Customer = [customer], Clerk = [customer, clerk], Event = notifications },
}
