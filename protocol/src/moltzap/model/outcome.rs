//! What the model tells the world outside.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use super::{ConnectionId, Correction, LogicalTick};
use crate::catalog::{AnyError, Notification, TaskCallback};
use crate::layers::identity::AgentId;
use crate::rpc::{Call, Errors, Reply, RequestId, RpcError};
use crate::wire::{RawJson, Wire};

/// What came of a call.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// Its result or its error.
    pub status: Status,
    /// All else that it caused.
    pub effects: Effects,
    /// Whether the reply is written before the events. Otherwise it follows them.
    pub replies_first: bool,
}

/// Where a call stands.
#[derive(Debug, Clone, PartialEq)]
pub enum Status {
    /// It has succeeded.
    Ok(Answer),
    /// It has failed.
    Err(AnyError),
    /// It waits for a task master. A later input ends it, with a [`Sent::Reply`].
    Suspended,
}

/// What an input caused.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Effects {
    /// The frames that the server sends, in order.
    pub events: Vec<Event>,
    /// The rules of ours that decided it, where upstream may have done otherwise.
    pub corrections: Vec<Correction>,
}

/// One frame to one connection.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The connection that gets it.
    pub to: ConnectionId,
    /// That connection's agent.
    pub agent: AgentId,
    /// The frame.
    pub sent: Sent,
}

/// What the server sends of its own accord.
#[derive(Debug, Clone, PartialEq)]
pub enum Sent {
    /// A notification.
    Notification(Arc<Notification>),
    /// A callback, for [`ReferenceState::answer`](super::ReferenceState::answer).
    Callback(CallbackId, Box<TaskCallback>),
    /// The end of a call that was suspended.
    Reply {
        /// The request's id.
        id: RequestId,
        /// The state's tick just after the call, which tells calls with one id apart.
        tick: LogicalTick,
        /// How it ended.
        status: Status,
    },
}

/// Names a callback that the server has made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallbackId(pub(super) u64);

/// The result of some method, with its type.
#[derive(Debug, Clone)]
pub struct Answer(Arc<dyn AnyResult>);

trait AnyResult: Any + Debug + Send + Sync {
    fn to_raw(&self) -> RawJson;
}

impl<T: Wire> AnyResult for T {
    fn to_raw(&self) -> RawJson {
        RawJson::of(self)
    }
}

impl Answer {
    /// The result, if it has the type of `M`'s.
    pub fn of<M: Call>(&self) -> Option<&M::Result> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// The result as JSON.
    pub fn to_raw(&self) -> RawJson {
        self.0.to_raw()
    }
}

impl PartialEq for Answer {
    fn eq(&self, other: &Self) -> bool {
        self.to_raw() == other.to_raw()
    }
}

impl Status {
    pub(super) fn new<T: Wire>(reply: Result<T, impl Into<RpcError>>) -> Self {
        reply.map_or_else(Self::failed, |result| Self::Ok(Answer(Arc::new(result))))
    }

    pub(super) fn failed(error: impl Into<RpcError>) -> Self {
        Self::Err(AnyError::from_wire(error.into()))
    }

    /// The reply as that of `M`. It is `None` while the call is suspended, or if the result is
    /// another method's.
    pub fn of<M: Call>(&self) -> Option<Reply<M>> {
        match self {
            Self::Ok(answer) => answer.of::<M>().cloned().map(Ok),
            Self::Err(error) => Some(Err(Errors::from_wire(error.as_wire().clone()))),
            Self::Suspended => None,
        }
    }

    /// The reply as it travels, unless the call is suspended.
    pub fn to_wire(&self) -> Option<Result<RawJson, RpcError>> {
        match self {
            Self::Ok(answer) => Some(Ok(answer.to_raw())),
            Self::Err(error) => Some(Err(error.as_wire().clone())),
            Self::Suspended => None,
        }
    }
}
