//! The handle on one connection, by which anyone calls, notifies, replies or closes.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::task::Waker;
use std::time::Duration;

use moltzap_protocol::rpc::{
    Call, Catalog, Codec, EncodeError, Errors, Has, InternalError, Notice, Notifies, Protocol,
    RequestId, Response, RpcError, Side,
};
use moltzap_protocol::wire::RawJson;
use tokio::sync::{Notify, oneshot};
use tokio::time::Instant;

use crate::link::{Link, after};
use crate::{CallError, Closed, SendError, Settings, lock};

pub(crate) type Outcome = Result<RawJson, CallError>;

pub(crate) enum Waiter {
    Future(oneshot::Sender<Outcome>),
    Function(Box<dyn FnOnce(Outcome) + Send>),
}

impl Waiter {
    /// Call this with no lock held: it may run a user's function.
    pub(crate) fn wake(self, outcome: Outcome) {
        match self {
            Self::Future(sender) => drop(sender.send(outcome)),
            Self::Function(function) => function(outcome),
        }
    }
}

/// What the handles share with the task that drives the socket.
pub(crate) struct Shared {
    pub(crate) id: u64,
    pub(crate) side: Side,
    pub(crate) settings: Settings,
    calls_made: AtomicU64,
    /// The link, and its driver while that sleeps.
    pub(crate) state: Mutex<(Link<Waiter>, Option<Waker>)>,
    pub(crate) has_closed: Notify,
}

impl Shared {
    /// Changes the link, and has its driver look at it.
    pub(crate) fn change<T>(&self, change: impl FnOnce(&mut Link<Waiter>) -> T) -> T {
        let mut state = lock(&self.state);
        let (result, driver) = (change(&mut state.0), state.1.take());
        drop(state);
        driver.into_iter().for_each(Waker::wake);
        result
    }

    pub(crate) fn link<T>(&self, work: impl FnOnce(&mut Link<Waiter>) -> T) -> T {
        work(&mut lock(&self.state).0)
    }

    fn id_prefix(&self) -> &'static str {
        if self.side == Side::Client { "rpc-" } else { "srv-" }
    }

    /// The waiter of the call that has exactly this id.
    pub(crate) fn end_call(&self, id: &RequestId) -> Option<Waiter> {
        let digits =
            id.as_str()?.strip_prefix(self.id_prefix()).filter(|it| !it.starts_with(['0', '+']))?;
        self.link(|link| link.end_call(digits.parse().ok()?))
    }
}

/// A server's handle on one client. It is cheap to clone, and can be kept after the close.
pub struct Peer<P> {
    pub(crate) shared: Arc<Shared>,
    protocol: PhantomData<fn() -> P>,
}

impl<P: Protocol> Peer<P> {
    pub(crate) fn new(id: u64, side: Side, settings: Settings) -> Self {
        let state = Mutex::new((Link::new(settings), None));
        let shared = Shared {
            id,
            side,
            settings,
            calls_made: AtomicU64::new(0),
            state,
            has_closed: Notify::new(),
        };
        Self { shared: Arc::new(shared), protocol: PhantomData }
    }

    /// A number that no other connection of this server has.
    pub fn id(&self) -> u64 {
        self.shared.id
    }

    /// Calls the client back, and waits for its result or its error.
    pub async fn call<M: Call>(&self, params: &M::Params) -> Result<M::Result, CallError<M::Errors>>
    where
        P::ServerCall: Has<M>,
    {
        let encode = |id: &RequestId| self.codec().encode_request::<M>(id, params);
        typed::<M>(self.request(encode, self.shared.settings.call_timeout).await)
    }

    /// Calls the client back with no timeout. `then` runs as the answer is read, before any later
    /// frame is, which is what a server that is one state machine needs. The result is unchecked.
    pub fn call_then(
        &self,
        call: &P::ServerCall,
        then: impl FnOnce(Result<RawJson, CallError>) + Send + 'static,
    ) -> Result<PendingCall, CallError> {
        self.start(
            |id| self.codec().encode_member(Some(id), call),
            Duration::MAX,
            Waiter::Function(Box::new(then)),
        )
    }

    /// Queues a notification, behind all that has been queued before it.
    pub fn notify<M: Notice>(&self, params: &M::Params) -> Result<(), SendError>
    where
        P: Notifies<M>,
    {
        self.send(self.codec().encode_notification::<M>(params))
    }

    /// As [`Self::notify`], for a notification that is chosen at run time.
    pub fn notify_any(&self, notification: &P::Notification) -> Result<(), SendError> {
        self.send(self.codec().encode_member(None, notification))
    }

    /// Closes the connection, once what is queued has been written.
    pub fn close(&self, reason: &str) {
        self.shared.change(|link| link.close(Closed::new(Closed::NORMAL, reason)));
    }

    /// Waits until the connection has closed. A long handler can race its work against this.
    pub async fn closed(&self) -> Closed {
        loop {
            let notified = self.shared.has_closed.notified();
            match self.close_cause() {
                Some(cause) => return cause,
                None => notified.await,
            }
        }
    }

