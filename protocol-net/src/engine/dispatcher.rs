//! What becomes of each frame that the peer sends.

use std::sync::Arc;
use std::task::Context;

use moltzap_protocol::rpc::{
    Decoded, Departure, Frame, Invocation, Limits, MalformedFrame, MalformedKind, Response,
    RpcError, Side,
};
use tokio::time::Instant;
use tracing::Span;

use super::batch::Batch;
use super::endpoint::{Endpoint, Handler};
use super::handlers::{Handlers, Purpose};
use super::intake::{Intake, Unanswered, Waiting, Work};
use super::link::{Link, Waiter};
use super::outbox::Kind;
use super::responder::{Place, Responder};
use super::state::State;
use crate::cancel::Cancel;
use crate::error::{CallError, OVERLOADED};
use crate::lock::guarded;
use crate::transport::Received;

pub(super) struct Dispatcher<E: Endpoint> {
    link: Link,
    pub(super) endpoint: E,
    intake: Intake<E::Call, E::Notification>,
    /// Whether a refusal has been queued since the state last had room for more of them.
    has_refused: bool,
    pub(super) handlers: Handlers,
}

impl<E: Endpoint> Dispatcher<E> {
    pub(super) fn new(link: Link, endpoint: E) -> Self {
        let intake = Intake::new(link.settings().max_waiting_bytes);
        Self { handlers: Handlers::new(link.clone()), link, endpoint, intake, has_refused: false }
    }

    /// Whether the peer must wait before we read more.
    pub(super) fn must_pause(&self, state: &State<Waiter>) -> bool {
        self.intake.is_full() || state.has_too_many_refusals()
    }

    /// As [`Self::must_pause`]. This is asked before each frame, and mostly needs no lock.
    pub(super) fn must_pause_now(&mut self) -> bool {
        self.has_refused = self.has_refused && self.link.inspect(State::has_too_many_refusals);
        self.intake.is_full() || self.has_refused
    }

