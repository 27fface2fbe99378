//! What generated code needs. None of it is public API, and any release may change it.
#![allow(missing_docs)]

mod brand;
pub mod checks;
mod field;
mod impls;
mod message;
pub mod shapes;
mod shims;

pub use std::borrow::Cow;
pub use std::option::Option::{self, None, Some};
pub use std::primitive::{bool, f64, i64, str, usize};
pub use std::result::Result::{self, Err, Ok};
pub use std::string::String;

pub use moltzap_protocol_macros as macros;
pub use {schemars, serde};

pub use self::brand::{Bounded, Brand, Checked, Pattern, Patterned};
pub use self::field::{Field, Hole};
pub use self::impls::{clone_errors, debug_errors};
pub use crate::rpc::error::Seal;
pub use crate::rpc::*;
pub use crate::wire::bridge::{deserialize, serialize};
pub use crate::wire::json::members::{Members, choice, choice_index, required};
pub use crate::wire::json::union::{KeyedArm, TaggedArm, find_keyed_arm, read_tagged};
pub use crate::wire::json_schema::interop::{is_inline, json_schema, schema_id, schema_name};
pub use crate::wire::layer::{Graph, Primitive};
pub use crate::wire::value::Scalar;
pub use crate::wire::{
    Float, Invalid, Layer, LayerInfo, MapKey, MayUse, Notes, RawJson, Reader, Shape, Wire, Writer,
};

/// A method's declaration as data, before a protocol has said who its caller is.
pub trait Declared {
    const INFO: &'static MethodInfo;
}

/// `protocol!` shadows this with an inherent `true` on each item that it finds.
pub trait Unlisted {
    const __LISTED: bool = false;
}

impl<T> Unlisted for T {}

/// Holds where an extension's catalog wraps the one that plays the same part in its base.
#[diagnostic::on_unimplemented(
    message = "this catalog extends `{Self}`, but the base protocol decodes these calls as `{Role}`",
    note = "add a catalog named like `{Role}` to `catalogs`, with the same callers"
)]
pub trait Wraps<Role> {
    const HOLDS: () = ();
}

impl<T> Wraps<T> for T {}

pub trait HasData {
    type Data: Wire;
}

pub fn with_data<E: HasData>(error: RpcError, data: &E::Data) -> RpcError {
    error.with_data(data)
}

pub fn data<E: HasData>(error: &RpcError) -> Option<Result<E::Data, Invalid>> {
    error.raw_data().map(RawJson::parse)
}

pub const fn data_of<E: HasData>() -> &'static Shape {
    <E::Data as Wire>::SHAPE
}

pub const fn with_data_of<E: HasData>(info: ErrorInfo) -> ErrorInfo {
    info.with_data::<E::Data>()
}

pub const fn layer_of<M: Method>() -> &'static LayerInfo {
    M::Layer::INFO
}

pub const fn params_of<M: Method>() -> &'static Shape {
    <M::Params as Wire>::SHAPE
}

pub const fn result_of<M: Call>() -> &'static Shape {
    <M::Result as Wire>::SHAPE
}

#[inline]
pub fn read_member<M: Method, K: Has<M>>(reader: &mut Reader<'_>) -> Result<K, Invalid> {
    <M::Params as Wire>::read(reader).map(K::wrap)
}

#[inline]
pub fn write_params<M: Method>(params: &M::Params, writer: &mut Writer) {
    Wire::write(params, writer);
}

/// Imported under the name of a parameter, this hides any constant of that name.
pub const fn parameter() {}

pub fn write_str(text: &str, writer: &mut Writer) {
    writer.string(text);
}

/// What a handler's reply is on the wire.
pub fn reply<M: Call>(reply: Reply<M>) -> Result<RawJson, RpcError> {
    reply.map(|result| RawJson::of(&result)).map_err(Errors::into_wire)
}
