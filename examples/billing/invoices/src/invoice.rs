//! Invoices.

use crate::money::{Cents, Money};
use {crate::layer::*, moltzap_protocol::dsl::*};

/// An invoice has at most so many lines.
pub const MAX_LINES: usize = 50;

/// The tax on a net amount.
pub fn vat(net: Cents) -> Cents {
    Cents::new(*net / 5)
}

declare! {
    /// Names an invoice.
    brand! { layer = invoice, name = InvoiceId, base = u32 }
    /// A request for payment.
    entity! { layer = invoice, name = Invoice, fields = { id: InvoiceId, net: Money, vat: Cents } }
    error! { layer = invoice, name = NoInvoiceError, code = 200, message = "No such invoice" }

    /// Issues an [`Invoice`], and adds the tax.
    rpc! { layer = invoice, method = "invoice/issue", params = { net: Money, lines: List<Text<1, 200>, 1, MAX_LINES> }, result = Invoice }
    /// Gives one invoice.
    rpc! { layer = invoice, method = "invoice/get", caller = customer, params = { id: InvoiceId }, result = Invoice,
        errors = [NoInvoiceError], idempotent }
    /// An invoice has been paid.
    notification! { layer = invoice, method = "invoice/settled", params = { id: InvoiceId } }
}
