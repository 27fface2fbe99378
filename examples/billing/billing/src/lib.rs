//! A billing API. It puts two protocols together that do not know each other, and adds a layer and a caller.

moltzap_protocol::layers! { above = [accounts::layer::All, invoices::layer::All], payment }

/// Payments, which join an account to an invoice.
pub mod payment {
    use accounts::account::{AccountId, NoAccountError};
    use invoices::invoice::{InvoiceId, NoInvoiceError};
    use {super::layer::*, moltzap_protocol::dsl::*};

    declare! {
        /// Names a payment.
        brand! { layer = payment, name = PaymentId, base = u32 }
        /// An invoice that an account has paid.
        entity! { layer = payment, name = Payment, fields = { id: PaymentId, account: AccountId, invoice: InvoiceId } }

        /// Pays an invoice in full.
        rpc! { layer = payment, method = "payment/make", params = { account: AccountId, invoice: InvoiceId }, result = Payment,
            errors = [NoAccountError, NoInvoiceError] }
        /// Lists every payment.
        rpc! { layer = payment, method = "payment/list", caller = auditor, params = {}, result = Vec<Payment>, idempotent }
    }
}

moltzap_protocol::protocol! {
    name = "Billing",
    version = "1.0",
    extends = [accounts, invoices],
    modules = [payment],
    catalogs = { Auditor = [auditor] },
}
