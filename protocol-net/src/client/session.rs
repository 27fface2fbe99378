//! A client's connections, one after another, in one task.

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use moltzap_protocol::rpc::{ClientKind, Contract};
use tokio::sync::{oneshot, watch};
use tokio::time::{Instant, sleep, timeout};
use tracing::Instrument;

use super::backoff::Backoff;
use super::end::{Answers, Cancellation, ClientEnd, Listens, RulesOf};
use super::handle::{Client, Holder};
use super::notifications::{Inbox, Notifications};
use super::owner::Owner;
use crate::cancel::Regret;
use crate::engine::{Driver, Link};
use crate::error::{Closed, ConnectError, LoginError};
use crate::settings::Settings;
use crate::transport::Transport;

/// A connection that ends sooner, as one to a full server does, counts as a failed attempt.
const STEADY: Duration = Duration::from_secs(1);

pub(super) type Dial =
    Box<dyn FnMut() -> BoxFuture<'static, Result<Box<dyn Transport>, ConnectError>> + Send>;
pub(super) type Step<K> =
    Box<dyn Fn(Client<K>) -> BoxFuture<'static, Result<(), LoginError>> + Send + Sync>;

/// A client, and the stream of what its server announces.
pub(super) type Connected<K> = (Client<K>, Notifications<<K as ClientKind>::Contract>);

pub(super) struct Options<K: ClientKind> {
    pub(super) rules: RulesOf<K>,
    pub(super) settings: Settings,
    pub(super) handler: Option<Arc<dyn Answers<K>>>,
    pub(super) listener: Option<Arc<dyn Listens<K>>>,
    pub(super) steps: Vec<Step<K>>,
    pub(super) cancellation: Option<Cancellation<K>>,
    pub(super) regret: Option<Regret>,
    pub(super) backoff: Option<Backoff>,
    /// How the first connection is tried again.
    pub(super) first_backoff: Option<Backoff>,
}

struct Session<K: ClientKind> {
    options: Options<K>,
    dial: Dial,
    link: Link,
    inbox: Arc<Inbox<K::Contract>>,
    opened: u64,
    /// Whoever waits for the first connection, until that is made or has failed.
    first: Option<oneshot::Sender<Result<(), ConnectError>>>,
    /// `Client::close` waits until every clone of this has been dropped.
    unfinished: watch::Sender<()>,
}

/// How a connection that had logged in has ended.
struct Ended {
    cause: Closed,
    was_steady: bool,
}

pub(super) async fn start<K: ClientKind>(
    options: Options<K>,
    dial: Dial,
) -> Result<Connected<K>, ConnectError> {
    let settings = options.settings;
    let encoder = K::Contract::encoder(&options.rules, settings.outgoing);
    let link = Link::for_session(settings, encoder, options.backoff.is_some());
    let (inbox, owner) =
        (Arc::new(Inbox::new(settings.max_notification_bytes)), Arc::new(Owner(link.clone())));
    let ((first, connected), (unfinished, finished)) = (oneshot::channel(), watch::channel(()));
    let session = Session {
        options,
        dial,
        link: link.clone(),
        inbox: Arc::clone(&inbox),
        opened: 0,
        first: Some(first),
        unfinished,
    };
    tokio::spawn(session.run());

    connected.await.map_err(|_| std::io::Error::other(Closed::stopped()))??;
    let client = Client::new(link, Holder::User { owner: Arc::clone(&owner), finished });
    Ok((client, Notifications::new(inbox, owner)))
}

impl<K: ClientKind> Session<K> {
    async fn run(mut self) {
        // The attempts to connect since a connection last held.
        let mut attempts = 0;
        let mut pause = Duration::ZERO;
        let cause = loop {
            let cause = match self.attempt(pause).await {
                Ok(Ended { cause, was_steady }) => {
                    attempts = if was_steady { 0 } else { attempts };
                    cause
                }
                Err(error) if self.first.is_some() => {
                    // Whoever asked for the connection may have stopped waiting for it.
                    let is_wanted = self.first.as_ref().is_some_and(|first| !first.is_closed());
                    match self.options.first_backoff.filter(|it| attempts < it.attempts) {
                        Some(backoff)
                            if is_wanted
                                && !error.is_final()
                                && self.link.close_cause().is_none() =>
                        {
                            pause = backoff.wait(attempts);
                            attempts += 1;
                            continue;
                        }
                        _ => return drop(self.first.take().map(|first| first.send(Err(error)))),
                    }
                }
                Err(ConnectError::Login(
                    refusal @ (LoginError::Refused(_) | LoginError::Fatal(_)),
                )) => {
                    break Closed::new(Closed::POLICY, format!("cannot log in again: {refusal}"));
                }
                Err(error) if error.is_final() => {
                    break Closed::new(Closed::POLICY, error.to_string());
                }
                Err(error) => Closed::new(Closed::LOST, error.to_string()),
            };
            match self.options.backoff {
                Some(backoff)
                    if attempts < backoff.attempts && self.link.close_cause().is_none() =>
                {
                    pause = backoff.wait(attempts);
                }
                _ => break cause,
            }
            attempts += 1;
            tracing::debug!(attempts, "connecting again");
        };
        self.link.close(cause);
    }

