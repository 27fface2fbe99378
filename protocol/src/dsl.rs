//! The macros and the value types: all that a file of declarations needs.
//!
//! ```
//! use moltzap_protocol::dsl::*;
//!
//! layers! { stock, orders: [stock] }
//!
//! mod orders {
//!     use {super::layer::*, moltzap_protocol::dsl::*};
//!
//!     declare! {
//!         /// Cancels an order.
//!         rpc! { layer = orders, method = "order/void", params = { n: Int<1, 99> }, result = {} }
//!     }
//! }
//!
//! protocol! { modules = [orders], default_caller = clerk, catalogs = { Clerk = [clerk] } }
//!
//! # fn main() {
//! let frame = r#"{"jsonrpc":"2.0","id":1,"method":"order/void","params":{"n":100}}"#;
//! assert_eq!(decode_client_inbound(frame).unwrap_err().path(), "/params/n");
//! # }
//! ```
//!
//! The repository's `docs/dsl.md` is the full reference.

#[doc(no_inline)]
pub use std::collections::BTreeMap;

#[doc(no_inline)]
pub use crate::wire::{
    Base64, BoundedMap, DateTime, Float, Int, JsonObject, JsonValue, List, Main, MapKey, Nullable,
    Serde, Text, UniqueList, Uri, Uuid, Wire,
};

/// ```
/// # use moltzap_protocol::dsl::*;
/// layers! { account, invoice: [account] }
/// mod account {
///     #[moltzap_protocol::allow_upward(reason = "the rate moves here in the next release")]
///     use super::invoice::VAT_PERCENT;
///     pub const DEFAULT_VAT: u8 = VAT_PERCENT;
/// }
/// mod invoice { pub const VAT_PERCENT: u8 = 20; }
/// # fn main() {}
/// ```
#[doc(inline)]
pub use moltzap_protocol_macros::allow_upward;

// The macros are exported under hidden names and renamed here, because a `use` of `rpc` or
// `layers` from the root would bring the module of that name along.

/// Declares a call: a method with params, a result and errors.
///
/// The method `"order/void"` gives the marker `OrderVoid` and the types `OrderVoidParams`,
/// `OrderVoidResult` and `OrderVoidErrors`.
///
/// | Key | Value |
/// |---|---|
/// | `layer` (optional) | A name from [`layers!`] |
/// | `method` | The name on the wire |
/// | `params` | Fields in braces for an object or in brackets for an array, a type, or `()` for none |
/// | `result` | Fields in braces, or a type |
/// | `caller` (optional) | Who calls it; `server` makes it a callback, and `[client, server]` lets either call. The default is the protocol's. |
/// | `either_way` (optional) | Alone or `= true`: the params may come by name or by position |
/// | `errors` (optional) | The [`error!`] types that it can fail with |
/// | `idempotent` (optional) | Alone or `= true`: it is safe to retry |
/// | `long_running` (optional) | Alone or `= true`: its handler has no deadline |
/// | `name` (optional) | The marker's name, in place of the derived one |
///
/// ```
/// # use moltzap_protocol::dsl::*; layers! { shop } use layer::*;
/// rpc! { layer = shop, method = "order/void", params = { n: Int<1, 99>, note: Option<String> }, result = {} }
/// # fn main() {
/// let params = OrderVoidParams::new(Int::of::<7>()).with_note("late".into());
/// assert_eq!(params.to_json().unwrap(), r#"{"n":7,"note":"late"}"#);
/// # }
/// ```
#[doc(inline)]
pub use crate::__rpc as rpc;

/// Declares a notification: a method with params and no reply.
///
/// It takes the keys of [`rpc!`] but `result`, `errors` and `idempotent`. Its `caller` is `server`
/// unless it names another.
///
/// ```
/// # use moltzap_protocol::dsl::*; layers! { shop } use layer::*;
/// notification! { layer = shop, method = "order/shipped", params = { at: DateTime } }
/// # fn main() {}
/// ```
#[doc(inline)]
pub use crate::__notification as notification;

/// Declares an object as a struct. It may be generic or recursive.
///
/// A field's wire name is its name in camel case, unless `#[wire(rename = "..")]` gives another.
/// `Option<T>` may be absent, and [`Nullable<T>`] may be null. A literal in place of a type is a
/// member that always has that value, and `!` is one that must be absent.
///
/// Other members are refused, unless a last `..` ignores them or `..extra: JsonObject` keeps them.
/// `..name: Type` flattens an object or a union into this one.
///
/// ```
/// # use moltzap_protocol::dsl::*; layers! { shop } use layer::*;
/// entity! { layer = shop, name = Page<T>, fields = { items: Vec<T>, next_page: Option<Box<Self>> } }
/// # fn main() {
/// assert!(Page::<bool>::from_json(r#"{"items":[],"nextPage":{"items":[true]}}"#).is_ok());
/// # }
/// ```
#[doc(inline)]
pub use crate::__entity as entity;

/// Declares a union of objects that a tag tells apart.
///
/// A variant's tag is its name in camel case, unless `#[wire(rename = "..")]` gives another. A
/// variant has fields or wraps an object, and a last `..` keeps one whose tag is unknown.
///
/// ```
/// # use moltzap_protocol::dsl::*; layers! { shop } use layer::*;
/// tagged! { layer = shop, name = Payment, tag = "kind", variants = { Cash, Card { last_digits: Text<4, 4> } } }
/// # fn main() {
/// assert_eq!(Payment::Cash.to_json().unwrap(), r#"{"kind":"cash"}"#);
/// # }
/// ```
#[doc(inline)]
pub use crate::__tagged as tagged;

