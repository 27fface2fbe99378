//! A client's end of one connection: answering callbacks, and passing notifications on.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use moltzap_protocol::rpc::{
    CallContext, ClientKind, Contract, Decoded, Invocation, Limits, Listening, MalformedFrame,
    Request, RpcError, Running,
};

use super::handle::Client;
use super::notifications::{Inbox, Interruption};
use crate::cancel::{Cancel, Regret};
use crate::engine::{Endpoint, Responder, listen_within_deadline, within_deadline};
use crate::error::CallError;

pub(super) type CallbackOf<K> = <<K as ClientKind>::Contract as Contract>::ServerCall;
pub(super) type RulesOf<K> = <<K as ClientKind>::Contract as Contract>::Rules;
pub(super) type NotificationOf<K> = <<K as ClientKind>::Contract as Contract>::ServerNotification;

/// Whatever answers the server's calls.
pub(super) trait Answers<K: ClientKind>: Send + Sync {
    fn answer<'a>(
        &'a self,
        call: CallbackOf<K>,
        client: &'a Client<K>,
        context: &'a CallContext,
    ) -> Running<'a>;
}

/// Whatever handles the server's notifications. One that has no handler is given back.
pub(super) trait Listens<K: ClientKind>: Send + Sync {
    fn listen<'a>(
        &'a self,
        notification: NotificationOf<K>,
        client: &'a Client<K>,
        context: &'a CallContext,
    ) -> Result<Listening<'a>, NotificationOf<K>>;
}

/// Says which callback one of the server's notifications asks to have stopped.
pub(super) type Cancellation<K> = Arc<dyn Fn(&NotificationOf<K>) -> Option<Cancel> + Send + Sync>;

pub(super) struct ClientEnd<K: ClientKind> {
    /// The number of the connection, by which the inbox finds the gaps.
    pub(super) number: u64,
    pub(super) rules: RulesOf<K>,
    pub(super) client: Client<K>,
    pub(super) handler: Option<Arc<dyn Answers<K>>>,
    pub(super) listener: Option<Arc<dyn Listens<K>>>,
    pub(super) cancellation: Option<Cancellation<K>>,
    pub(super) regret: Option<Regret>,
    pub(super) handler_timeout: Duration,
    pub(super) inbox: Arc<Inbox<K::Contract>>,
}

impl<K: ClientKind> Endpoint for ClientEnd<K> {
    type Contract = K::Contract;
    type Call = CallbackOf<K>;
    type Notification = NotificationOf<K>;

    fn queues_notifications(&self) -> bool {
        self.listener.is_some()
    }

    fn decode(&self, limits: Limits, text: &str) -> Decoded<CallbackOf<K>, NotificationOf<K>> {
        K::Contract::decode_from_server(&self.rules, limits, text)
    }

    fn call(
        &mut self,
        request: Request<Self::Call>,
        responder: Responder<K::Contract>,
    ) -> Option<BoxFuture<'static, ()>> {
        let facts = request.call.facts();
        let Some(handler) = self.handler.clone() else {
            let message =
                format!("Method not found: this client has no handler for {}", facts.name);
            responder.send(Err(RpcError::new(RpcError::METHOD_NOT_FOUND, message)));
            return None;
        };
        let timeout = if facts.is_long_running { Duration::MAX } else { self.handler_timeout };
        let client = self.client.clone();
        Some(Box::pin(async move {
            let context = CallContext::of_request(request.id);
            let answer = handler.answer(request.call, &client, &context);
            responder.send(within_deadline(timeout, &context, answer).await);
        }))
    }

    fn notification(
        &mut self,
        notification: NotificationOf<K>,
        bytes: usize,
    ) -> Option<BoxFuture<'static, ()>> {
        let Some(listener) = self.listener.clone() else {
            self.inbox.push(self.number, Ok(notification), bytes);
            return None;
        };
        let (client, inbox) = (self.client.clone(), Arc::clone(&self.inbox));
        let (number, timeout) = (self.number, self.handler_timeout);
        Some(Box::pin(async move {
            let context = CallContext::default();
            match listener.listen(notification, &client, &context) {
                Ok(handler) => listen_within_deadline(timeout, &context, handler).await,
                Err(notification) => inbox.push(number, Ok(notification), bytes),
            }
        }))
    }

    fn cancellation(&self, notification: &NotificationOf<K>) -> Option<Cancel> {
        self.cancellation.as_ref()?(notification)
    }

    fn regret(&self) -> Option<&Regret> {
        self.regret.as_ref()
    }

    fn undelivered(&self, cause: CallError) {
        let cause = cause.to_string();
        self.inbox.push(self.number, Err(Interruption::Undelivered(cause.clone())), cause.len());
    }

    fn refused(&self, error: RpcError, bytes: usize) {
        self.inbox.push(self.number, Err(Interruption::Refused(error)), bytes);
    }

    fn malformed(&self, frame: MalformedFrame, bytes: usize) {
        // It holds its id and its method, which are parts of the text, and a message of bounded size.
        let bytes = bytes + frame.fault().expected().len() + frame.path().len();
        self.inbox.push(self.number, Err(Interruption::Malformed(frame)), bytes);
    }
}
