//! One method or notification, as a marker type and as data.

use super::{ErrorInfo, Errors};
use crate::wire::layer::same;
use crate::wire::{Invalid, Layer, LayerInfo, Notes, RawJson, Reader, Shape, Wire};

/// The marker type of an `rpc!` or `notification!` line.
pub trait Method: Send + Sync + 'static {
    /// Its name on the wire.
    const NAME: &'static str;
    /// The layer that declares it.
    type Layer: Layer;
    /// What the sender passes.
    type Params: Wire;

    /// Its declaration as data, before a protocol has said who its caller is.
    #[doc(hidden)]
    const INFO: &'static MethodInfo;
}

/// A method that gets a reply: the marker type of an `rpc!` line.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a call",
    note = "a call is the marker type of an `rpc!` line; a notification is sent, not called"
)]
pub trait Call: Method {
    /// Whether repeating it changes nothing, so that it is safe to retry.
    const IDEMPOTENT: bool = false;
    /// Whether its handler may take any time.
    const LONG_RUNNING: bool = false;
    /// What a success carries.
    type Result: Wire;
    /// How it can fail.
    type Errors: Errors;
}

/// A method that gets no reply: the marker type of a `notification!` line.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a notification",
    note = "a notification is the marker type of a `notification!` line"
)]
pub trait NotificationMethod: Method {}

/// What the call `M` ends in.
pub type Reply<M> = Result<<M as Call>::Result, <M as Call>::Errors>;

/// One end of a connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// The end that connects.
    Client,
    /// The end that listens.
    Server,
}

impl Side {
    /// `client` or `server`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Client => "client",
            Self::Server => "server",
        }
    }

    /// The opposite end.
    #[must_use]
    pub const fn other(self) -> Self {
        match self {
            Self::Client => Self::Server,
            Self::Server => Self::Client,
        }
    }
}

impl std::fmt::Display for Side {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

type Check = fn(&mut Reader<'_>) -> Result<(), Invalid>;

/// A method or notification of a catalog, as data.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct MethodInfo {
    /// Its name on the wire.
    pub name: &'static str,
    /// The layer that declares it.
    pub layer: &'static LayerInfo,
    /// Who sends it, as written after `caller =`. If either side may, this is the client.
    pub caller: &'static str,
    /// The caller named `server` is the server, and every other is a client.
    pub sender: Side,
    /// Whether the server may send it as well as that client.
    pub is_two_way: bool,
    /// Whether it is safe to retry.
    pub idempotent: bool,
    /// Whether its handler may take any time.
    pub long_running: bool,
    /// The shape of its params.
    pub params: &'static Shape,
    /// The shape of its result. A notification has none.
    pub result: Option<&'static Shape>,
    /// The errors that it declares.
    pub errors: &'static [&'static ErrorInfo],
    /// The name of its marker type.
    pub(crate) marker: &'static str,
    pub(crate) notes: Notes,
    check_result: Check,
}

impl MethodInfo {
    #[doc(hidden)]
    pub const fn notification<M: Method>(marker: &'static str, notes: Notes) -> Self {
        Self {
            name: M::NAME,
            layer: M::Layer::INFO,
            caller: "server",
            sender: Side::Server,
            is_two_way: false,
            idempotent: false,
            long_running: false,
            params: M::Params::SHAPE,
            result: None,
            errors: &[],
            marker,
            notes,
            check_result: |_| Err(Invalid::new("no result, as this is a notification", "one")),
        }
    }

    #[doc(hidden)]
    pub const fn call<M: Call>(marker: &'static str, notes: Notes) -> Self {
        Self {
            idempotent: M::IDEMPOTENT,
            long_running: M::LONG_RUNNING,
            result: Some(M::Result::SHAPE),
            errors: M::Errors::DECLARED,
            check_result: |reader| M::Result::read(reader).map(drop),
            ..Self::notification::<M>(marker, notes)
        }
    }

    #[doc(hidden)]
    pub const fn sent_by(&self, caller: &'static str) -> Self {
        let sender = if same(caller, "server") { Side::Server } else { Side::Client };
        Self { caller, sender, ..*self }
    }

    #[doc(hidden)]
    pub const fn and_by_the_server(self) -> Self {
        Self { is_two_way: true, ..self }
    }

    /// Whether `side` may send it.
    pub fn is_sent_by(&self, side: Side) -> bool {
        self.is_two_way || self.sender == side
    }

    /// Checks `result` against this method's result type, for a caller that knows only its name.
    pub fn check_result(&self, result: &RawJson) -> Result<(), Invalid> {
        result.read_with(self.check_result)
    }
}
