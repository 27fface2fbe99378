//! What generated handler traits are made of. Nothing here needs a runtime.

use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use super::{Catalog, InternalError, Never, RequestId, RpcError};
use crate::wire::{Layer, MayUse, RawJson};

/// Holds for a catalog and each `H` that implements the handler traits of all its layers.
/// `C` is the connection that handlers are given.
pub trait Serve<H, C>: Catalog {
    /// Runs this call's handler.
    fn serve<'a>(self, handler: &'a H, connection: &'a C, call: &'a CallContext) -> Running<'a>;
}

/// As [`Serve`], for an extension's catalog where something else answers the calls of `K`, which is
/// the catalog of a protocol that it extends. `H` needs only the handler traits of the other calls.
pub trait ServeBeside<H, C, K>: Catalog {
    /// Runs this call's handler, or gives back a call of `K`.
    fn serve_beside<'a>(
        self,
        handler: &'a H,
        connection: &'a C,
        call: &'a CallContext,
    ) -> Result<Running<'a>, K>;
}

#[diagnostic::do_not_recommend]
impl<H, C, K: Catalog> ServeBeside<H, C, K> for K {
    fn serve_beside<'a>(self, _: &'a H, _: &'a C, _: &'a CallContext) -> Result<Running<'a>, K> {
        Err(self)
    }
}

/// A handler that has been started, and the reply that it will end in.
pub type Running<'a> = Pin<Box<dyn Future<Output = Result<RawJson, RpcError>> + Send + 'a>>;

impl<H, C> Serve<H, C> for Never {
    fn serve<'a>(self, _: &'a H, _: &'a C, _: &'a CallContext) -> Running<'a> {
        match self {}
    }
}

/// Holds for a catalog of notifications and each `H` that implements its handler traits. The one
/// enum of `Name = notifications` has none, and gives each notification back.
pub trait Listen<H, C>: Catalog {
    /// Runs this notification's handler, or gives it back if it has none.
    fn listen<'a>(
        self,
        handler: &'a H,
        connection: &'a C,
        call: &'a CallContext,
    ) -> Result<Listening<'a>, Self>;
}

/// A notification's handler that has been started.
pub type Listening<'a> = Pin<Box<dyn Future<Output = ()> + Send + 'a>>;

impl<H, C> Listen<H, C> for Never {
    fn listen<'a>(self, _: &'a H, _: &'a C, _: &'a CallContext) -> Result<Listening<'a>, Self> {
        match self {}
    }
}

/// What a handler of the layer `L` is given. It dereferences to the connection.
pub struct Cx<'a, L, C> {
    connection: &'a C,
    call: &'a CallContext,
    layer: PhantomData<fn() -> L>,
}

/// What one call's handler shares with whatever runs it.
#[derive(Default)]
pub struct CallContext {
    id: Option<RequestId>,
    is_deadline_lifted: AtomicBool,
    sequels: Mutex<Vec<Listening<'static>>>,
}

impl CallContext {
    /// The context of the request with that id.
    pub const fn of_request(id: RequestId) -> Self {
        Self::new(Some(id))
    }

    const fn new(id: Option<RequestId>) -> Self {
        Self { id, is_deadline_lifted: AtomicBool::new(false), sequels: Mutex::new(Vec::new()) }
    }

    /// Whether the handler has called [`Cx::lift_deadline`].
    pub fn is_deadline_lifted(&self) -> bool {
        self.is_deadline_lifted.load(Ordering::Relaxed)
    }

    /// The work that is to begin once the call's result has been queued, such as its subscriptions.
    pub fn into_sequels(self) -> Vec<Listening<'static>> {
        self.sequels.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for CallContext {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CallContext").field("id", &self.id).finish_non_exhaustive()
    }
}

/// A connection that can send the items of the stream `S` as notifications.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot send the items of `{S}`",
    note = "a subscription is a `Stream` of the enum of the server's notifications, on a server's connection"
)]
pub trait Subscribes<S> {
    /// Registers the subscription `id`, and gives the work that sends its `items`.
    fn subscription(&self, id: String, items: S) -> Result<Listening<'static>, InternalError>;
}

/// Something that handlers share and that belongs to a layer, such as a store.
pub trait Service {
    /// Handlers of this layer, and of those that may use it, can pull the service.
    type Layer: Layer;
}

/// Hands out the service `S`. Implement it for a connection's state.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not provide the service `{S}`",
    note = "implement `Provides<{S}>` for the connection's state"
)]
pub trait Provides<S> {
    /// The service.
    fn provide(&self) -> &S;
}

impl<'a, L, C> Cx<'a, L, C> {
    /// A context on `connection`, for calling a handler directly.
    pub const fn new(connection: &'a C) -> Self {
        static UNWATCHED: CallContext = CallContext::new(None);
        Self::of_call(connection, &UNWATCHED)
    }

    pub(crate) const fn of_call(connection: &'a C, call: &'a CallContext) -> Self {
        Self { connection, call, layer: PhantomData }
    }

    /// Lets this call take any time. Otherwise its handler is stopped after some minutes, so that
    /// handlers which hang cannot fill a connection for ever. The flag `long_running` of `rpc!` does
    /// the same for every call of a method.
    pub fn lift_deadline(&self) {
        self.call.is_deadline_lifted.store(true, Ordering::Relaxed);
    }

    /// The id of the request that is being answered. A notification has none.
    pub const fn request_id(&self) -> Option<&'a RequestId> {
        self.call.id.as_ref()
    }

    /// Sends each item of the stream `items` as a notification, once this call's result has been sent.
    ///
    /// The stream is polled only as fast as the peer reads. It is dropped when it ends, when `id` is
    /// given to the peer's `unsubscribe`, when the connection closes, or if this call fails.
    pub fn subscribe<S>(&self, id: impl ToString, items: S) -> Result<(), InternalError>
    where
        C: Subscribes<S>,
    {
        self.request_id().ok_or_else(|| InternalError::new("Only a call can subscribe"))?;
        let sequel = self.connection.subscription(id.to_string(), items)?;
        self.call.sequels.lock().unwrap_or_else(PoisonError::into_inner).push(sequel);
        Ok(())
    }

    /// A service of this layer or of one that it may use. Any other does not compile.
    ///
    /// The check stops accidents only: a handler still sees its own `self` and the connection.
    pub fn service<S: Service>(&self) -> &'a S
    where
        L: MayUse<S::Layer>,
        C: Provides<S>,
    {
        self.connection.provide()
    }
}

impl<L, C> std::ops::Deref for Cx<'_, L, C> {
    type Target = C;

    fn deref(&self) -> &C {
        self.connection
    }
}

impl<L, C> Clone for Cx<'_, L, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L, C> Copy for Cx<'_, L, C> {}

impl<L, C: std::fmt::Debug> std::fmt::Debug for Cx<'_, L, C> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Cx").field(self.connection).finish()
    }
}
