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
    AnyParams, Caller, Catalog, CatalogInfo, Extends, Has, Never, Notifies, Protocol, ProtocolInfo,
};
pub use codec::Codec;
pub use contract::{ClientKind, Contract, Decoded};
pub use dialect::{Departure, Dialect};
pub use encode::{EncodeError, Encoder};
pub use error::{
    DeclaredError, ErrorInfo, Errors, InternalError, InvalidParams, OrInternal, RpcError, Within,
};
pub use frame::{ClientFrame, Failure, Frame, Request, Response, ServerFrame, Success};
pub use handler::{
    CallContext, Cx, Listen, Listening, Provides, Running, Serve, ServeBeside, Service, Subscribes,
};
pub use id::RequestId;
pub use invocation::{Facts, Invocation};
pub use limits::Limits;
pub use malformed::{MalformedFrame, MalformedKind};
pub use method::{Call, Method, MethodInfo, Notice, Reply, Side};