    /// While we await a reply we must read on, and so refuse calls to make room. The reply may lie
    /// behind them, and it may be what the running handlers wait for.
    fn must_refuse_a_call(&self, state: &State<Waiter>) -> Option<&'static str> {
        match self.intake.has_calls() {
            true if state.is_draining() => Some(SHUTTING_DOWN),
            true if self.intake.is_full() && state.awaits_reply() => Some(TOO_MANY),
            _ => None,
        }
    }

    pub(super) fn has_work(&self, state: &State<Waiter>) -> bool {
        self.intake.front().is_some_and(|next| state.can_start_handler(next.load()))
            || self.must_refuse_a_call(state).is_some()
    }

    pub(super) fn next_deadline(&self) -> Option<std::time::Instant> {
        self.intake.next_deadline()
    }

    pub(super) fn poll_handlers(&mut self, cx: &mut Context<'_>) {
        let _some_may_go_on = self.handlers.poll(cx);
    }

    /// Whether all that the peer has sent has been dealt with.
    pub(super) fn is_done(&self, state: &State<Waiter>) -> bool {
        self.intake.is_empty() && state.is_idle()
    }

    /// Stops a call that is running, or takes it out of the queue.
    pub(super) fn cancel(&mut self, cancel: Cancel) {
        if let Err(Cancel { id, reply }) = self.handlers.stop(cancel)
            && let Some(Unanswered { id, batch }) = self.intake.remove_call(&id)
            && let Some(error) = reply
        {
            self.refuse(Response { id: Some(id), outcome: Err(error) }, batch.as_ref());
        }
    }

    pub(super) fn receive(&mut self, received: Received<'_>, now: Instant, cx: &mut Context<'_>) {
        let sender = self.link.side().other();
        let text = match received {
            Received::Text(text) => text,
            Received::Bytes(bytes) => match MalformedFrame::check_utf8(bytes) {
                Ok(text) => text,
                Err(malformed) => {
                    guarded(|| self.endpoint.observe(sender, &with_broken_bytes_escaped(bytes)));
                    return self.reject(malformed, "", None);
                }
            },
        };
        guarded(|| self.endpoint.observe(sender, text));
        let limits = self.link.settings().incoming;
        match self.link.encoder().dialect().split_batch(text, limits) {
            None => _ = self.take_frame(text, limits, None, now, cx),
            Some(Err(malformed)) => self.reject(malformed, text, None),
            Some(Ok(frames)) => {
                let batch = Batch::new(self.link.clone(), frames.len());
                // The frames of a batch share the memory that one frame may take.
                let mut memory = limits.max_memory();
                for text in frames {
                    let bytes = self.take_frame(
                        text,
                        limits.with_max_memory(memory),
                        Some(&batch),
                        now,
                        cx,
                    );
                    memory = memory.saturating_sub(bytes);
                }
            }
        }
    }

    /// Acts on one frame, and gives the memory that it has taken.
    #[inline]
    fn take_frame(
        &mut self,
        text: &str,
        limits: Limits,
        batch: Option<&Arc<Batch>>,
        now: Instant,
        cx: &mut Context<'_>,
    ) -> usize {
        let Decoded { frame, bytes, .. } = self.endpoint.decode(limits, text);
        // A cancellation does not wait its turn, which may come only after the call that it is about.
        if let Ok(Frame::Notification(notification)) = &frame
            && let Some(Some(cancel)) = guarded(|| self.endpoint.cancellation(notification))
        {
            self.cancel(cancel);
        }
        match frame {
            Ok(Frame::Request(request)) => {
                self.admit(
                    Waiting { work: Work::Call { request, batch: batch.cloned() }, bytes },
                    now,
                    cx,
                );
            }
            Ok(Frame::Notification(notification)) if self.endpoint.queues_notifications() => {
                self.admit(Waiting { work: Work::Notification(notification), bytes }, now, cx);
            }
            Ok(Frame::Notification(notification)) => _ = self.announce(notification, bytes),
            Ok(Frame::Success(success)) => self.link.answer(&success.id, Ok(success.result)),
            Ok(Frame::Error(failure)) if failure.id.is_null() => {
                if let Err(error) = self.link.fail_only_call(failure.error) {
                    tracing::debug!(
                        code = error.code(),
                        "the peer has refused a frame, and has not said which"
                    );
                    self.endpoint.refused(error, bytes);
                }
            }
            Ok(Frame::Error(failure)) => {
                self.link.answer(&failure.id, Err(CallError::Failed(failure.error)));
            }
            Err(malformed) => {
                self.reject(malformed, text, batch);
                return 0;
            }
        }
        bytes
    }

    fn reject(&mut self, malformed: MalformedFrame, text: &str, batch: Option<&Arc<Batch>>) {
        let (kind, is_answered) = (malformed.kind(), malformed.needs_reply());
        // A name that is not one of ours is the peer's text, and stays out of the trace.
        tracing::debug!(%kind, method = malformed.method().filter(|_| kind == MalformedKind::InvalidParams), is_answered, "a malformed frame");
        if let Some(id) = malformed.answered_id() {
            self.link.answer(id, Err(CallError::InvalidReply(malformed.fault().clone())));
        }
        if is_answered {
            let mut reply = malformed.reply();
            if let Some(Some(outcome)) =
                guarded(|| self.endpoint.reply_to_malformed(&malformed, text))
            {
                reply.outcome = outcome;
            }
            self.refuse(reply, batch);
        }
        self.endpoint.malformed(malformed, text.len());
    }

    /// A client answers only what has an id, or it could trade errors for ever with a server that
    /// answers everything.
    fn refuse(&mut self, response: Response, batch: Option<&Arc<Batch>>) {
        self.has_refused = true;
        match batch {
            _ if self.link.side() == Side::Client && response.id.is_none() => {}
            Some(batch) => batch.add(Kind::Refusal, response),
            None => self.link.refuse(response),
        }
    }

    fn refuse_as_overloaded(&mut self, Unanswered { id, batch }: Unanswered, why: &str) {
        let outcome = Err(RpcError::new(OVERLOADED, why));
        self.refuse(Response { id: Some(id), outcome }, batch.as_ref());
    }

    /// Starts `waiting` if its turn has come, and else queues it.
    fn admit(
        &mut self,
        waiting: Waiting<E::Call, E::Notification>,
        now: Instant,
        cx: &mut Context<'_>,
    ) {
        let load = waiting.load();
        let try_start =
            |state: &mut State<Waiter>| !state.is_draining() && state.try_start_handler(load);
        if self.intake.is_empty() && self.link.change(try_start) {
            return self.start(waiting, cx);
        }
        let deadline = now.into_std().checked_add(self.link.settings().call_timeout);
        self.intake.push(waiting, deadline.filter(|_| load.is_call));
        self.start_waiting(1, cx);
    }

    /// Starts as much of the waiting work as there is room for, up to `most`.
    pub(super) fn start_waiting(&mut self, most: usize, cx: &mut Context<'_>) {
        while self.intake.has_calls()
            && let Some(why) = self.link.inspect(|state| self.must_refuse_a_call(state))
            && let Some(call) = self.intake.pop_newest_call()
        {
            self.refuse_as_overloaded(call, why);
        }
        for _ in 0..most {
            let has_place = |next: &Waiting<_, _>| {
                self.link.change(|state| state.try_start_handler(next.load()))
            };
            match self.intake.front().is_some_and(has_place).then(|| self.intake.pop()).flatten() {
                Some(waiting) => self.start(waiting, cx),
                None => return,
            }
        }
    }

    /// Refuses the calls that have waited so long that their callers have probably given up.
    pub(super) fn refuse_overdue(&mut self, now: Instant) {
        while let Some(call) = self.intake.pop_overdue_call(now.into_std()) {
            self.refuse_as_overloaded(call, TOO_MANY);
        }
    }

    /// After a close nobody is left to hear the answer to a waiting call. A waiting notification
    /// has been delivered as far as its sender knows, and so is still handled.
    pub(super) fn start_remaining_notifications(&mut self, cx: &mut Context<'_>) {
        while let Some(Waiting { work, bytes }) = self.intake.pop() {
            if let Work::Notification(notification) = work
                && let Some(handler) = self.announce(notification, bytes)
            {
                self.handlers.start(handler, Span::current(), Purpose::Notification(None), cx);
            }
        }
    }

    /// The state has counted `waiting` among the running handlers.
    fn start(&mut self, waiting: Waiting<E::Call, E::Notification>, cx: &mut Context<'_>) {
        let place = Place::new(self.link.clone(), waiting.load());
        match waiting.work {
            Work::Call { request, batch } => {
                let span = tracing::debug_span!("call", method = request.call.facts().name);
                let (id, responder) =
                    (request.id.clone(), Responder::new(place, request.id.clone(), batch));
                let handler = span.in_scope(|| guarded(|| self.endpoint.call(request, responder)));
                if let Some(handler) = handler.flatten() {
                    self.handlers.start(handler, span, Purpose::Call(id), cx);
                }
            }
            Work::Notification(notification) => {
                if let Some(handler) = self.announce(notification, waiting.bytes) {
                    self.handlers.start(
                        handler,
                        Span::current(),
                        Purpose::Notification(Some(place)),
                        cx,
                    );
                }
            }
        }
    }

    fn announce(&mut self, notification: E::Notification, bytes: usize) -> Option<Handler> {
        let (side, facts) = (self.link.side(), notification.facts());
        let why = if facts.only_sender == Some(side) {
            format!("only the {side} sends {}", facts.name)
        } else if guarded(|| self.endpoint.has_logged_in()) != Some(true) {
            format!("{} needs a login", facts.name)
        } else {
            return guarded(|| self.endpoint.notification(notification, bytes)).flatten();
        };
        tracing::debug!(why, "a notification is dropped");
        if self.link.encoder().dialect().has(Departure::AnswerEveryBadFrame) {
            let error =
                RpcError::new(RpcError::INVALID_REQUEST, format!("Invalid request frame: {why}"));
            self.refuse(Response { id: None, outcome: Err(error) }, None);
        }
        None
    }
}

const TOO_MANY: &str = "Too many calls in flight";
const SHUTTING_DOWN: &str = "Shutting down";

/// As `\xff` a broken byte is still no JSON, so a record of it cannot pass for a frame.
fn with_broken_bytes_escaped(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
        .collect()
}
