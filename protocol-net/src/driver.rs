//! The task that joins a socket to its link. It is the same for both sides.
//!
//! Each turn reads what has come, polls the handlers, and writes all that is queued with one flush.
//! Handlers run in this task, which spares a wake-up per call.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, SinkExt, StreamExt};
use moltzap_protocol::rpc::{
    Catalog, Codec, Frame, MalformedFrame, MalformedKind, Protocol, Request, Response, RpcError,
    Side,
};
use tokio::time::{Instant, Sleep, sleep_until, timeout};
use tokio_tungstenite::tungstenite::{self, Message, error::ProtocolError};
use tracing::Instrument;

use crate::link::{FRAME_OVERHEAD, Liveness, Pulse, after, sooner, too_slow};
use crate::socket::{self, Socket};
use crate::{CallError, Closed, OVERLOADED, Peer, Responder, lock};

/// After so many frames a turn ends, so that one busy peer does not hold its thread.
const FRAMES_PER_TURN: usize = 128;

/// What differs between a server's end of a connection and a client's.
pub(crate) trait Endpoint<P: Protocol>: Send {
    /// The calls that this end answers.
    type Calls: Catalog;

    /// Takes a call, and gives the future that answers it, if that is not done yet.
    fn call(
        &self,
        request: Request<Self::Calls>,
        responder: Responder<P>,
    ) -> Option<BoxFuture<'static, ()>>;
    fn notification(
        &self,
        notification: P::Notification,
        bytes: usize,
    ) -> Option<BoxFuture<'static, ()>>;
    fn malformed(&self, _frame: MalformedFrame) {}
    fn observe(&self, _sender: Side, _frame: &str) {}
    fn has_logged_in(&self) -> bool {
        true
    }
    fn closed(&self, _cause: &Closed) {}
}

/// A fault in a user's code ends only the piece of work that it was doing.
fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).inspect_err(|_| tracing::error!("a handler panicked")).ok()
}

/// Runs a connection to its end.
pub(crate) async fn drive<P: Protocol>(socket: Socket, peer: Peer<P>, endpoint: impl Endpoint<P>) {
    let (now, settings) = (Instant::now(), peer.shared.settings);
    let mut driver = Driver {
        socket,
        endpoint,
        handlers: FuturesUnordered::new(),
        liveness: Liveness::new(now.into_std(), settings.ping_interval),
        login_deadline: after(now.into_std(), settings.login_timeout),
        timer: Box::pin(sleep_until(now)),
        unsent: Vec::new().into_iter(),
        unflushed: (0, 0),
        pong_bytes: 0,
        owes_ping: false,
        has_yielded: false,
        peer,
    };
    let cause = std::future::poll_fn(|cx| driver.turn(cx)).await;
    tracing::debug!(code = cause.code, "closed");
    // Boxed, so that an open connection does not carry the room for this.
    Box::pin(driver.finish(cause)).await;
}

struct Driver<P: Protocol, E> {
    socket: Socket,
    peer: Peer<P>,
    endpoint: E,
    handlers: FuturesUnordered<BoxFuture<'static, ()>>,
    liveness: Liveness,
    login_deadline: Option<std::time::Instant>,
    timer: Pin<Box<Sleep>>,
    /// Frames that have been taken from the link, and that the socket has not yet accepted.
    unsent: std::vec::IntoIter<String>,
    /// The number and the bytes of those that it has accepted since the last flush.
    unflushed: (usize, usize),
    pong_bytes: usize,
    owes_ping: bool,
    has_yielded: bool,
}

impl<P: Protocol, E: Endpoint<P>> Driver<P, E> {
    fn turn(&mut self, cx: &mut Context<'_>) -> Poll<Closed> {
        // While it runs, nobody needs to wake it.
        lock(&self.peer.shared.state).1 = None;
        if let Err(cause) = self.work(cx) {
            self.peer.shared.link(|link| link.close(cause));
        }
        let mut state = lock(&self.peer.shared.state);
        if let Some(cause) = state.0.closed() {
            return Poll::Ready(cause.clone());
        }
        let is_blocked = self.unflushed.0 > 0 || self.unsent.len() > 0;
        let is_timer_late =
            state.0.next_deadline().is_some_and(|it| it < self.timer.deadline().into_std());
        if state.0.has_outgoing() && !is_blocked || is_timer_late {
            cx.waker().wake_by_ref();
        } else {
            state.1 = Some(cx.waker().clone());
        }
        Poll::Pending
    }

    fn work(&mut self, cx: &mut Context<'_>) -> Result<(), Closed> {
        while let Poll::Ready(Some(())) = self.handlers.poll_next_unpin(cx) {}
        self.read(cx)?;
        let running = self.handlers.len();
        while let Poll::Ready(Some(())) = self.handlers.poll_next_unpin(cx) {}
        if self.handlers.len() < running {
            cx.waker().wake_by_ref();
        }
        self.keep_time(cx)?;
        // With several calls open, more callers are probably about to run. Letting them first
        // turns many writes into one.
        let is_busy = self.peer.shared.link(|link| link.calls() > 1 && link.has_outgoing());
        self.has_yielded = is_busy && !self.has_yielded;
        if !self.has_yielded
            && let Poll::Ready(Err(error)) = self.write(cx)
        {
            return Err(cause_of(error));
        }
        Ok(())
    }

