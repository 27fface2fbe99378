//! A transport whose every delay is decided by a seeded script.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use fastrand::Rng;
use tokio::time::{Sleep, sleep};

use crate::error::Closed;
use crate::lock::lock;
use crate::transport::{Outgoing, Received, Transport};

/// One direction of a connection, which holds a few frames.
#[derive(Default)]
struct Pipe {
    frames: VecDeque<Outgoing>,
    end: Option<Closed>,
    reader: Option<Waker>,
    writer: Option<Waker>,
}

const PIPE_FRAMES: usize = 3;

pub(super) struct Scripted {
    input: Arc<Mutex<Pipe>>,
    output: Arc<Mutex<Pipe>>,
    unflushed: VecDeque<Outgoing>,
    received: Outgoing,
    random: Rng,
    /// What reading waits for, and what writing does.
    delays: [Option<Pin<Box<Sleep>>>; 2],
    /// After it has read so many frames, the connection is lost.
    pub(super) lifetime: usize,
    /// Runs whenever the engine uses the transport.
    pub(super) probe: Box<dyn Fn() + Send>,
}

pub(super) fn pair(random: &mut Rng) -> [Scripted; 2] {
    let pipes: [Arc<Mutex<Pipe>>; 2] = Default::default();
    [0, 1].map(|side| Scripted {
        input: Arc::clone(&pipes[side]),
        output: Arc::clone(&pipes[1 - side]),
        unflushed: VecDeque::new(),
        received: Outgoing::default(),
        random: random.fork(),
        delays: [None, None],
        lifetime: usize::MAX,
        probe: Box::new(|| ()),
    })
}

impl Scripted {
    /// Now and then it makes one direction wait a few milliseconds, or just for another turn.
    fn poll_delay(&mut self, direction: usize, cx: &mut Context<'_>) -> Poll<()> {
        (self.probe)();
        match self.random.u8(..16) {
            _ if self.delays[direction].is_some() => {}
            0 => {
                self.delays[direction] =
                    Some(Box::pin(sleep(Duration::from_millis(self.random.u64(1..4)))));
            }
            1 => {
                cx.waker().wake_by_ref();
                return Poll::Pending;
            }
            _ => return Poll::Ready(()),
        }
        ready!(self.delays[direction].as_mut().unwrap().as_mut().poll(cx));
        self.delays[direction] = None;
        Poll::Ready(())
    }

    fn end(&self, cause: &Closed) {
        for pipe in [&self.input, &self.output] {
            let mut pipe = lock(pipe);
            pipe.end.get_or_insert_with(|| cause.clone());
            [pipe.reader.take(), pipe.writer.take()].into_iter().flatten().for_each(Waker::wake);
        }
    }
}

impl Transport for Scripted {
    fn poll_receive(&mut self, cx: &mut Context<'_>) -> Poll<Result<Received<'_>, Closed>> {
        if self.lifetime == 0 {
            return Poll::Ready(Err(Closed::new(Closed::LOST, "the script has cut it")));
        }
        if !lock(&self.input).frames.is_empty() {
            ready!(self.poll_delay(0, cx));
        }
        let mut input = lock(&self.input);
        let Some(frame) = input.frames.pop_front() else {
            input.reader = Some(cx.waker().clone());
            return input.end.clone().map_or(Poll::Pending, |cause| Poll::Ready(Err(cause)));
        };
        input.writer.take().into_iter().for_each(Waker::wake);
        (self.received, self.lifetime) = (frame, self.lifetime - 1);
        Poll::Ready(Ok(Received::Text(&self.received)))
    }

    fn send(&mut self, frame: Outgoing) {
        self.unflushed.push_back(frame);
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Closed>> {
        while !self.unflushed.is_empty() {
            ready!(self.poll_delay(1, cx));
            let mut output = lock(&self.output);
            if output.end.is_some() {
                // As with a socket, the end is learnt by reading what is left.
                self.unflushed.clear();
            } else if output.frames.len() == PIPE_FRAMES {
                output.writer = Some(cx.waker().clone());
                return Poll::Pending;
            }
            output.frames.extend(self.unflushed.pop_front());
            output.reader.take().into_iter().for_each(Waker::wake);
        }
        Poll::Ready(Ok(()))
    }

    fn poll_close(&mut self, _: &mut Context<'_>, cause: &Closed) -> Poll<()> {
        self.end(cause);
        Poll::Ready(())
    }
}

impl Drop for Scripted {
    fn drop(&mut self) {
        self.end(&Closed::new(Closed::LOST, "the other end has gone"));
    }
}
