//! Errors that travel in a response.

use std::fmt::{self, Debug, Display};

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::wire::invalid::printable;
use crate::wire::json::members::{Members, required};
use crate::wire::layer::same;
use crate::wire::{Int, Invalid, LayerInfo, Notes, RawJson, Reader, Shape, Wire, Writer};

/// The `error` of a response: a code, a message and perhaps data.
#[derive(Clone, PartialEq, Eq)]
pub struct RpcError(Box<Parts>);

#[derive(Clone)]
struct Parts {
    code: i64,
    message: String,
    data: Option<RawJson>,
    /// It does not travel, and so does not count in a comparison.
    private_cause: Option<String>,
    /// The declaration that it was made from or has been read as. It does not travel either.
    declared: Option<&'static ErrorInfo>,
}

impl PartialEq for Parts {
    fn eq(&self, other: &Self) -> bool {
        (self.code, &self.message, &self.data) == (other.code, &other.message, &other.data)
    }
}

impl Eq for Parts {}

impl RpcError {
    /// The text was not JSON.
    pub const PARSE_ERROR: i32 = -32700;
    /// The JSON was not a request.
    pub const INVALID_REQUEST: i32 = -32600;
    /// The receiver has no such method.
    pub const METHOD_NOT_FOUND: i32 = -32601;
    /// The params do not fit the method.
    pub const INVALID_PARAMS: i32 = -32602;
    /// The receiver failed.
    pub const INTERNAL_ERROR: i32 = -32603;
    /// The receiver did not take the call, because it is too busy or is shutting down. No protocol
    /// can declare this code.
    pub const OVERLOADED: i32 = -32098;

    /// An error with no data.
    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            code: code.into(),
            message: message.into(),
            data: None,
            private_cause: None,
            declared: None,
        }))
    }

    /// Attaches `data`.
    #[must_use]
    pub fn with_data<T: Wire>(mut self, data: &T) -> Self {
        self.0.data = Some(RawJson::of(data));
        self
    }

    /// Replaces the message. An empty one changes nothing, since an error always carries one.
    #[must_use]
    pub fn with_message(mut self, message: impl Into<String>) -> Self {
        let message = message.into();
        if !message.is_empty() {
            self.0.message = message;
        }
        self
    }

    pub(crate) fn declared_as(mut self, info: &'static ErrorInfo) -> Self {
        self.0.declared = Some(info);
        self
    }

    pub(super) fn without_data(mut self) -> Self {
        self.0.data = None;
        self
    }

    /// The code, which decides what kind of error this is.
    pub fn code(&self) -> i64 {
        self.0.code
    }

    /// Whether it has that code.
    pub fn is(&self, code: i32) -> bool {
        self.0.code == i64::from(code)
    }

    /// Free text for people.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The data, unchecked.
    pub fn raw_data(&self) -> Option<&RawJson> {
        self.0.data.as_ref()
    }

    /// What [`OrInternal::or_internal`] has kept from the peer. A connection traces it when it replies.
    pub fn private_cause(&self) -> Option<&str> {
        self.0.private_cause.as_deref()
    }

    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        let (mut code, mut message, mut data) = (None, None, None);
        let mut members = Members::open(reader)?;
        loop {
            if members.at(reader, 0, "\"code\":") {
                members.fill(reader, &mut code, "code", <Int>::read)?;
            }
            if members.at(reader, 1, "\"message\":") {
                members.fill(reader, &mut message, "message", String::read)?;
            }
            if members.at(reader, 2, "\"data\":") {
                members.fill(reader, &mut data, "data", RawJson::read)?;
            }
            if members.ended(reader, &["code", "message", "data"])? {
                let (code, message) = (required(code, "code")?, required(message, "message")?);
                return Ok(Self(Box::new(Parts {
                    code: code.get(),
                    message,
                    data,
                    private_cause: None,
                    declared: None,
                })));
            }
        }
    }

    pub(crate) fn write(&self, writer: &mut Writer) {
        writer.object(|object| {
            object.key(",\"code\":").integer(self.0.code);
            object.key(",\"message\":").string(&self.0.message);
            if let Some(data) = &self.0.data {
                data.write(object.key(",\"data\":"));
            }
        });
    }
}

impl Display for RpcError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", printable(&self.0.message), self.0.code)
    }
}

impl Debug for RpcError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("RpcError");
        out.field("code", &self.0.code).field("message", &self.0.message);
        if let Some(data) = &self.0.data {
            out.field("data", data);
        }
        if let Some(cause) = &self.0.private_cause {
            out.field("private_cause", cause);
        }
        out.finish()
    }
}

impl std::error::Error for RpcError {}

