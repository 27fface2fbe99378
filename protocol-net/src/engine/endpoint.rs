//! What differs between a server's end of a connection and a client's.

use futures_util::future::BoxFuture;
use moltzap_protocol::rpc::{
    Contract, Decoded, Invocation, Limits, MalformedFrame, Request, RpcError, Side,
};

use super::responder::Responder;
use crate::error::Closed;

/// Work that is not done yet. The driver polls it at once, so work starts in wire order.
pub(super) type Handler = BoxFuture<'static, ()>;

pub(crate) trait Endpoint: Send + 'static {
    type Contract: Contract;
    /// The calls that this end answers.
    type Call: Invocation;
    /// The notifications that this end is sent.
    type Notification: Invocation;

    /// Whether a notification waits behind the calls that came before it, and takes a handler's place.
    fn queues_notifications(&self) -> bool;

    fn decode(&self, limits: Limits, text: &str) -> Decoded<Self::Call, Self::Notification>;

    fn call(
        &mut self,
        request: Request<Self::Call>,
        responder: Responder<Self::Contract>,
    ) -> Option<Handler>;

    /// `bytes` is the memory that the notification takes.
    fn notification(&mut self, notification: Self::Notification, bytes: usize) -> Option<Handler>;

    fn malformed(&self, _frame: MalformedFrame, _bytes: usize) {}

    /// The peer has refused a frame of ours, and has not said which.
    fn refused(&self, _error: RpcError, _bytes: usize) {}

    fn observe(&self, _sender: Side, _frame: &str) {}

    fn has_logged_in(&self) -> bool {
        true
    }

    fn closed(&self, _cause: &Closed) {}
}
