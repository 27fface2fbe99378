//! The bytes that have passed, and wait to be written down.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use moltzap_protocol::rpc::Side;

/// Once so many bytes wait, the traffic waits too.
const MOST_WAITING_BYTES: usize = 64 << 20;

pub(super) struct Chunk {
    pub(super) sender: Side,
    pub(super) bytes: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    chunks: Vec<Chunk>,
    /// This includes those that are being written.
    bytes: usize,
    taken_bytes: usize,
    is_closed: bool,
}

impl Queue {
    fn when(&self, is_ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        self.changed
            .wait_while(state, |it| !it.is_closed && !is_ready(it))
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn push(&self, chunk: Chunk) {
        let mut state = self.when(|it| it.bytes < MOST_WAITING_BYTES);
        if !state.is_closed {
            state.bytes += chunk.bytes.len() + size_of::<Chunk>();
            state.chunks.push(chunk);
            self.changed.notify_all();
        }
    }

    /// All that waits. The chunks that it gave before count as written. It is empty only at the end.
    pub(super) fn take(&self) -> Vec<Chunk> {
        let mut state = self.when(|_| true);
        state.bytes -= state.taken_bytes;
        drop(state);
        self.changed.notify_all();

        let mut state = self.when(|it| !it.chunks.is_empty());
        state.taken_bytes = state.bytes;
        std::mem::take(&mut state.chunks)
    }

    pub(super) fn close(&self) {
        self.when(|_| true).is_closed = true;
        self.changed.notify_all();
    }
}
