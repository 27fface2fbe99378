//! What generated code needs. None of it is public API, and any release may change it.
#![allow(missing_docs)]

pub mod checks;
mod impls;
mod shims;
mod support;

pub use std::clone::Clone;
pub use std::cmp::PartialEq;
pub use std::fmt::{Debug, Display, Formatter, Result as Shown};
pub use std::option::Option::{self, None, Some};
pub use std::primitive::{f64, i64, u32, usize};
pub use std::result::Result::{Err, Ok};
pub use std::string::String;

pub use moltzap_protocol_macros as macros;

pub use self::support::*;
pub use crate::rpc::catalog::Choices;
pub use crate::rpc::error::Seal;
pub use crate::rpc::*;
pub use crate::wire::brand::{
    Bounded, Brand, Checked, ParsedBounds, Pattern, Patterned, brand_shape,
};
pub use crate::wire::enumeration::*;
pub use crate::wire::interop::support::*;
pub use crate::wire::layer::{Graph, Primitive};
pub use crate::wire::named::About;
pub use crate::wire::record::*;
pub use crate::wire::shape::Form;
pub use crate::wire::traits::{Scalar, clone_by_slot, read_by_slot};
pub use crate::wire::{
    Arm, Bounds, Choice, Float, Int, Invalid, JsonObject, Layer, LayerInfo, Main, MapKey, MayUse,
    Notes, RawJson, Reader, Shape, Wire, Writer,
};
