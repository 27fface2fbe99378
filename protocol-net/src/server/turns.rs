//! Keeps the wire's order among calls whose authorizations take different times.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use crate::lock::lock;

#[derive(Default)]
pub(super) struct Turns {
    given: u64,
    queue: Arc<Mutex<Queue>>,
}

#[derive(Default)]
struct Queue {
    /// The number of the earliest turn that has not ended.
    current: u64,
    /// Nearly every authorization ends at once, so this is nearly always empty.
    later: BTreeMap<u64, Later>,
}

enum Later {
    Waiting(Waker),
    Ended,
}

/// A place in the order. Dropping it lets the next one go ahead.
pub(super) struct Turn {
    number: u64,
    queue: Arc<Mutex<Queue>>,
}

impl Turns {
    pub(super) fn next(&mut self) -> Turn {
        self.given += 1;
        Turn { number: self.given - 1, queue: Arc::clone(&self.queue) }
    }
}

impl Turn {
    /// Waits for all earlier turns, and ends this one. The next runs in the same task, and so not
    /// before the caller has yielded.
    pub(super) async fn take(self) {
        std::future::poll_fn(|cx| {
            let mut queue = lock(&self.queue);
            if queue.current == self.number {
                return Poll::Ready(());
            }
            queue.later.insert(self.number, Later::Waiting(cx.waker().clone()));
            Poll::Pending
        })
        .await;
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut queue = lock(&self.queue);
        if queue.current != self.number {
            queue.later.insert(self.number, Later::Ended);
            return;
        }
        loop {
            queue.current += 1;
            let current = queue.current;
            match queue.later.remove(&current) {
                Some(Later::Ended) => {}
                Some(Later::Waiting(waker)) => return waker.wake(),
                None => return,
            }
        }
    }
}
