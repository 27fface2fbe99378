//! JSON-RPC 2.0 for any declared protocol: methods, catalogs, errors, frames and handlers.
//!
//! Start with [`Codec`], which turns text into a typed [`Frame`] and back.

mod batch;
pub(crate) mod catalog;
mod codec;
mod contract;
pub(crate) mod decode;
mod dialect;
mod encode;
pub(crate) mod error;
mod frame;
mod handler;
mod id;
mod invocation;
mod limits;
mod malformed;
mod method;
pub(crate) mod params;
mod salvage;

pub use catalog::{
    Caller, Catalog, CatalogInfo, Extends, Has, Never, Notifies, Protocol, ProtocolInfo,
};
pub use codec::Codec;
pub use contract::{ClientKind, Contract};
pub use dialect::Departure;
pub use encode::EncodeError;
pub use error::{
    DeclaredError, ErrorInfo, Errors, InternalError, InvalidParams, OrInternal, RpcError,
};
pub use frame::{ClientFrame, Failure, Frame, Request, Response, ServerFrame, Success};
pub use handler::{CallContext, Cx, Listen, Provides, Running, Serve, Service};
pub use id::RequestId;
pub use invocation::Invocation;
pub use limits::Limits;
pub use malformed::{MalformedFrame, MalformedKind};
pub use method::{Call, Method, MethodInfo, NotificationMethod, Reply, Side};

// The generated code and our other crates need these, and a user's program never names them.
#[doc(hidden)]
pub use {
    catalog::AnyParams,
    contract::Decoded,
    dialect::Dialect,
    encode::Encoder,
    error::Within,
    handler::{Listening, ServeBeside, Subscribes},
    invocation::Facts,
};