    fn read(&mut self, cx: &mut Context<'_>) -> Result<(), Closed> {
        for _ in 0..FRAMES_PER_TURN {
            // Only notifications that await their authorization can make this many.
            if self.handlers.len() > self.peer.shared.settings.max_handlers.saturating_mul(2) {
                return Ok(());
            }
            let Poll::Ready(message) = self.socket.poll_next_unpin(cx) else { return Ok(()) };
            match message.unwrap_or(Err(tungstenite::Error::ConnectionClosed)).map_err(cause_of)? {
                Message::Text(text) => self.receive(&text, cx),
                Message::Binary(bytes) => match MalformedFrame::check_utf8(&bytes) {
                    Ok(text) => self.receive(text, cx),
                    Err(malformed) => {
                        // As `\xff` a broken byte is still no JSON, so a record of it cannot pass for a frame.
                        let shown: String = bytes
                            .utf8_chunks()
                            .map(|it| format!("{}{}", it.valid(), it.invalid().escape_ascii()))
                            .collect();
                        guarded(|| self.endpoint.observe(self.peer.shared.side.other(), &shown));
                        self.refuse(malformed.reply());
                        self.endpoint.malformed(malformed);
                    }
                },
                Message::Close(frame) => {
                    return Err(frame.map_or(Closed::new(Closed::NORMAL, ""), |it| {
                        Closed::new(it.code.into(), it.reason.as_str())
                    }));
                }
                Message::Ping(bytes) => self.owe_pong(bytes.len())?,
                _ => {}
            }
        }
        cx.waker().wake_by_ref();
        Ok(())
    }

    /// The socket queues pongs by itself, where the link does not count them.
    fn owe_pong(&mut self, bytes: usize) -> Result<(), Closed> {
        self.pong_bytes += bytes + FRAME_OVERHEAD;
        let fits = self.pong_bytes <= self.peer.shared.settings.max_outgoing_bytes;
        if fits { Ok(()) } else { Err(too_slow()) }
    }

    fn receive(&mut self, text: &str, cx: &mut Context<'_>) {
        let shared = &self.peer.shared;
        guarded(|| self.endpoint.observe(shared.side.other(), text));
        let settle =
            |id, outcome| shared.end_call(id).map(|waiter| guarded(|| waiter.wake(outcome)));
        match Codec::<P>::with_limits(shared.settings.incoming).decode::<E::Calls>(text) {
            Ok(Frame::Request(request)) => self.start(request, cx),
            Ok(Frame::Success(success)) => _ = settle(&success.id, Ok(success.result)),
            Ok(Frame::Error(failure)) => {
                _ = settle(&failure.id, Err(CallError::Failed(failure.error)));
            }
            Ok(Frame::Notification(notification)) => self.announce(notification, text.len(), cx),
            Err(malformed) => {
                tracing::debug!(kind = %malformed.kind(), "a malformed frame");
                if let (Some(id), None, false) =
                    (malformed.id(), malformed.method(), malformed.kind() == MalformedKind::NotJson)
                {
                    settle(id, Err(CallError::InvalidReply(malformed.fault().clone())));
                }
                self.refuse(malformed.reply());
                self.endpoint.malformed(malformed);
            }
        }
    }

    fn announce(&mut self, notification: P::Notification, bytes: usize, cx: &mut Context<'_>) {
        let (side, method) = (self.peer.shared.side, notification.method());
        let why = if notification.info().sender == side {
            format!("only the {side} sends {method}")
        } else if guarded(|| self.endpoint.has_logged_in()) != Some(true) {
            format!("{method} needs a login")
        } else {
            if let Some(Some(handler)) = guarded(|| self.endpoint.notification(notification, bytes))
            {
                self.run(handler, tracing::Span::current(), cx);
            }
            return;
        };
        let error =
            RpcError::new(RpcError::INVALID_REQUEST, format!("Invalid request frame: {why}"));
        self.refuse(Response { id: None, outcome: Err(error) });
    }

    /// A client answers only what has an id, or the two sides could trade errors for ever.
    fn refuse(&self, response: Response) {
        if self.peer.shared.side == Side::Server || response.id.is_some() {
            let _closed =
                self.peer.encode_response(response).map(|frame| self.peer.send(Ok(frame)));
        }
    }

    fn start(&mut self, request: Request<E::Calls>, cx: &mut Context<'_>) {
        if let Err(why) = self.peer.shared.link(|link| link.admit()) {
            return self.refuse(Response {
                id: Some(request.id),
                outcome: Err(RpcError::new(OVERLOADED, why)),
            });
        }
        let span = tracing::debug_span!("call", method = request.call.method());
        let responder = Responder::new(self.peer.clone(), request.id.clone());
        let Some(Some(handler)) =
            span.in_scope(|| guarded(|| self.endpoint.call(request, responder)))
        else {
            return;
        };
        self.run(handler, span, cx);
    }

