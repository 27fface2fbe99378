//! The stream of a client's notifications.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use moltzap_protocol::rpc::{Contract, MalformedFrame, RpcError};

use super::owner::Owner;
use crate::lock::lock;

/// What stands in the stream where notifications may be missing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Interruption {
    /// The connection was lost and has been made again. Nothing was kept for the time between.
    #[error("the client has reconnected, and may have missed notifications")]
    Reconnected,
    /// The stream was not read, and so many items did not fit its queue.
    #[error("{0} notifications were dropped, because they were not read in time")]
    Overflow(u64),
    /// The server sent a frame that does not decode. The connection goes on.
    #[error("the server sent a malformed frame: {0}")]
    Malformed(MalformedFrame),
    /// The server sent an error whose id is `null`, while several of our frames could have been meant.
    /// If that frame was a call, the call will time out.
    #[error("the server has refused a frame, and has not said which: {0}")]
    Refused(RpcError),
    /// Over HTTP, the server has not taken a notification of ours, or our reply to a call of its own.
    #[error("a notification or a reply was not delivered: {0}")]
    Undelivered(String),
}

/// An empty inbox keeps room for so many items.
const KEPT_CAPACITY: usize = 16;

type Item<P> = Result<<P as Contract>::ServerNotification, Interruption>;

pub(super) struct Inbox<P: Contract>(Mutex<Queue<P>>);

struct Queue<P: Contract> {
    /// Each with the room that it takes.
    items: VecDeque<(Item<P>, usize)>,
    room: usize,
    reader: Option<Waker>,
    /// The number of the connection that the last item came from.
    connection: u64,
    has_ended: bool,
}

impl<P: Contract> Queue<P> {
    /// Marks the gap before a connection's first item, however full the queue is.
    fn reach(&mut self, connection: u64) {
        if connection <= self.connection || self.has_ended {
            return;
        }
        self.connection = connection;
        let mut gaps = self.items.iter().rev().take_while(|(_, bytes)| *bytes == 0);
        if !gaps.any(|(item, _)| *item == Err(Interruption::Reconnected)) {
            self.items.push_back((Err(Interruption::Reconnected), 0));
        }
        self.reader.take().into_iter().for_each(Waker::wake);
    }
}

impl<P: Contract> Inbox<P> {
    pub(super) fn new(room: usize) -> Self {
        Self(Mutex::new(Queue {
            items: VecDeque::new(),
            room,
            reader: None,
            connection: 1,
            has_ended: false,
        }))
    }

    /// Marks the gap before a connection that has brought nothing yet.
    pub(super) fn reach(&self, connection: u64) {
        lock(&self.0).reach(connection);
    }

    pub(super) fn push(&self, connection: u64, item: Item<P>, bytes: usize) {
        let (mut queue, bytes) = (lock(&self.0), bytes + size_of::<Item<P>>());
        queue.reach(connection);
        let Queue { items, room, has_ended, .. } = &mut *queue;
        match (room.checked_sub(bytes), items.back_mut()) {
            _ if *has_ended => {}
            (Some(left), _) => {
                *room = left;
                items.push_back((item, bytes));
            }
            (None, Some((Err(Interruption::Overflow(dropped)), _))) => *dropped += 1,
            (None, _) => items.push_back((Err(Interruption::Overflow(1)), 0)),
        }
        queue.reader.take().into_iter().for_each(Waker::wake);
    }

    pub(super) fn end(&self) {
        let mut queue = lock(&self.0);
        queue.has_ended = true;
        queue.reader.take().into_iter().for_each(Waker::wake);
    }
}

/// The server's notifications, in wire order. It is a `Stream`, and ends with the client.
///
/// Drop it if they are of no interest, and none are kept.
pub struct Notifications<P: Contract> {
    inbox: Arc<Inbox<P>>,
    _owner: Arc<Owner>,
}

impl<P: Contract> Notifications<P> {
    pub(super) const fn new(inbox: Arc<Inbox<P>>, owner: Arc<Owner>) -> Self {
        Self { inbox, _owner: owner }
    }

    /// The next notification, or a sign that some may be missing here.
    pub async fn recv(&mut self) -> Option<Result<P::ServerNotification, Interruption>> {
        futures_util::StreamExt::next(self).await
    }
}

impl<P: Contract> futures_util::Stream for Notifications<P> {
    type Item = Result<P::ServerNotification, Interruption>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let mut queue = lock(&self.inbox.0);
        match queue.items.pop_front() {
            Some((item, bytes)) => {
                queue.room += bytes;
                if queue.items.is_empty() {
                    queue.items.shrink_to(KEPT_CAPACITY);
                }
                Poll::Ready(Some(item))
            }
            None if queue.has_ended => Poll::Ready(None),
            None => {
                queue.reader = Some(cx.waker().clone());
                Poll::Pending
            }
        }
    }
}

impl<P: Contract> Drop for Notifications<P> {
    fn drop(&mut self) {
        self.inbox.end();
        lock(&self.inbox.0).items = VecDeque::new();
    }
}

impl<P: Contract> std::fmt::Debug for Notifications<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Notifications").finish_non_exhaustive()
    }
}
