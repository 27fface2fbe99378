//! Callbacks that await their answers. Anything but a valid answer in time counts as a no.

use super::apps::Master;
use super::records::{Pending, Question, Timer};
use super::step::Step;
use super::{CallbackId, ConnectionId, Effects, Given, ReferenceState, Sent, Status};
use crate::catalog::TaskCallback;
use crate::layers::app::*;
use crate::rpc::RpcError;
use crate::wire::{RawJson, Wire};

pub(super) const UNREACHABLE: &str = "tm_unreachable";

#[derive(Clone, Copy)]
enum Heard<'a> {
    Result(&'a RawJson),
    /// An error, or a disconnect.
    Failure,
    Nothing,
}

impl Heard<'_> {
    /// The result, or else the reason to give for the refusal.
    fn result<T: Wire>(
        self,
        on_timeout: &'static str,
        on_failure: &'static str,
    ) -> Result<T, &'static str> {
        match self {
            Self::Result(result) => result.parse().map_err(|_| on_failure),
            Self::Failure => Err(on_failure),
            Self::Nothing => Err(on_timeout),
        }
    }
}

impl ReferenceState {
    /// Input: a connection answers a callback. An answer that is late, or is not that
    /// connection's to give, changes nothing.
    pub fn answer(
        &mut self,
        from: ConnectionId,
        callback: CallbackId,
        answer: Result<&RawJson, &RpcError>,
        given: Given,
    ) -> Effects {
        let mut step = Step::begin(self, given);
        if step.state.callbacks.get(&callback).is_some_and(|pending| pending.master == from) {
            step.settle(callback, answer.map_or(Heard::Failure, Heard::Result));
        }
        step.effects
    }

    /// Whether a callback still awaits its answer.
    pub fn awaits(&self, callback: CallbackId) -> bool {
        self.callbacks.contains_key(&callback)
    }
}

impl Step<'_> {
    pub(super) fn ask(&mut self, master: Master, call: TaskCallback, question: Question) {
        let id = CallbackId(self.state.timers_set);
        let timer = self.state.set_timer(master.timeout_millis, Timer::CallbackTimeout(id));
        self.state.callbacks.insert(id, Pending { master: master.connection, timer, question });
        self.state.connections.entry(master.connection).or_default().callbacks.insert(id);
        self.send(master.connection, Sent::Callback(id, Box::new(call)));
    }

    pub(super) fn time_out(&mut self, callback: CallbackId) {
        self.settle(callback, Heard::Nothing);
    }

    pub(super) fn fail(&mut self, callback: CallbackId) {
        self.settle(callback, Heard::Failure);
    }

    fn settle(&mut self, callback: CallbackId, heard: Heard<'_>) {
        let Some(Pending { master, timer, question }) = self.state.callbacks.remove(&callback)
        else {
            return;
        };
        self.state.timers.remove(&timer);
        self.state.connections.entry(master).and_modify(|it| _ = it.callbacks.remove(&callback));
        match question {
            Question::Task(caller, task, params) => {
                let verdict = heard
                    .result("timeout", UNREACHABLE)
                    .map_or_else(rejection, |it: TaskCreateResult| it.verdict);
                let status = Status::new(self.decide_task(&caller, task, params, verdict));
                self.reply(caller, status);
            }
            Question::Message(caller, posted) => {
                let verdict = heard
                    .result(UNREACHABLE, UNREACHABLE)
                    .map_or_else(block, |it: MessagesAuthorizeResult| it.verdict);
                let status = Status::new(self.decide_message(&caller, posted, verdict));
                self.reply(caller, status);
            }
            Question::Lease(lease) => {
                let admission = heard
                    .result("timeout", "dispatch/authorize error")
                    .map_or_else(denial, |it: DispatchAuthorizeResult| it.admission);
                self.decide_lease(lease, admission);
            }
        }
    }
}

pub(super) fn rejection(reason: &str) -> TaskVerdict {
    TaskVerdict::Reject { reason: reason.parse().ok() }
}

pub(super) fn block(reason: &str) -> MessageVerdict {
    MessageVerdict::Block { reason: Some(reason.into()) }
}

pub(super) fn denial(reason: &str) -> AdmissionDecision {
    AdmissionDecision::Deny { reason: Some(reason.into()) }
}
