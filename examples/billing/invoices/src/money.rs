//! Amounts. Nothing here may use the layer `invoice`.

use {crate::layer::*, moltzap_protocol::dsl::*};

declare! {
    /// An amount, in hundredths of its currency.
    brand! { layer = money, name = Cents, base = u32 }
    /// The currencies that can be billed.
    string_enum! { layer = money, name = Currency, values = ["eur", "usd"] }
    /// An amount of one currency.
    entity! { layer = money, name = Money, fields = { cents: Cents, currency: Currency } }
}
