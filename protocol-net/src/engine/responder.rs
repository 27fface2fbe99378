//! The duty to answer one of the peer's calls.

use std::marker::PhantomData;
use std::sync::Arc;

use moltzap_protocol::rpc::{Extends, InternalError, RequestId, Response, RpcError};
use moltzap_protocol::wire::RawJson;

use super::batch::Batch;
use super::link::Link;
use super::outbox::Kind;
use super::state::Load;
use crate::transport::Outgoing;

/// One of the places that a connection has for running handlers. Dropping it frees the place.
pub(super) struct Place {
    link: Link,
    load: Load,
    /// Queued as the place is freed, so that a shutdown that waits for the place finds it there.
    reply: Option<Outgoing>,
}

impl Place {
    /// The state has counted `load` among the running handlers.
    pub(super) const fn new(link: Link, load: Load) -> Self {
        Self { link, load, reply: None }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let scope = self.link.scope();
        self.link.change(|state| {
            if let Some(reply) = self.reply.take() {
                state.reply(scope, Kind::Reply, reply);
            }
            state.end_handler(scope, self.load);
        });
    }
}

/// The duty to answer one call. If it is dropped, as by a panic, the caller gets an internal error.
pub struct Responder<P> {
    duty: Duty,
    protocol: PhantomData<fn() -> P>,
}

struct Duty {
    /// It is dropped before the place, so that a shutdown that waits for the place finds its array.
    batch: Option<Arc<Batch>>,
    place: Place,
    /// It is taken when the call is answered.
    id: Option<RequestId>,
}

impl<P> Responder<P> {
    pub(super) const fn new(place: Place, id: RequestId, batch: Option<Arc<Batch>>) -> Self {
        Self { duty: Duty { batch, place, id: Some(id) }, protocol: PhantomData }
    }

    /// Queues the reply, behind all that has been queued before it.
    pub fn send(mut self, outcome: Result<RawJson, RpcError>) {
        self.duty.answer(outcome);
    }

    /// The same duty, for code that knows only a protocol that `P` extends.
    pub fn into_base<Base>(self) -> Responder<Base>
    where
        P: Extends<Base>,
    {
        Responder { duty: self.duty, protocol: PhantomData }
    }
}

impl Duty {
    fn answer(&mut self, outcome: Result<RawJson, RpcError>) {
        let response = Response { id: self.id.take(), outcome };
        match &self.batch {
            Some(batch) => batch.add(Kind::Reply, response),
            None => self.place.reply = self.place.link.encode_response(response),
        }
    }
}

impl Drop for Duty {
    fn drop(&mut self) {
        if self.id.is_some() {
            self.answer(Err(InternalError::default().into()));
        }
    }
}

impl<P> std::fmt::Debug for Responder<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Responder").field(&self.duty.id).finish()
    }
}