    /// How many of our calls await their replies.
    pub fn calls_in_flight(&self) -> usize {
        self.shared.link(|link| link.calls())
    }

    pub(crate) fn close_cause(&self) -> Option<Closed> {
        self.shared.link(|link| link.closed().cloned())
    }

    pub(crate) fn codec(&self) -> Codec<P> {
        Codec::with_limits(self.shared.settings.outgoing)
    }

    pub(crate) fn send(&self, frame: Result<String, EncodeError>) -> Result<(), SendError> {
        let frame = frame?;
        Ok(self.shared.change(|link| link.send(frame))?)
    }

    /// A response that is past a limit becomes an error, so that its call does not go unanswered.
    pub(crate) fn encode_response(&self, response: Response) -> Option<String> {
        self.codec()
            .encode_response(&response)
            .or_else(|cause| {
                tracing::warn!(%cause, "a response cannot be sent");
                let error =
                    InternalError::new(format!("The response cannot be sent: {cause}")).into();
                self.codec()
                    .encode_error(response.id.as_ref(), &error)
                    .or_else(|_| self.codec().encode_error(None, &error))
            })
            .ok()
    }

    pub(crate) async fn request(
        &self,
        encode: impl FnOnce(&RequestId) -> Result<String, EncodeError>,
        timeout: Duration,
    ) -> Outcome {
        let (sender, receiver) = oneshot::channel();
        let mut pending = self.start(encode, timeout, Waiter::Future(sender))?;
        let outcome = receiver
            .await
            .unwrap_or_else(|_| Err(Closed::new(Closed::LOST, "the runtime has stopped").into()));
        pending.shared = None;
        outcome
    }

    fn start(
        &self,
        encode: impl FnOnce(&RequestId) -> Result<String, EncodeError>,
        timeout: Duration,
        waiter: Waiter,
    ) -> Result<PendingCall, CallError> {
        let number = self.shared.calls_made.fetch_add(1, Ordering::Relaxed) + 1;
        let frame = encode(&format!("{}{number}", self.shared.id_prefix()).into())?;
        let deadline = after(Instant::now().into_std(), timeout);
        // A refused waiter is dropped out here, since it may hold anything.
        self.shared
            .change(|link| link.start_call(number, frame, deadline, waiter))
            .map_err(|(error, _)| error)?;
        Ok(PendingCall { shared: Some(Arc::clone(&self.shared)), number })
    }
}

pub(crate) fn typed<M: Call>(outcome: Outcome) -> Result<M::Result, CallError<M::Errors>> {
    let result = outcome.map_err(|error| error.map(Errors::from_wire))?;
    result.parse().map_err(|fault| CallError::InvalidReply(fault.under("result")))
}

pub(crate) fn checked(call: &impl Catalog, outcome: Outcome) -> Outcome {
    let result = outcome?;
    call.info()
        .check_result(&result)
        .map_err(|fault| CallError::InvalidReply(fault.under("result")))?;
    Ok(result)
}

impl<P> Clone for Peer<P> {
    fn clone(&self) -> Self {
        Self { shared: Arc::clone(&self.shared), protocol: PhantomData }
    }
}

impl<P> std::fmt::Debug for Peer<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Peer").field(&self.shared.id).finish()
    }
}

/// A call that awaits its reply. Dropping it gives the call up, and its reply is then discarded.
#[must_use = "dropping this gives the call up"]
pub struct PendingCall {
    shared: Option<Arc<Shared>>,
    number: u64,
}

impl Drop for PendingCall {
    fn drop(&mut self) {
        drop(self.shared.as_ref().map(|shared| shared.link(|link| link.end_call(self.number))));
    }
}

impl std::fmt::Debug for PendingCall {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("PendingCall").field(&self.number).finish()
    }
}

/// The duty to answer one call. If it is dropped, as by a panic, the caller gets an internal error.
#[derive(Debug)]
pub struct Responder<P: Protocol> {
    peer: Peer<P>,
    id: Option<RequestId>,
}

impl<P: Protocol> Responder<P> {
    /// The link has admitted the call.
    pub(crate) const fn new(peer: Peer<P>, id: RequestId) -> Self {
        Self { peer, id: Some(id) }
    }

    /// Queues the reply, behind all that has been queued before it.
    pub fn send(mut self, outcome: Result<RawJson, RpcError>) {
        self.finish(|| outcome);
    }

    fn finish(&mut self, outcome: impl FnOnce() -> Result<RawJson, RpcError>) {
        let Some(id) = self.id.take() else { return };
        let frame = self.peer.encode_response(Response { id: Some(id), outcome: outcome() });
        self.peer.shared.change(|link| {
            // A link that takes no more has closed, and its caller hears of that.
            let _ = frame.map(|frame| link.send(frame));
            link.release();
        });
    }
}

impl<P: Protocol> Drop for Responder<P> {
    fn drop(&mut self) {
        self.finish(|| Err(InternalError::default().into()));
    }
}
