//! The duty to answer one of the peer's calls.

use std::marker::PhantomData;
use std::sync::Arc;

use moltzap_protocol::rpc::{Extends, InternalError, Listening, RequestId, Response, RpcError};
use moltzap_protocol::wire::RawJson;
use tokio::sync::oneshot;

use super::batch::{Batch, begin};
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
    way: Way,
    protocol: PhantomData<fn() -> P>,
}

enum Way {
    ToPeer(Duty),
    /// Middleware sees the outcome first, and holds the duty.
    ToMiddleware(oneshot::Sender<Result<RawJson, RpcError>>),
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
        Self { way: Way::ToPeer(Duty { batch, place, id: Some(id) }), protocol: PhantomData }
    }

    /// A responder that only hands its outcome to `middleware`.
    pub(crate) const fn to_middleware(
        middleware: oneshot::Sender<Result<RawJson, RpcError>>,
    ) -> Self {
        Self { way: Way::ToMiddleware(middleware), protocol: PhantomData }
    }

    /// Queues the reply, behind all that has been queued before it.
    pub fn send(self, outcome: Result<RawJson, RpcError>) {
        match self.way {
            Way::ToPeer(mut duty) => duty.answer(outcome),
            Way::ToMiddleware(middleware) => drop(middleware.send(outcome)),
        }
    }

    /// As [`Self::send`]. If the outcome is a result, `sequels` begin once it has been queued.
    pub(crate) fn send_and_begin(
        self,
        outcome: Result<RawJson, RpcError>,
        mut sequels: Vec<Listening<'static>>,
    ) {
        sequels.retain(|_| outcome.is_ok());
        if let Way::ToPeer(Duty { batch: Some(batch), .. }) = &self.way {
            batch.add_sequels(std::mem::take(&mut sequels));
        }
        self.send(outcome);
        begin(sequels);
    }

    /// The same duty, for code that knows only a protocol that `P` extends.
    pub fn into_base<Base>(self) -> Responder<Base>
    where
        P: Extends<Base>,
    {
        Responder { way: self.way, protocol: PhantomData }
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
        let Some(id) = &self.id else { return };
        let cancelled = self.place.link.change(|state| state.stopping.remove(id));
        if let Some(error) = cancelled.unwrap_or_else(|| Some(InternalError::default().into())) {
            self.answer(Err(error));
        }
    }
}

impl<P> std::fmt::Debug for Responder<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Responder").finish_non_exhaustive()
    }
}
