//! Our own calls: their ids, their replies and their deadlines.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::Duration;

use compact_str::CompactString;
use moltzap_protocol::rpc::{EncodeError, Encoder, RequestId, RpcError, Side};
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout_at};

use super::calls::Call;
use super::deadline::outlast_call;
use super::link::{Carrier, Link, Outcome, Waiter};
use super::state::State;
use crate::error::{CallError, Closed, SendError};
use crate::transport::{Outgoing, Role};

/// Writes a request with the id that it is given.
pub(crate) type Encode<'a> =
    Box<dyn FnOnce(&Encoder, &RequestId) -> Result<String, EncodeError> + Send + 'a>;

impl Link {
    /// Makes a call, and waits for its outcome.
    pub(crate) async fn call(
        &self,
        encode: impl FnOnce(&Encoder, &RequestId) -> Result<String, EncodeError>,
        timeout: Duration,
        is_idempotent: bool,
    ) -> Outcome {
        let (sender, receiver) = oneshot::channel();
        let pending = self.start_call(encode, timeout, is_idempotent, Waiter::Future(sender))?;
        outlast_call(timeout);
        let outcome = receiver.await.unwrap_or_else(|_| Err(Closed::stopped().into()));
        pending.detach();
        outcome
    }

    pub(crate) fn start_call(
        &self,
        encode: impl FnOnce(&Encoder, &RequestId) -> Result<String, EncodeError>,
        timeout: Duration,
        is_idempotent: bool,
        waiter: Waiter,
    ) -> Result<PendingCall, CallError> {
        if self.carrier() == Carrier::Json {
            return Err(Closed::new(
                Closed::POLICY,
                "the HTTP request does not accept an event stream",
            )
            .into());
        }
        let numbers = self.take_numbers(1);
        let (number, text) = (numbers.start, encode(self.encoder(), &self.id_of(numbers.start))?);
        let call = Call {
            frame: self.shared.budget.share(text).in_role(Role::Calls(numbers)),
            deadline: Instant::now().into_std().checked_add(timeout),
            scope: self.scope,
            is_repeatable: is_idempotent,
            waiter,
        };
        self.change(|state| state.start_call(number, call)).map_err(|(error, _waiter)| error)?;
        Ok(PendingCall { link: Some(self.clone()), number })
    }

    /// Sends `requests` as one array, once there is room. Each of `waiters` gets the outcome of its own.
    pub(crate) async fn send_batch(
        &self,
        requests: Vec<Encode<'_>>,
        waiters: Vec<Waiter>,
        timeout: Duration,
    ) -> Result<(), CallError> {
        let (numbers, limits) = (self.take_numbers(requests.len()), self.settings().outgoing);
        let texts = requests
            .into_iter()
            .zip(numbers.clone())
            .map(|(encode, it)| encode(self.encoder(), &self.id_of(it)));
        let text = format!("[{}]", texts.collect::<Result<Vec<_>, _>>()?.join(","));
        if text.len() > limits.max_bytes() {
            return Err(
                EncodeError::TooLarge { bytes: text.len(), limit: limits.max_bytes() }.into()
            );
        }
        let frame = self.shared.budget.share(text).in_role(Role::Calls(numbers.clone()));
        let deadline = Instant::now().into_std().checked_add(timeout);
        let call = |waiter| Call {
            frame: Outgoing::default(),
            deadline,
            scope: self.scope,
            is_repeatable: false,
            waiter,
        };
        let mut calls = Vec::from_iter(numbers.zip(waiters.into_iter().map(call)));
        outlast_call(timeout);
        let queue = async {
            loop {
                self.ready().await?;
                match self.change(|state| state.start_batch(self.scope, frame.clone(), &mut calls))
                {
                    Err(SendError::Full | SendError::Closed(_)) => {}
                    _ => return Ok(()),
                }
            }
        };
        tokio::time::timeout(timeout, queue).await.unwrap_or(Err(CallError::Timeout))
    }

    fn take_numbers(&self, count: usize) -> Range<u64> {
        let first = self.shared.calls_made.fetch_add(count as u64, Ordering::Relaxed) + 1;
        first..first + count as u64
    }

    pub(super) fn id_of(&self, number: u64) -> RequestId {
        let mut id = CompactString::new(self.id_prefix());
        id.push_str(itoa::Buffer::new().format(number));
        id.as_str().into()
    }

    fn id_prefix(&self) -> &str {
        match &self.shared.line {
            Some(line) => line.token(&self.shared),
            None if self.side() == Side::Client => "rpc-",
            None => "srv-",
        }
    }

    /// Ends the call that has exactly this id, if there is one.
    pub(super) fn answer(&self, id: &RequestId, outcome: Outcome) {
        let Some(id) = id.as_str() else { return };
        let Some(line) = &self.shared.line else { return self.answer_own(id, outcome) };
        if let Some(shared) = line.caller_of(id) {
            Self { shared, scope: self.scope }.answer_own(id, outcome);
        }
    }

    fn answer_own(&self, id: &str, outcome: Outcome) {
        let digits = id.strip_prefix(self.id_prefix()).filter(|it| !it.starts_with(['0', '+']));
        if let Some(number) = digits.and_then(|digits| digits.parse().ok()) {
            self.end_call(number, || outcome);
        }
    }

    /// Ends the call with this number, unless it has ended.
    pub(super) fn end_call(&self, number: u64, outcome: impl FnOnce() -> Outcome) {
        if let Some(waiter) = self.change(|state| state.answer_call(number)) {
            waiter.wake(outcome());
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

impl PendingCall {
    /// Lets the call go on until its reply or its deadline.
    pub(crate) fn detach(mut self) {
        self.link = None;
    }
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