    fn run(&mut self, handler: BoxFuture<'static, ()>, span: tracing::Span, cx: &mut Context<'_>) {
        // Polling it now starts handlers in wire order, and most end at once.
        let mut handler = AssertUnwindSafe(handler)
            .catch_unwind()
            .map(|ended| _ = ended.inspect_err(|_| tracing::error!("a handler panicked")))
            .instrument(span);
        if handler.poll_unpin(cx).is_pending() {
            self.handlers.push(handler.boxed());
        }
    }

    fn keep_time(&mut self, cx: &mut Context<'_>) -> Result<(), Closed> {
        loop {
            let next = sooner(
                self.peer.shared.link(|link| link.next_deadline()),
                sooner(self.liveness.next_deadline(), self.login_deadline),
            );
            let far = || Instant::now() + Duration::from_secs(86_400);
            // The timer is moved only when it must be, and may well fire with nothing to do.
            if self.timer.is_elapsed()
                || next.is_some_and(|next| next < self.timer.deadline().into_std())
            {
                self.timer.as_mut().reset(next.map_or_else(far, |next| far().min(next.into())));
            }
            if self.timer.poll_unpin(cx).is_pending() {
                return Ok(());
            }
            let now = Instant::now().into_std();
            for waiter in self.peer.shared.link(|link| link.overdue(now)) {
                guarded(|| waiter.wake(Err(CallError::Timeout)));
            }
            if self.login_deadline.take_if(|deadline| *deadline <= now).is_some()
                && guarded(|| self.endpoint.has_logged_in()) != Some(true)
            {
                return Err(Closed::new(Closed::POLICY, "no login in time"));
            }
            if self.socket.get_mut().has_stirred() {
                self.liveness.heard();
            }
            match self.liveness.check(now) {
                Pulse::Fine => {}
                Pulse::Ping => self.owes_ping = true,
                Pulse::Dead => {
                    return Err(Closed::new(Closed::LOST, "the peer does not answer pings"));
                }
            }
        }
    }

    fn write(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), tungstenite::Error>> {
        if self.unsent.len() == 0 {
            self.unsent = self.peer.shared.link(|link| link.take_outgoing()).into_iter();
        }
        while self.owes_ping || self.unsent.len() > 0 {
            ready!(self.socket.poll_ready_unpin(cx))?;
            // The socket has written what it was given, but for one small buffer.
            if self.unflushed.1 > socket::WRITE_BUFFER {
                self.note_written();
            }
            let frame = if std::mem::take(&mut self.owes_ping) { None } else { self.unsent.next() };
            self.unflushed = (
                self.unflushed.0 + usize::from(frame.is_some()),
                self.unflushed.1 + frame.as_ref().map_or(0, String::len),
            );
            guarded(|| {
                frame.iter().for_each(|frame| self.endpoint.observe(self.peer.shared.side, frame));
            });
            self.socket
                .start_send_unpin(frame.map_or(Message::Ping(Default::default()), Message::text))?;
        }
        ready!(self.socket.poll_flush_unpin(cx))?;
        self.note_written();
        Poll::Ready(Ok(()))
    }

    fn note_written(&mut self) {
        self.pong_bytes = 0;
        if let (frames @ 1.., bytes) = std::mem::take(&mut self.unflushed) {
            self.peer.shared.link(|link| link.written(frames, bytes));
        }
    }

    async fn finish(mut self, cause: Closed) {
        for waiter in self.peer.shared.link(|link| link.abandon_calls()) {
            guarded(|| waiter.wake(Err(cause.clone().into())));
        }
        self.peer.shared.has_closed.notify_waiters();
        guarded(|| self.endpoint.closed(&cause));

        let (grace, mut handlers) =
            (self.peer.shared.settings.grace, std::mem::take(&mut self.handlers));
        let farewell = async move {
            if cause.code != Closed::LOST {
                // Twice: once for the frames that were taken from the link, once for those still in it.
                for _ in 0..2 {
                    let _lost = std::future::poll_fn(|cx| self.write(cx)).await;
                }
                socket::close(&mut self.socket, &cause).await;
            }
        };
        let _late = timeout(
            grace,
            futures_util::future::join(farewell, async {
                while handlers.next().await.is_some() {}
            }),
        )
        .await;
    }
}

fn cause_of(error: tungstenite::Error) -> Closed {
    let code = match &error {
        tungstenite::Error::Capacity(_) => Closed::TOO_BIG,
        tungstenite::Error::Utf8(_) => {
            return Closed::new(Closed::NOT_UTF8, "a text message is not UTF-8");
        }
        tungstenite::Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => Closed::LOST,
        tungstenite::Error::Protocol(_) => Closed::PROTOCOL,
        _ => Closed::LOST,
    };
    Closed::new(code, error.to_string())
}