/// Declares a union with no tag. The first variant that fits is taken.
///
/// A variant is an object with fields, or wraps any wire type, as `Number(i64)` does.
///
/// ```
/// # use moltzap_protocol::dsl::*; layers! { shop } use layer::*;
/// union! { layer = shop, name = Lookup, variants = { ById { id: Uuid }, ByName { name: String } } }
/// # fn main() {
/// assert_eq!(Lookup::from_json(r#"{"name":"nail"}"#), Ok(Lookup::by_name("nail".into())));
/// # }
/// ```
#[doc(inline)]
pub use crate::__union as union;

/// Declares a string or a number as a type of its own.
///
/// Besides `layer`, `name` and `base` it takes a `pattern` for a string, `min`, `max`,
/// `exclusive_min`, `exclusive_max` and `multiple_of` for a number, and `secret` for a value that must stay out of `Debug` and of error messages.
///
/// ```
/// # use moltzap_protocol::dsl::*; layers! { shop } use layer::*;
/// brand! { layer = shop, name = Sku, base = Text<3, 8>, pattern = "^[A-Z0-9]+$" }
/// # fn main() {
/// assert!("NAIL7".parse::<Sku>().is_ok() && "nail".parse::<Sku>().is_err());
/// # }
/// ```
#[doc(inline)]
pub use crate::__brand as brand;

/// Declares a set of strings as an enum. A last `..` keeps every other string as `Other`.
///
/// ```
/// # use moltzap_protocol::dsl::*; layers! { shop } use layer::*;
/// string_enum! { layer = shop, name = Speed, values = ["next-day", TwoDays = "48h"] }
/// # fn main() {
/// assert_eq!(Speed::NextDay.as_str(), "next-day");
/// # }
/// ```
#[doc(inline)]
pub use crate::__string_enum as string_enum;

/// Declares an enum whose values are integers. A last `..` keeps every other integer as `Other`.
///
/// ```
/// # use moltzap_protocol::dsl::*;
/// int_enum! { name = Severity, values = [Error = 1, Warning = 2] }
/// # fn main() {
/// assert_eq!(Severity::from_json("2").unwrap(), Severity::Warning);
/// assert_eq!(Severity::Error.value(), 1);
/// # }
/// ```
#[doc(inline)]
pub use crate::__int_enum as int_enum;

/// Declares an error: its code, its default message and perhaps the type of its `data`.
///
/// With `required_data` in place of `data`, it cannot be built without. The flag `shared_code` lets
/// another error have its code.
///
/// ```
/// # use moltzap_protocol::dsl::*; layers! { shop } use layer::*;
/// error! { layer = shop, name = SoldOutError, code = 1001, message = "Sold out", data = { left: u32 } }
/// # fn main() {
/// let error = SoldOutError::new().with_data(&SoldOutErrorData::new(2));
/// assert_eq!((error.code(), error.data().unwrap().unwrap().left), (1001, 2));
/// # }
/// ```
#[doc(inline)]
pub use crate::__error as error;

/// Declares the errors of a function that several handlers share.
///
/// `?` converts the set into the errors of any method that lists all of its members.
///
/// ```
/// # use moltzap_protocol::dsl::*; layers! { shop } use layer::*;
/// error! { layer = shop, name = ClosedError, code = 1, message = "Closed" }
/// error_set! { name = Access, errors = [ClosedError] }
/// rpc! { layer = shop, method = "shop/enter", params = {}, result = {}, errors = [ClosedError] }
///
/// fn check() -> Result<(), Access> { Err(ClosedError::new().into()) }
/// fn enter() -> Result<(), ShopEnterErrors> { Ok(check()?) }
/// # fn main() {
/// assert!(matches!(enter(), Err(ShopEnterErrors::Closed(_))));
/// # }
/// ```
#[doc(inline)]
pub use crate::__error_set as error_set;

/// Declares a graph of layers, and makes their marker types in a module `layer`.
///
/// "May use" is transitive. `above = ..` names a layer of another graph, that graph's `All`, or a list
/// of such, which every layer of this one may use. A module beside the invocation that is named like a
/// layer is that layer's own, and a path in it that leads out of its reach is a compile error.
///
/// ```
/// moltzap_protocol::layers! { stock, billing, orders: [stock, billing] }
/// # fn main() {}
/// ```
#[doc(inline)]
pub use crate::__layers as layers;

/// Holds the lines of one module, so that [`protocol!`] finds them.
///
/// A module has at most one such block. Doc comments and attributes may stand before each line in it.
/// See the [module's example](crate::dsl).
#[doc(inline)]
pub use crate::__declare as declare;

/// Gathers the lines of some modules into a protocol.
///
/// It generates an enum for each catalog, `Protocol`, `AnyError`, the module `handlers`,
/// `decode_client_inbound` and `decode_server_inbound`. It must stand in a module, not in a function.
///
/// | Key | Value |
/// |---|---|
/// | `modules` (optional) | The modules whose [`declare!`] blocks make up the protocol; by default its own |
/// | `catalogs` (optional) | In braces, `Name = [callers]`, `Name = notifications[client]`, `Name = notifications[server]`, or `Name = notifications` for both sides. By default they are `ClientCall`, `ServerCall`, `ClientNotification` and `ServerNotification`. |
/// | `default_caller` (optional) | The caller of the calls that name none |
/// | `name`, `version` (optional) | For the bundle |
/// | `ids` (optional) | `any`, the default, or `strings` to refuse numeric request ids |
/// | `departures` (optional) | A list of [the ways in which its frames depart from JSON-RPC](crate::rpc::Departure) |
/// | `extends` (optional) | The module of another protocol, or a list of them, whose methods this one adds to |
///
/// See the [module's example](crate::dsl).
#[doc(inline)]
pub use crate::__protocol as protocol;
