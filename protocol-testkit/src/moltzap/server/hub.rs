//! Gives the model its inputs, and sends what it says. No rule of the protocol is here.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use moltzap_protocol::catalog::{Protocol, Server};
use moltzap_protocol::model::{
    CallbackId, Config, ConnectionId, Effects, Event, Given, LogicalTick, ReferenceState, Sent,
    Status,
};
use moltzap_protocol::rpc::{InternalError, Request, RpcError};
use moltzap_protocol::wire::{RawJson, Uuid};
use moltzap_protocol_net::{CallError, OVERLOADED, Peer, PendingCall, Responder};
use tokio::sync::Notify;

use super::capture::Recorder;
use super::shared::lock;

#[derive(Clone)]
pub(super) struct Hub(Arc<Inner>);

struct Inner {
    /// Frames are queued under this lock, so each connection gets them in the model's order.
    core: Mutex<Core>,
    deadline_moved: Notify,
    recorder: Option<Recorder>,
    max_handlers: usize,
}

struct Core {
    state: ReferenceState,
    lines: HashMap<ConnectionId, Line>,
    callbacks: HashMap<CallbackId, PendingCall>,
}

struct Line {
    peer: Peer<Protocol>,
    suspended: HashMap<LogicalTick, Responder<Protocol>>,
    /// The callbacks that its calls have caused. Some may have ended.
    caused: Vec<CallbackId>,
}

fn now() -> i64 {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    i64::try_from(elapsed.as_millis()).unwrap_or(i64::MAX)
}

/// The time, and version 4 ids.
pub(super) fn given() -> Given {
    Given { now: now(), ids: [Uuid::new_v4(), Uuid::new_v4()] }
}

impl Hub {
    pub(super) fn new(config: Config, recorder: Option<Recorder>, max_handlers: usize) -> Self {
        let core = Core {
            state: ReferenceState::new(config),
            lines: HashMap::new(),
            callbacks: HashMap::new(),
        };
        Self(Arc::new(Inner {
            core: Mutex::new(core),
            deadline_moved: Notify::new(),
            recorder,
            max_handlers,
        }))
    }

    pub(super) fn recorder(&self) -> Option<&Recorder> {
        self.0.recorder.as_ref()
    }

    /// An input that causes no events.
    pub(super) fn quietly<T>(&self, input: impl FnOnce(&mut ReferenceState) -> T) -> T {
        input(&mut lock(&self.0.core).state)
    }

    fn step(&self, input: impl FnOnce(&mut Core)) {
        let mut core = lock(&self.0.core);
        let deadline = core.state.next_deadline();
        input(&mut core);
        core.state.drain_pending_events();
        core.state.drain_seen_request_ids();
        if core
            .state
            .next_deadline()
            .is_some_and(|next| deadline.is_none_or(|before| next < before))
        {
            self.0.deadline_moved.notify_one();
        }
    }

    pub(super) fn open(&self, peer: Peer<Protocol>) {
        self.step(|core| {
            let id = ConnectionId(peer.id());
            core.state.open(id);
            core.lines.insert(id, Line { peer, suspended: HashMap::new(), caused: Vec::new() });
        });
    }

    pub(super) fn close(&self, id: ConnectionId) {
        self.step(|core| {
            core.lines.remove(&id);
            let effects = core.state.close(id, now());
            self.deliver(core, effects);
        });
    }

    pub(super) fn call(
        &self,
        from: ConnectionId,
        request: Request<Server>,
        responder: Responder<Protocol>,
    ) {
        self.step(|core| {
            let Some(line) = core.lines.get_mut(&from) else { return };
            // A call that is answered before its callback still takes up a task master's room.
            if line.caused.len() >= self.0.max_handlers {
                line.caused.retain(|callback| core.state.awaits(*callback));
            }
            if line.caused.len() >= self.0.max_handlers {
                return responder
                    .send(Err(RpcError::new(OVERLOADED, "Too many calls await a verdict")));
            }
            let outcome = core.state.call(from, request, given());
            let tick = core.state.tick();
            line.suspended.insert(tick, responder);
            line.caused.extend(outcome.effects.events.iter().filter_map(
                |event| match event.sent {
                    Sent::Callback(callback, _) => Some(callback),
                    _ => None,
                },
            ));
            if outcome.replies_first {
                core.reply(from, tick, &outcome.status);
            }
            self.deliver(core, outcome.effects);
            core.reply(from, tick, &outcome.status);
        });
    }

    pub(super) async fn keep_time(self) {
        loop {
            let mut deadline = None;
            self.step(|core| {
                let effects = core.state.advance(now());
                self.deliver(core, effects);
                core.callbacks.retain(|id, _| core.state.awaits(*id));
                deadline = core.state.next_deadline();
            });
            // The system's clock can be set, so it is looked at every second.
            let wait =
                deadline.map_or(1000, |deadline| deadline.saturating_sub(now()).clamp(0, 1000));
            let _either = tokio::time::timeout(
                Duration::from_millis(wait.unsigned_abs()),
                self.0.deadline_moved.notified(),
            )
            .await;
        }
    }

    fn deliver(&self, core: &mut Core, effects: Effects) {
        let mut unsent = Vec::new();
        for Event { to, sent, .. } in effects.events {
            let Some(Line { peer, .. }) = core.lines.get(&to) else { continue };
            match sent {
                Sent::Notification(notification) => {
                    if let Err(cause) = peer.notify_any(&notification) {
                        peer.close(&cause.to_string());
                    }
                }
                Sent::Reply { tick, status, .. } => core.reply(to, tick, &status),
                Sent::Callback(id, call) => {
                    let hub = self.clone();
                    match peer.call_then(&call, move |answer| {
                        hub.step(|core| hub.answered(core, to, id, answer));
                    }) {
                        Ok(pending) => drop(core.callbacks.insert(id, pending)),
                        Err(error) => unsent.push((to, id, error)),
                    }
                }
            }
        }
        for (to, id, error) in unsent {
            self.answered(core, to, id, Err(error));
        }
    }

    fn answered(
        &self,
        core: &mut Core,
        from: ConnectionId,
        id: CallbackId,
        answer: Result<RawJson, CallError>,
    ) {
        core.callbacks.remove(&id);
        // The model fails the callback itself when it hears of the close.
        if !matches!(answer, Err(CallError::Closed(_))) {
            let answer =
                answer.map_err(|error| RpcError::from(InternalError::new(error.to_string())));
            let effects = core.state.answer(from, id, answer.as_ref(), given());
            self.deliver(core, effects);
        }
    }
}

impl Core {
    /// Ends a call, unless it is suspended or has been ended.
    fn reply(&mut self, to: ConnectionId, tick: LogicalTick, status: &Status) {
        let Some(line) = self.lines.get_mut(&to).filter(|line| line.suspended.contains_key(&tick))
        else {
            return;
        };
        if let Some(outcome) = status.to_wire()
            && let Some(responder) = line.suspended.remove(&tick)
        {
            responder.send(outcome);
        }
    }
}
