//! What a server's application provides besides its handlers.

use futures_util::Stream;
use moltzap_protocol::rpc::{
    Catalog, Contract, InternalError, Invocation, Listening, MalformedFrame, MethodInfo, Protocol,
    Provides, RpcError, Side, Subscribes,
};

use super::peer::Peer;
use super::request::{Admission, HttpRequest};
use crate::cancel::Cancel;
use crate::error::Closed;

/// The life of a server's connections. Implement it on the type that has the handler traits.
///
/// Over HTTP, each POST is a connection of its own. None of these may block: they run in the connection's task.
pub trait Host<P: Contract>: Send + Sync + Sized + 'static {
    /// What is kept for each connection. Calls run side by side, so what changes needs a lock.
    type State: Send + Sync + 'static;

    /// Decides about an HTTP request or a WebSocket's handshake, once its `Origin` has passed and
    /// before its body is read.
    fn accept(&self, _request: &HttpRequest) -> impl Future<Output = Admission> + Send {
        std::future::ready(Admission::Serve)
    }

    /// A connection has opened.
    fn open(&self, peer: &Peer<P>) -> Self::State;

    /// The one place to authenticate and authorize. It sees each valid call and notification before
    /// anything else does. Its error is the reply to a call, and a refused notification is dropped.
    fn authorize(
        &self,
        _connection: &Connection<P, Self::State>,
        _incoming: Incoming<'_, P>,
    ) -> impl Future<Output = Result<(), RpcError>> + Send {
        std::future::ready(Ok(()))
    }

    /// Until this says yes, the client's notifications are refused. If it still says no when
    /// [`Settings::login_timeout`](crate::Settings::login_timeout) has passed, the connection is closed.
    fn has_logged_in(&self, _connection: &Connection<P, Self::State>) -> bool {
        true
    }

    /// A notification that [`Self::authorize`] has let through and that goes to no handler trait, in
    /// wire order.
    fn notified(
        &self,
        _connection: &Connection<P, Self::State>,
        _notification: P::ClientNotification,
    ) {
    }

    /// Which call `notification` asks to have stopped, if it is the protocol's cancellation. This is
    /// asked as the frame is read, and the notification is then handled like any other.
    fn cancellation(&self, _notification: &P::ClientNotification) -> Option<Cancel> {
        None
    }

    /// A request that does not decode, such as one of an unknown method, with its `text`. An error
    /// from here is its reply, in place of the one that JSON-RPC has for it.
    fn malformed(
        &self,
        _connection: &Connection<P, Self::State>,
        _frame: &MalformedFrame,
        _text: &str,
    ) -> Option<RpcError> {
        None
    }

    /// Changes the status and the headers of the response to a POST, just before they are sent. `error`
    /// is the code of the reply, if the whole response is one error.
    fn respond(
        &self,
        _connection: &Connection<P, Self::State>,
        _response: &mut http::response::Parts,
        _error: Option<i64>,
    ) {
    }

    /// Each frame as it is read or written, with its secrets.
    fn observe(&self, _connection: &Connection<P, Self::State>, _sender: Side, _frame: &str) {}

    /// The connection has closed. Its handlers may still be running.
    fn closed(&self, _connection: &Connection<P, Self::State>, _cause: &Closed) {}
}

/// What a client has sent, before it is authorized.
#[derive(Debug)]
pub enum Incoming<'a, P: Contract> {
    /// A call.
    Call(&'a P::ClientCall),
    /// A notification.
    Notification(&'a P::ClientNotification),
}

impl<P: Protocol> Incoming<'_, P> {
    /// Its method, with the caller and the layer that it was declared with.
    pub fn info(&self) -> &'static MethodInfo {
        match self {
            Self::Call(call) => call.info(),
            Self::Notification(notification) => notification.info(),
        }
    }
}

impl<'a, P: Contract> Incoming<'a, P> {
    /// Its method's name.
    pub fn method(&self) -> &'a str {
        match *self {
            Self::Call(call) => call.facts().name,
            Self::Notification(notification) => notification.facts().name,
        }
    }
}

/// What a handler's `Cx` dereferences to. It dereferences in turn to the [`Peer`], so a handler of
/// any layer can notify and call back.
#[derive(Debug)]
pub struct Connection<P, S> {
    pub(crate) peer: Peer<P>,
    pub(crate) state: S,
}

impl<P, S> Connection<P, S> {
    /// What [`Host::open`] gave.
    pub const fn state(&self) -> &S {
        &self.state
    }

    /// The handle on the client, to keep.
    pub const fn peer(&self) -> &Peer<P> {
        &self.peer
    }
}

impl<P, S> std::ops::Deref for Connection<P, S> {
    type Target = Peer<P>;

    fn deref(&self) -> &Peer<P> {
        &self.peer
    }
}

impl<P, S: Provides<T>, T> Provides<T> for Connection<P, S> {
    fn provide(&self) -> &T {
        self.state.provide()
    }
}

impl<P: Contract, T, S> Subscribes<S> for Connection<P, T>
where
    S: Stream<Item = P::ServerNotification> + Send + 'static,
{
    fn subscription(&self, id: String, items: S) -> Result<Listening<'static>, InternalError> {
        self.peer.subscriptions.add(&self.peer.link, id, items)
    }
}
