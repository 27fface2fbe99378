//! The POSTs of one client, as a transport.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::FutureExt;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::task::{AbortHandle, JoinSet};

use super::pool::MOST_CALLS_IN_FLIGHT;
use super::post::{News, Poster};
use crate::error::{CallError, Closed};
use crate::settings::Settings;
use crate::transport::outgoing::{Outgoing, Role};
use crate::transport::traits::{Received, Transport};
use crate::transport::web::Web;

/// How many frames wait for the engine, before the responses are no longer read.
const FRAMES_IN_FLIGHT: usize = 16;

pub(in crate::transport) struct Posts {
    poster: Arc<Poster>,
    news: mpsc::Receiver<News>,
    unsent: VecDeque<Outgoing>,
    /// Nothing overtakes a notification, so the next frame waits here until the server has taken that.
    untaken: Option<oneshot::Receiver<()>>,
    sockets: Arc<Semaphore>,
    tasks: JoinSet<()>,
    /// The POST of each call that is not in a batch. To abort it tells the server of a call that is given up.
    of_call: HashMap<u64, AbortHandle>,
    ended: VecDeque<(Range<u64>, CallError)>,
    /// The frame that has been lent to the engine.
    received: Bytes,
}

impl Posts {
    pub(in crate::transport) fn new(web: Web, settings: &Settings) -> Self {
        let (sender, news) = mpsc::channel(FRAMES_IN_FLIGHT);
        Self {
            poster: Poster::new(web, settings, sender).into(),
            news,
            unsent: VecDeque::new(),
            untaken: None,
            sockets: Semaphore::new(MOST_CALLS_IN_FLIGHT).into(),
            tasks: JoinSet::new(),
            of_call: HashMap::new(),
            ended: VecDeque::new(),
            received: Bytes::new(),
        }
    }

    fn start(&mut self, frame: Outgoing) {
        while self.tasks.try_join_next().is_some() {}
        let poster = Arc::clone(&self.poster);
        let Role::Calls(calls) = frame.role.clone() else {
            let (taken, untaken) = oneshot::channel();
            self.untaken = Some(untaken);
            self.tasks.spawn(async move { poster.post(frame, Some(taken)).await });
            return;
        };
        let sockets = Arc::clone(&self.sockets);
        let task = self.tasks.spawn(async move {
            let _socket = sockets.acquire().await;
            poster.post(frame, None).await;
        });
        self.of_call.extend((calls.end - calls.start == 1).then_some((calls.start, task)));
    }
}

impl Transport for Posts {
    fn poll_receive(&mut self, cx: &mut Context<'_>) -> Poll<Result<Received<'_>, Closed>> {
        self.received = Bytes::new();
        loop {
            match ready!(self.news.poll_recv(cx)).ok_or_else(Closed::stopped)? {
                News::Frame(frame) => {
                    self.received = frame;
                    return Poll::Ready(Ok(Received::Bytes(&self.received)));
                }
                News::Ended(calls, error) => {
                    self.of_call.remove(&calls.start);
                    self.ended.push_back((calls, error));
                }
            }
        }
    }

    fn send(&mut self, frame: Outgoing) {
        self.unsent.push_back(frame);
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Closed>> {
        loop {
            if let Some(untaken) = &mut self.untaken {
                let _dropped = ready!(untaken.poll_unpin(cx));
                self.untaken = None;
            }
            let Some(frame) = self.unsent.pop_front() else { return Poll::Ready(Ok(())) };
            self.start(frame);
        }
    }

    fn poll_close(&mut self, cx: &mut Context<'_>, _: &Closed) -> Poll<()> {
        self.poll_flush(cx).map(drop)
    }

    fn next_ended_exchange(&mut self) -> Option<(Range<u64>, CallError)> {
        self.ended.pop_front()
    }

    fn give_up(&mut self, call: u64) {
        self.unsent.retain(|frame| frame.role != Role::Calls(call..call + 1));
        self.of_call.remove(&call).inspect(AbortHandle::abort);
    }
}
