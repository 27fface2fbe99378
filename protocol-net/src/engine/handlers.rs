//! The handlers that are running. They run in the driver's task, which spares a wake-up for each call.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::task::{Context, Poll};

use futures_util::future::{AbortHandle, BoxFuture, abortable};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use moltzap_protocol::rpc::RequestId;
use tracing::{Instrument, Span};

use super::endpoint::Handler;
use super::link::Link;
use super::responder::Place;
use crate::cancel::Cancel;

/// What a handler was started for.
pub(super) enum Purpose {
    Call(RequestId),
    /// The place, if it has one, is held until the handler has ended.
    Notification(Option<Place>),
}

/// A call whose handler has ended. A peer may use an id twice, so it has a number too.
struct Ended {
    id: RequestId,
    number: u64,
}

pub(super) struct Handlers {
    link: Link,
    running: FuturesUnordered<BoxFuture<'static, Option<Ended>>>,
    stoppers: HashMap<RequestId, (u64, AbortHandle)>,
    started: u64,
}

impl Handlers {
    pub(super) fn new(link: Link) -> Self {
        Self { link, running: FuturesUnordered::new(), stoppers: HashMap::new(), started: 0 }
    }

    pub(super) fn start(
        &mut self,
        handler: Handler,
        span: Span,
        purpose: Purpose,
        cx: &mut Context<'_>,
    ) {
        let (id, place) = match purpose {
            Purpose::Call(id) => (Some(id), None),
            Purpose::Notification(place) => (None, place),
        };
        let ended = move |outcome: std::thread::Result<()>| {
            drop(place);
            if outcome.is_err() {
                tracing::error!("a handler panicked");
            }
        };
        // Polling it now starts handlers in wire order, and most end at once.
        let mut handler = AssertUnwindSafe(handler).catch_unwind().map(ended).instrument(span);
        if handler.poll_unpin(cx).is_ready() {
            return;
        }
        let Some(id) = id else { return self.running.push(handler.map(|()| None).boxed()) };
        self.started += 1;
        let (number, (handler, stopper)) = (self.started, abortable(handler));
        self.stoppers.insert(id.clone(), (number, stopper));
        self.running.push(handler.map(move |_| Some(Ended { id, number })).boxed());
    }

    /// It is ready when none is left.
    pub(super) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        while let Some(ended) = std::task::ready!(self.running.poll_next_unpin(cx)) {
            let Some(Ended { id, number }) = ended else { continue };
            match self.stoppers.get(&id) {
                Some((latest, _)) if *latest == number => drop(self.stoppers.remove(&id)),
                Some(_) => {}
                None => drop(self.link.change(|state| state.stopping.remove(&id))),
            }
        }
        Poll::Ready(())
    }

    /// Stops the handler that `cancel` names, and gives `cancel` back if none is running.
    pub(super) fn stop(&mut self, cancel: Cancel) -> Result<(), Cancel> {
        let Some((_, stopper)) = self.stoppers.remove(&cancel.id) else { return Err(cancel) };
        self.link.change(|state| state.stopping.insert(cancel.id, cancel.reply));
        stopper.abort();
        Ok(())
    }

    /// Stops the handler of every call. Those of notifications go on.
    pub(super) fn stop_all_calls(&mut self) {
        self.stoppers.drain().for_each(|(_, (_, stopper))| stopper.abort());
    }
}
