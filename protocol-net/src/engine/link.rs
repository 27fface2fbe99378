//! A handle on a connection's state, which locks it and wakes whoever waits for a change.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Waker};
use std::time::Duration;

use compact_str::CompactString;
use moltzap_protocol::rpc::{
    EncodeError, Encoder, InternalError, RequestId, Response, RpcError, Side,
};
use moltzap_protocol::wire::RawJson;
use tokio::sync::{Notify, oneshot};
use tokio::time::{Instant, timeout_at};

use super::budget::Budget;
use super::calls::{Call, Scope};
use super::deadline::outlast_call;
use super::outbox::Kind;
use super::state::{Phase, State};
use crate::error::{CallError, Closed, SendError};
use crate::lock::{guarded, lock};
use crate::settings::Settings;
use crate::transport::Outgoing;

pub(crate) type Outcome = Result<RawJson, CallError>;

pub(crate) enum Waiter {
    Future(oneshot::Sender<Outcome>),
    Function(Box<dyn FnOnce(Outcome) + Send>),
}

impl Waiter {
    /// Call this with no lock held, since it may run a user's function.
    pub(super) fn wake(self, outcome: Outcome) {
        match self {
            Self::Future(sender) => drop(sender.send(outcome)),
            Self::Function(function) => _ = guarded(|| function(outcome)),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Link {
    shared: Arc<Shared>,
    scope: Scope,
}

struct Shared {
    side: Side,
    settings: Settings,
    encoder: Encoder,
    budget: Arc<Budget>,
    calls_made: AtomicU64,
    locked: Mutex<Locked>,
    /// Told of each close. Handlers wait for this, and should not be woken by every write.
    has_closed: Notify,
    /// Told of the next change, whenever someone has asked for that.
    has_changed: Notify,
}

struct Locked {
    state: State<Waiter>,
    /// The driver, while it sleeps.
    driver: Option<Waker>,
    is_watched: bool,
}

impl Link {
    /// A client's link, whose connections are yet to be opened.
    pub(crate) fn for_session(settings: Settings, encoder: Encoder, reconnects: bool) -> Self {
        Self::new(Side::Client, settings, encoder, Arc::default(), reconnects)
    }

    /// A server's link to one client.
    pub(crate) fn for_peer(settings: Settings, encoder: Encoder, budget: Arc<Budget>) -> Self {
        Self::new(Side::Server, settings, encoder, budget, false).open(Phase::Open)
    }

    fn new(
        side: Side,
        settings: Settings,
        encoder: Encoder,
        budget: Arc<Budget>,
        reconnects: bool,
    ) -> Self {
        let state = State::new(settings, Arc::clone(&budget), reconnects);
        let shared = Shared {
            side,
            settings,
            encoder,
            budget,
            calls_made: AtomicU64::new(0),
            locked: Mutex::new(Locked { state, driver: None, is_watched: false }),
            has_closed: Notify::new(),
            has_changed: Notify::new(),
        };
        Self { shared: Arc::new(shared), scope: Scope::Session }
    }

    /// Begins a session's next connection, and gives the link that belongs to that alone.
    pub(crate) fn open_for_login(&self) -> Self {
        self.open(Phase::LoggingIn)
    }

    fn open(&self, phase: Phase) -> Self {
        Self { shared: Arc::clone(&self.shared), scope: self.change(|state| state.open(phase)) }
    }

    /// Lets the session's calls go out.
    pub(crate) fn logged_in(&self) {
        self.change(|state| state.enter(Phase::Open));
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.shared.settings
    }

    pub(crate) fn encoder(&self) -> &Encoder {
        &self.shared.encoder
    }

    pub(super) fn side(&self) -> Side {
        self.shared.side
    }

    pub(super) const fn scope(&self) -> Scope {
        self.scope
    }

    pub(super) fn inspect<T>(&self, look: impl FnOnce(&State<Waiter>) -> T) -> T {
        look(&lock(&self.shared.locked).state)
    }

    /// Changes the state, and wakes the driver and whoever else waits for a change.
    pub(super) fn change<T>(&self, change: impl FnOnce(&mut State<Waiter>) -> T) -> T {
        let mut locked = lock(&self.shared.locked);
        let result = change(&mut locked.state);
        let (driver, is_watched) = (locked.driver.take(), std::mem::take(&mut locked.is_watched));
        drop(locked);
        if let Some(driver) = driver {
            driver.wake();
        }
        if is_watched {
            self.shared.has_changed.notify_waiters();
        }
        result
    }

    /// Says that the driver is running, so that nobody needs to wake it.
    pub(super) fn driver_wakes(&self) {
        lock(&self.shared.locked).driver = None;
    }

    /// Lets the driver sleep until the next change, unless it `has_work` now.
    pub(super) fn driver_sleeps(
        &self,
        cx: &Context<'_>,
        has_work: impl FnOnce(&State<Waiter>) -> bool,
    ) {
        let mut locked = lock(&self.shared.locked);
        if has_work(&locked.state) {
            drop(locked);
            cx.waker().wake_by_ref();
        } else {
            locked.driver = Some(cx.waker().clone());
        }
    }

    async fn wait_for<T>(&self, mut look: impl FnMut(&State<Waiter>) -> Option<T>) -> T {
        loop {
            let changed = self.shared.has_changed.notified();
            {
                let mut locked = lock(&self.shared.locked);
                if let Some(found) = look(&locked.state) {
                    return found;
                }
                locked.is_watched = true;
            }
            changed.await;
        }
    }

    /// Closes the connection once what is queued has been written. A session's link ends the session.
    pub(crate) fn close(&self, cause: Closed) {
        self.change(|state| state.close(self.scope, cause));
        self.shared.has_closed.notify_waiters();
    }

    pub(crate) fn close_cause(&self) -> Option<Closed> {
        self.inspect(|state| state.close_cause(self.scope).cloned())
    }

    pub(crate) async fn closed(&self) -> Closed {
        loop {
            let notified = self.shared.has_closed.notified();
            match self.close_cause() {
                Some(cause) => return cause,
                None => notified.await,
            }
        }
    }

    /// Closes it, fails the calls that end with it, and gives the frames that are still to be written.
    pub(crate) fn wind_up(&self, cause: Closed) -> VecDeque<Outgoing> {
        self.close(cause.clone());
        let cause = self.close_cause().unwrap_or(cause);
        let (waiters, frames) = self.change(State::take_remains);
        waiters.into_iter().for_each(|waiter| waiter.wake(Err(cause.clone().into())));
        frames
    }

    /// Refuses the peer's new calls from now on.
    pub(crate) fn drain(&self) {
        self.change(|state| state.enter(Phase::Draining));
    }

    /// Waits until none of the peer's calls is running.
    pub(crate) async fn idle(&self) {
        self.wait_for(|state| {
            (state.is_idle() || state.close_cause(self.scope).is_some()).then_some(())
        })
        .await;
    }

    pub(crate) fn calls(&self) -> usize {
        self.inspect(State::calls)
    }

    pub(crate) fn notify(&self, frame: Result<String, EncodeError>) -> Result<(), SendError> {
        let frame = self.shared.budget.share(frame?);
        self.change(|state| state.notify(self.scope, frame))
    }

    /// Waits until a notification would be taken.
    pub(crate) async fn ready(&self) -> Result<(), Closed> {
        self.wait_for(|state| match state.close_cause(self.scope) {
            Some(cause) => Some(Err(cause.clone())),
            None => state.can_notify(self.scope).then_some(Ok(())),
        })
        .await
    }

    /// Waits until all that is queued now has been written.
    pub(crate) async fn flush(&self) -> Result<(), Closed> {
        let mark = self.inspect(State::mark);
        self.wait_for(|state| {
            state.has_written(mark).map(|has_written| has_written.then_some(())).transpose()
        })
        .await
    }

    pub(super) fn encode_response(&self, response: Response) -> Option<Outgoing> {
        self.response_text(response).map(|text| self.shared.budget.share(text))
    }

    /// A response that is past a limit becomes an error, so that its call does not go unanswered.
    pub(super) fn response_text(&self, mut response: Response) -> Option<String> {
        if let Some(cause) = response.outcome.as_ref().err().and_then(RpcError::private_cause) {
            tracing::error!(%cause, "a handler has failed");
        }
        let text = self.encoder().response(&response).or_else(|cause| {
            tracing::warn!(%cause, "a response cannot be sent");
            response.outcome =
                Err(InternalError::new(format!("The response cannot be sent: {cause}")).into());
            self.encoder()
                .response(&response)
                .or_else(|_| self.encoder().response(&Response { id: None, ..response }))
        });
        text.ok()
    }

    pub(super) fn refuse(&self, response: Response) {
        if let Some(text) = self.response_text(response) {
            self.queue_reply(Kind::Refusal, text);
        }
    }

    pub(super) fn queue_reply(&self, kind: Kind, text: String) {
        let frame = self.shared.budget.share(text);
        self.change(|state| state.reply(self.scope, kind, frame));
    }

    /// Makes a call, and waits for its outcome.
    pub(crate) async fn call(
        &self,
        encode: impl FnOnce(&Encoder, &RequestId) -> Result<String, EncodeError>,
        timeout: Duration,
        is_idempotent: bool,
    ) -> Outcome {
        let (sender, receiver) = oneshot::channel();
        let mut pending =
            self.start_call(encode, timeout, is_idempotent, Waiter::Future(sender))?;
        outlast_call(timeout);
        let outcome = receiver.await.unwrap_or_else(|_| Err(Closed::stopped().into()));
        pending.link = None;
        outcome
    }

    pub(crate) fn start_call(
        &self,
        encode: impl FnOnce(&Encoder, &RequestId) -> Result<String, EncodeError>,
        timeout: Duration,
        is_idempotent: bool,
        waiter: Waiter,
    ) -> Result<PendingCall, CallError> {
        let number = self.shared.calls_made.fetch_add(1, Ordering::Relaxed) + 1;
        let mut id = CompactString::const_new(self.id_prefix());
        id.push_str(itoa::Buffer::new().format(number));
        let call = Call {
            frame: self.shared.budget.share(encode(self.encoder(), &id.as_str().into())?),
            deadline: Instant::now().into_std().checked_add(timeout),
            scope: self.scope,
            is_repeatable: is_idempotent,
            waiter,
        };
        self.change(|state| state.start_call(number, call)).map_err(|(error, _waiter)| error)?;
        Ok(PendingCall { link: Some(self.clone()), number })
    }

    fn id_prefix(&self) -> &'static str {
        if self.shared.side == Side::Client { "rpc-" } else { "srv-" }
    }

    /// Ends the call that has exactly this id, if there is one.
    pub(super) fn answer(&self, id: &RequestId, outcome: Outcome) {
        let digits = id.as_str().and_then(|id| id.strip_prefix(self.id_prefix()));
        let number = digits
            .filter(|digits| !digits.starts_with(['0', '+']))
            .and_then(|digits| digits.parse().ok());
        if let Some(waiter) =
            number.and_then(|number| self.change(|state| state.answer_call(number)))
        {
            waiter.wake(outcome);
        }
    }

    /// Ends the call that an error with no id must be about. The error is given back if that is in doubt.
    pub(super) fn fail_only_call(&self, error: RpcError) -> Result<(), RpcError> {
        let Some(waiter) = self.change(State::answer_only_call) else { return Err(error) };
        waiter.wake(Err(CallError::Failed(error)));
        Ok(())
    }

    pub(super) fn time_out_calls(&self, now: Instant) {
        for waiter in self.change(|state| state.remove_overdue_calls(now.into_std())) {
            waiter.wake(Err(CallError::Timeout));
        }
    }

    /// Runs `work` while there is no connection, and so no driver to time the waiting calls out.
    pub(crate) async fn keeping_time<T>(&self, work: impl Future<Output = T>) -> T {
        let keep_time = async {
            loop {
                let deadline = self.wait_for(State::next_deadline).await;
                let sooner =
                    self.wait_for(|state| state.next_deadline().filter(|it| *it < deadline));
                if timeout_at(deadline.into(), sooner).await.is_err() {
                    self.time_out_calls(Instant::now());
                }
            }
        };
        tokio::select! {
            output = work => output,
            never = keep_time => never,
        }
    }
}

/// A call that awaits its reply. Dropping it gives the call up, and its reply is then discarded.
#[must_use = "dropping this gives the call up"]
pub struct PendingCall {
    link: Option<Link>,
    number: u64,
}

impl Drop for PendingCall {
    fn drop(&mut self) {
        if let Some(link) = &self.link {
            drop(link.change(|state| state.give_up_call(self.number)));
        }
    }
}

impl std::fmt::Debug for PendingCall {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("PendingCall").field(&self.number).finish()
    }
}