/// As it travels: `code`, `message` and perhaps `data`.
impl Serialize for RpcError {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Parts { code, message, data, .. } = &*self.0;
        let mut members =
            serializer.serialize_struct("RpcError", 2 + usize::from(data.is_some()))?;
        members.serialize_field("code", code)?;
        members.serialize_field("message", message)?;
        data.iter().try_for_each(|data| members.serialize_field("data", data))?;
        members.end()
    }
}

/// A declared error as data.
#[derive(Debug)]
#[non_exhaustive]
pub struct ErrorInfo {
    /// The name of its type.
    pub name: &'static str,
    /// Its code.
    pub code: i32,
    /// Its default message.
    pub message: &'static str,
    /// The layer that declares it.
    pub layer: &'static LayerInfo,
    /// The shape of its data, if it declares any.
    pub data: Option<&'static Shape>,
    /// Whether it always carries that data.
    pub requires_data: bool,
    /// Whether another error may have its code.
    pub(crate) shares_code: bool,
    pub(crate) notes: Notes,
    check_data: fn(&RawJson) -> Result<(), Invalid>,
}

impl ErrorInfo {
    #[doc(hidden)]
    pub const fn new(
        (name, code, message): (&'static str, i32, &'static str),
        layer: &'static LayerInfo,
        notes: Notes,
    ) -> Self {
        Self {
            name,
            code,
            message,
            layer,
            data: None,
            requires_data: false,
            shares_code: false,
            notes,
            check_data: |_| Ok(()),
        }
    }

    #[doc(hidden)]
    pub const fn with_data<T: Wire>(self) -> Self {
        Self { data: Some(T::SHAPE), check_data: |data| data.parse::<T>().map(drop), ..self }
    }

    #[doc(hidden)]
    pub const fn requiring_data(self) -> Self {
        Self { requires_data: true, ..self }
    }

    #[doc(hidden)]
    pub const fn sharing_code(self) -> Self {
        Self { shares_code: true, ..self }
    }

    /// Checks the data of `error` against this declaration. A fault's path starts at the error.
    pub fn check_data(&self, error: &RpcError) -> Result<(), Invalid> {
        match error.raw_data() {
            Some(data) => (self.check_data)(data).map_err(|fault| fault.under("data")),
            None if self.requires_data => Err(Invalid::missing("data")),
            None => Ok(()),
        }
    }

    /// Which of `declared` that `error` is.
    ///
    /// Its code decides. Among several with that code, the one that it was made from goes first, then
    /// one whose declared data it has, then one with that very message, and then the earliest.
    pub fn pick(declared: &[&'static Self], error: &RpcError) -> Option<&'static Self> {
        let mut candidates = declared.iter().copied().filter(|it| error.is(it.code));
        let fit = |it: &Self| {
            let is_origin = error.0.declared.is_some_and(|origin| origin.is(it));
            let has_its_data = it.data.is_some() && error.raw_data().is_some();
            (is_origin, it.check_data(error).is_ok(), has_its_data, it.message == error.message())
        };
        let first = candidates.next()?;
        Some(candidates.fold(first, |best, next| if fit(next) > fit(best) { next } else { best }))
    }

    pub(crate) const fn is(&self, other: &Self) -> bool {
        self.code == other.code && same(self.name, other.name) && self.layer.is(other.layer)
    }
}

/// The type of an `error!` line.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a declared error",
    note = "list types made by `error!`; of an `error_set!`, list the members"
)]
pub trait DeclaredError: std::error::Error + Send + Sync + Sized + 'static {
    /// The error as data.
    const INFO: &'static ErrorInfo;
    /// Its code.
    const CODE: i32 = Self::INFO.code;

    /// `error` as this type if it has this code, and otherwise `error` back. The data is not
    /// looked at. An empty message becomes the default one.
    fn from_wire(error: RpcError) -> Result<Self, RpcError> {
        match error.message() {
            _ if !error.is(Self::CODE) => Err(error),
            "" => Ok(Self::wrap(
                error.with_message(Self::INFO.message).declared_as(Self::INFO),
                Seal(()),
            )),
            _ => Ok(Self::wrap(error.declared_as(Self::INFO), Seal(()))),
        }
    }

    /// The error as it travels.
    fn as_wire(&self) -> &RpcError;

    /// The error as it travels.
    fn into_wire(self) -> RpcError;

    /// As [`Self::from_wire`], if this is the error that has been picked among those with its code.
    #[doc(hidden)]
    fn from_picked(picked: Option<&ErrorInfo>, error: RpcError) -> Result<Self, RpcError> {
        if picked.is_some_and(|it| it.is(Self::INFO)) { Self::from_wire(error) } else { Err(error) }
    }

    #[doc(hidden)]
    fn wrap(error: RpcError, seal: Seal) -> Self;
}

