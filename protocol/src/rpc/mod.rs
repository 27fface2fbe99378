//! JSON-RPC 2.0 for any declared protocol: methods, catalogs, errors, frames and handlers.
//!
//! Start with [`Codec`], which turns text into a typed [`Frame`] and back.

mod catalog;
mod codec;
mod decode;
pub(crate) mod error;
mod frame;
mod handler;
mod id;
mod limits;
mod malformed;
mod method;

pub use catalog::{
    AnyParams, Caller, Catalog, CatalogInfo, Has, Never, Notifies, Protocol, ProtocolInfo,
};
pub use codec::{Codec, EncodeError};
pub use error::{DeclaredError, ErrorInfo, Errors, InternalError, RpcError, Within};
pub use frame::{ClientFrame, Failure, Frame, Request, Response, ServerFrame, Success};
pub use handler::{Cx, Provides, Running, Serve, Service};
pub use id::RequestId;
pub use limits::Limits;
pub use malformed::{MalformedFrame, MalformedKind};
pub use method::{Call, Method, MethodInfo, Notice, Reply, Side};
