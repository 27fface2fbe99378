//! A handle on a connection's state, which locks it and wakes whoever waits for a change.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};
use std::task::{Context, Waker};

use moltzap_protocol::rpc::{EncodeError, Encoder, InternalError, Response, RpcError, Side};
use moltzap_protocol::wire::RawJson;
use tokio::sync::{Notify, oneshot};

use super::budget::Budget;
use super::calls::Scope;
use super::outbox::Kind;
use super::state::{Errands, Phase, State};
use super::switchboard::{Line, Switchboard};
use crate::cancel::Cancel;
use crate::error::{CallError, Closed, SendError};
use crate::lock::{guarded, lock};
use crate::settings::Settings;
use crate::transport::{Outgoing, Role};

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
    pub(super) shared: Arc<Shared>,
    pub(super) scope: Scope,
}

/// What all connections of a server share.
#[derive(Default)]
pub(crate) struct Commons {
    budget: Arc<Budget>,
    switchboard: Arc<Switchboard<Shared>>,
}

/// What a server's connection can carry.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Carrier {
    /// Any frames in both directions, until it is closed.
    Duplex,
    /// One HTTP request, whose response can have nothing but the reply.
    Json,
    /// One HTTP request, whose response can be a stream of events.
    Events,
}

pub(super) struct Shared {
    side: Side,
    settings: Settings,
    encoder: Encoder,
    carrier: Carrier,
    /// Only an HTTP request has one.
    pub(super) line: Option<Line<Self>>,
    pub(super) budget: Arc<Budget>,
    pub(super) calls_made: AtomicU64,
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
        Self::new(
            Side::Client,
            settings,
            encoder,
            (Carrier::Duplex, &Commons::default()),
            reconnects,
        )
    }

    /// A server's link to one client.
    pub(crate) fn for_peer(
        settings: Settings,
        encoder: Encoder,
        carrier: Carrier,
        commons: &Commons,
    ) -> Self {
        Self::new(Side::Server, settings, encoder, (carrier, commons), false).open(Phase::Open)
    }

    fn new(
        side: Side,
        settings: Settings,
        encoder: Encoder,
        (carrier, commons): (Carrier, &Commons),
        reconnects: bool,
    ) -> Self {
        let state = State::new(settings, Arc::clone(&commons.budget), reconnects);
        let shared = Shared {
            side,
            settings,
            encoder,
            carrier,
            line: (carrier != Carrier::Duplex).then(|| Line::new(Arc::clone(&commons.switchboard))),
            budget: Arc::clone(&commons.budget),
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

    pub(crate) fn carrier(&self) -> Carrier {
        self.shared.carrier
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
    pub(super) fn driver_wakes(&self) -> Errands {
        let mut locked = lock(&self.shared.locked);
        locked.driver = None;
        locked.state.take_errands()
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

    pub(super) async fn wait_for<T>(&self, mut look: impl FnMut(&State<Waiter>) -> Option<T>) -> T {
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

    /// The peer will send no more. Our calls fail and handlers are told, but replies are still written.
    pub(super) fn hang_up(&self, cause: &Closed) {
        let waiters = self.change(|state| state.hang_up(cause.clone()));
        waiters.into_iter().for_each(|waiter| waiter.wake(Err(cause.clone().into())));
        self.shared.has_closed.notify_waiters();
    }

    /// Has the driver stop one of the peer's calls.
    pub(crate) fn cancel(&self, cancel: Cancel) {
        self.change(|state| state.cancel(cancel));
    }

    /// Waits until it has closed, or the peer has hung up.
    pub(crate) async fn closed(&self) -> Closed {
        loop {
            let notified = self.shared.has_closed.notified();
            match self.inspect(|state| state.end_of_input(self.scope).cloned()) {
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
        if self.carrier() == Carrier::Json {
            tracing::debug!("a notification is dropped, since the request does not accept events");
            return self.close_cause().map_or(Ok(()), |cause| Err(cause.into()));
        }
        self.change(|state| state.notify(self.scope, frame))
    }

    /// Waits until the peer has read nearly all of the notifications so far.
    pub(crate) async fn caught_up(&self) {
        self.wait_for(|state| state.has_few_notifications().then_some(())).await;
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
        let error = response.outcome.as_ref().err().map(RpcError::code);
        Some(self.shared.budget.share(self.response_text(response)?).in_role(Role::Reply { error }))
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
        if let Some(frame) = self.encode_response(response) {
            self.change(|state| state.reply(self.scope, Kind::Refusal, frame));
        }
    }

    pub(super) fn queue_batch_reply(&self, kind: Kind, text: String) {
        let frame = self.shared.budget.share(text).in_role(Role::Reply { error: None });
        self.change(|state| state.reply(self.scope, kind, frame));
    }
}
