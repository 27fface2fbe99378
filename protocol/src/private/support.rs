//! Small functions and traits that spare the generated code from spelling them out.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::rpc::{
    AnyParams, Call, CallContext, Catalog, Cx, ErrorInfo, Errors, Listening, Method, Reply,
    RpcError, Running, params,
};
use crate::wire::shape::Form;
use crate::wire::{Invalid, Layer, LayerInfo, RawJson, Reader, Shape, Wire};

/// `protocol!` shadows this with an inherent `true` on each item that it finds.
pub trait InNoCatalog {
    const __LISTED: bool = false;
}

impl<T> InNoCatalog for T {}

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

pub const fn params_of<M: Method>() -> (&'static Shape, &'static Form) {
    (M::Params::SHAPE, M::Params::FORM)
}

pub const fn result_of<M: Call>() -> &'static Shape {
    <M::Result as Wire>::SHAPE
}

#[inline]
pub fn read_member<M: Method, K>(
    reader: &mut Reader<'_>,
    variant: fn(M::Params) -> K,
) -> Result<K, Invalid> {
    params::read(reader).map(variant)
}

#[inline]
pub fn any_params<M: Method>(params: &M::Params) -> &dyn AnyParams {
    params
}

pub fn debug_catalog(value: &impl Catalog, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let (method, params) = value.parts();
    f.debug_tuple(method.marker).field(&params).finish()
}

pub fn serialize_catalog<S: Serializer>(
    value: &impl Catalog,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut members = serializer.serialize_struct("Call", 2)?;
    members.serialize_field("method", value.method())?;
    members.serialize_field("params", &value.params())?;
    members.end()
}

pub fn are_equal_in_catalog<K: Catalog>(a: &K, b: &K) -> bool {
    let ((a_method, a_params), (b_method, b_params)) = (a.parts(), b.parts());
    a_method.name == b_method.name && a_params.equals(b_params)
}

type HandlerMethod<'a, M, H, C, F> =
    fn(&'a H, Cx<'a, <M as Method>::Layer, C>, <M as Method>::Params) -> F;

/// Starts the handler `method`. Its future is boxed here, so that no function holds those of all
/// methods.
pub fn start<'a, M: Call, H, C, F>(
    method: HandlerMethod<'a, M, H, C, F>,
    handler: &'a H,
    connection: &'a C,
    call: &'a CallContext,
    params: M::Params,
) -> Running<'a>
where
    H: Sync,
    C: Sync,
    F: Future<Output = Reply<M>> + Send + 'a,
{
    Box::pin(async move {
        let reply = method(handler, Cx::of_call(connection, call), params).await;
        reply.map(|result| RawJson::of(&result)).map_err(Errors::into_wire)
    })
}

/// As [`start`], for a notification.
pub fn start_listening<'a, M: Method, H, C, F>(
    method: HandlerMethod<'a, M, H, C, F>,
    handler: &'a H,
    connection: &'a C,
    call: &'a CallContext,
    params: M::Params,
) -> Listening<'a>
where
    F: Future<Output = ()> + Send + 'a,
{
    Box::pin(method(handler, Cx::of_call(connection, call), params))
}

pub fn required_data<E: HasData>(error: &RpcError) -> Result<E::Data, Invalid> {
    data::<E>(error).unwrap_or_else(|| Err(Invalid::new("the error's data", "nothing")))
}

/// A default that is invalid is the program's own mistake, which building its bundle reports too.
#[track_caller]
pub fn default_of<T: Wire>(key: &str, json: &str) -> T {
    T::from_json(json).unwrap_or_else(|fault| panic!("the default of `{key}` is invalid: {fault}"))
}

pub fn default_error(info: &'static ErrorInfo) -> RpcError {
    RpcError::new(info.code, info.message).declared_as(info)
}

pub fn debug_errors<E: Errors>(errors: &E, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let error = errors.as_wire();
    match ErrorInfo::pick(E::DECLARED, error) {
        Some(declared) => f.debug_tuple(declared.name).field(error).finish(),
        None => fmt::Debug::fmt(error, f),
    }
}

pub fn serialize_errors<S: Serializer>(
    errors: &impl Errors,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    errors.as_wire().serialize(serializer)
}

pub fn clone_errors<E: Errors>(errors: &E) -> E {
    E::from_wire(errors.as_wire().clone())
}

pub fn are_equal_errors<E: Errors>(a: &E, b: &E) -> bool {
    a.as_wire() == b.as_wire()
}

pub fn display_errors<E: Errors>(errors: &E, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    fmt::Display::fmt(errors.as_wire(), f)
}

/// Imported under the name of a parameter, this hides any constant of that name.
pub const fn parameter() {}

/// What a handler that `optional_handlers` has left out answers.
pub fn not_handled<M: Call>() -> Reply<M> {
    let message = format!("Method not found: {} has no handler here", M::NAME);
    Err(Errors::from_wire(RpcError::new(RpcError::METHOD_NOT_FOUND, message)))
}