/// Keeps `wrap`, which does not check the code, to this module.
#[derive(Debug)]
pub struct Seal(());

/// A union of declared errors, with `Other` for any other code: a method's errors, an
/// `error_set!`, or a protocol's `AnyError`.
pub trait Errors: std::error::Error + Clone + PartialEq + Send + Sync + 'static {
    /// The errors that it lists.
    const DECLARED: &'static [&'static ErrorInfo];

    /// Picks the variant by the code, as [`ErrorInfo::pick`] does.
    fn from_wire(error: RpcError) -> Self;

    /// The error as it travels.
    fn as_wire(&self) -> &RpcError;

    /// The error as it travels.
    fn into_wire(self) -> RpcError {
        self.as_wire().clone()
    }
}

#[diagnostic::do_not_recommend]
impl<E: Errors> From<E> for RpcError {
    fn from(errors: E) -> Self {
        errors.into_wire()
    }
}

/// Holds for an error, or an `error_set!`, and each union that lists all of it. `?` converts
/// along this trait, so a handler cannot return an error that its method does not declare.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not among the errors of `{Set}`",
    label = "list this error in the method's `errors = [..]`, or write `.or_internal()?`",
    note = "`moltzap_protocol::rpc::OrInternal` makes an internal error of any other, and keeps its cause from the peer"
)]
pub trait Within<Set>: Into<RpcError> {}

/// JSON-RPC's own "internal error", which every method may fail with.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct InternalError(RpcError);

impl InternalError {
    /// An internal error. The peer sees `message`, so for a cause that is private use [`OrInternal`].
    pub fn new(message: impl Into<String>) -> Self {
        Self(RpcError::new(RpcError::INTERNAL_ERROR, "Internal error").with_message(message))
    }
}

impl Default for InternalError {
    fn default() -> Self {
        Self::new("")
    }
}

impl From<InternalError> for RpcError {
    fn from(error: InternalError) -> Self {
        error.0
    }
}

#[diagnostic::do_not_recommend]
impl<Set: Errors> Within<Set> for InternalError {}

impl Serialize for InternalError {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

/// JSON-RPC's own "invalid params", for a rule that a type cannot say. Every method may fail with it.
///
/// ```
/// use moltzap_protocol::rpc::{InvalidParams, RpcError};
///
/// let error = RpcError::from(InvalidParams::at("/end", "it lies before `start`"));
/// assert_eq!(error.to_string(), "Invalid params: /params/end: it lies before `start` (-32602)");
/// ```
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct InvalidParams(RpcError);

impl InvalidParams {
    /// `path` is a JSON Pointer within the params. The message reads as the decoder's own do.
    pub fn at(path: &str, cause: impl Display) -> Self {
        let slash = if path.is_empty() || path.starts_with('/') { "" } else { "/" };
        let message = format!("Invalid params: /params{slash}{path}: {cause}");
        Self(RpcError::new(RpcError::INVALID_PARAMS, message))
    }
}

/// The fault's path is taken to start at the params.
impl From<Invalid> for InvalidParams {
    fn from(fault: Invalid) -> Self {
        Self::at(fault.path(), fault.message())
    }
}

impl From<InvalidParams> for RpcError {
    fn from(error: InvalidParams) -> Self {
        error.0
    }
}

#[diagnostic::do_not_recommend]
impl<Set: Errors> Within<Set> for InvalidParams {}

/// Makes an internal error of any failure, so that a handler can pass it on with `?`.
///
/// ```
/// use moltzap_protocol::rpc::{OrInternal, RpcError};
///
/// let error = RpcError::from("x".parse::<u8>().or_internal().unwrap_err());
/// assert_eq!(error.to_string(), "Internal error (-32603)");
/// assert!(error.private_cause().is_some_and(|cause| cause.contains("InvalidDigit")));
/// ```
pub trait OrInternal<T> {
    /// The peer is told only "Internal error". The cause and the place of this call are traced.
    fn or_internal(self) -> Result<T, InternalError>;
}

/// `Debug` is the one trait that every error has, anyhow's too, and it shows an error's sources.
impl<T, E: Debug> OrInternal<T> for Result<T, E> {
    #[track_caller]
    fn or_internal(self) -> Result<T, InternalError> {
        let place = std::panic::Location::caller();
        self.map_err(|cause| {
            let mut error = InternalError::default();
            error.0.0.private_cause = Some(format!("{place}: {cause:?}"));
            error
        })
    }
}
