//! What differs between a server's end of a connection and a client's.

use futures_util::future::BoxFuture;
use moltzap_protocol::rpc::{
    Contract, Decoded, Invocation, Limits, MalformedFrame, Request, RpcError, Side,
};
use moltzap_protocol::wire::RawJson;

use super::responder::Responder;
use crate::cancel::{Cancel, Regret};
use crate::error::{CallError, Closed};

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

    /// The call that `notification` asks to have stopped, if it does.
    fn cancellation(&self, notification: &Self::Notification) -> Option<Cancel>;

    /// What tells the peer of a call that we have given up.
    fn regret(&self) -> Option<&Regret>;

    /// Another reply to the malformed frame `text` than the one that JSON-RPC has for it.
    fn reply_to_malformed(
        &self,
        _frame: &MalformedFrame,
        _text: &str,
    ) -> Option<Result<RawJson, RpcError>> {
        None
    }

    /// A frame of ours that is no call has not reached the peer.
    fn undelivered(&self, _cause: CallError) {}

    fn malformed(&self, _frame: MalformedFrame, _bytes: usize) {}

    /// The peer has refused a frame of ours, and has not said which.
    fn refused(&self, _error: RpcError, _bytes: usize) {}

    fn observe(&self, _sender: Side, _frame: &str) {}

    fn has_logged_in(&self) -> bool {
        true
    }

    fn closed(&self, _cause: &Closed) {}
}