    /// Waits for `pause`, connects, logs in, and runs the connection until it closes.
    async fn attempt(&mut self, pause: Duration) -> Result<Ended, ConnectError> {
        let dial = &mut self.dial;
        let dial = self.link.keeping_time(async move {
            if !pause.is_zero() {
                sleep(pause).await;
            }
            dial().await
        });
        let transport = tokio::select! {
            transport = dial => transport?,
            cause = self.link.closed() => return Ok(Ended { cause, was_steady: false }),
        };
        self.opened += 1;
        let span = tracing::debug_span!("connection", id = self.opened);
        self.converse(transport).instrument(span).await
    }

    async fn converse(&mut self, transport: Box<dyn Transport>) -> Result<Ended, ConnectError> {
        let (began, link) = (Instant::now(), self.link.open_for_login());
        let client = Client::new(link.clone(), Holder::Connection { session: self.link.clone() });
        let end = ClientEnd {
            number: self.opened,
            rules: self.options.rules.clone(),
            client: client.clone(),
            handler: self.options.handler.clone(),
            listener: self.options.listener.clone(),
            cancellation: self.options.cancellation.clone(),
            regret: self.options.regret.clone(),
            handler_timeout: self.options.settings.handler_timeout,
            inbox: Arc::clone(&self.inbox),
        };
        let mut driver = pin!(Driver::new(transport, link.clone(), end).run());
        let mut steps = Box::pin(log_in(&self.options, &client));
        let (login, farewell) = tokio::select! {
            biased;
            login = &mut steps => (login, None),
            farewell = &mut driver => {
                // A refusal that came along with the close says more than the close does.
                let closed = || Err(LoginError::Temporary(farewell.cause().clone().into()));
                (steps.as_mut().now_or_never().unwrap_or_else(closed), Some(farewell))
            }
        };
        drop(steps);
        let login = login.and_then(|()| {
            link.close_cause().map_or(Ok(()), |cause| Err(LoginError::Temporary(cause.into())))
        });
        if login.is_ok() {
            link.logged_in();
            self.inbox.reach(self.opened);
            self.first.take().map(|first| first.send(Ok(())));
        } else {
            link.close(Closed::new(Closed::NORMAL, ""));
        }
        let farewell = match farewell {
            Some(farewell) => farewell,
            None => driver.await,
        };
        let (cause, unfinished) = (farewell.cause().clone(), self.unfinished.clone());
        tokio::spawn(farewell.finish(|| drop(unfinished)).in_current_span());
        login.map_err(ConnectError::Login)?;
        Ok(Ended { cause, was_steady: began.elapsed() >= STEADY })
    }
}

/// However its task ends, no call and no reader of notifications is left waiting.
impl<K: ClientKind> Drop for Session<K> {
    fn drop(&mut self) {
        self.link.wind_up(Closed::stopped());
        self.inbox.end();
    }
}

async fn log_in<K: ClientKind>(options: &Options<K>, client: &Client<K>) -> Result<(), LoginError> {
    let limit = options.settings.login_timeout;
    for (index, step) in options.steps.iter().enumerate() {
        let failure = |what: &str| format!("step {} of `on_connect` {what}", index + 1).into();
        match timeout(limit, AssertUnwindSafe(async { step(client.clone()).await }).catch_unwind())
            .await
        {
            Ok(Ok(outcome)) => outcome?,
            Ok(Err(panic)) => {
                let message = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                return Err(LoginError::Fatal(failure(&format!(
                    "panicked: {}",
                    message.unwrap_or("no message")
                ))));
            }
            Err(_) => {
                return Err(LoginError::Temporary(failure(&format!(
                    "did not end within {limit:?}"
                ))));
            }
        }
    }
    Ok(())
}
