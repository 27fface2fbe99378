//! What the engine asks of a transport.

use std::ops::Range;
use std::task::{Context, Poll};

use super::outgoing::Outgoing;
use crate::error::{CallError, Closed};

/// The engine hands a transport about so many bytes, or one larger frame, before it flushes. A call
/// can be given up until then.
pub(crate) const BATCH_BYTES: usize = 64 << 10;

/// Carries whole frames in both directions. It knows nothing of JSON-RPC.
///
/// One task polls all of its methods. It needs no limit on what it is sent, since the engine sends
/// nothing more until [`Self::poll_flush`] is ready.
pub trait Transport: Send + 'static {
    /// The next frame, or why no more will come. The engine stops asking while it has no room.
    fn poll_receive(&mut self, cx: &mut Context<'_>) -> Poll<Result<Received<'_>, Closed>>;

    /// Takes a frame, to be written by the next flush.
    fn send(&mut self, frame: Outgoing);

    /// Writes all that it has been sent.
    fn poll_flush(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Closed>>;

    /// Tells the peer why the connection ends, and waits until it is safe to drop the transport.
    fn poll_close(&mut self, cx: &mut Context<'_>, cause: &Closed) -> Poll<()>;

    /// Asks the peer for a sign of life with the next flush, and says whether it can. If it cannot,
    /// a silent peer is never taken for dead.
    fn ping(&mut self) -> bool {
        false
    }

    /// Whether anything has come since this was last asked, such as a pong or a part of a long frame.
    fn has_read_more(&mut self) -> bool {
        false
    }

    /// Whether a flush that is not ready has got any further since this was last asked.
    fn has_written_more(&mut self) -> bool {
        false
    }

    /// Whether the peer may still be reading once its input has ended, as it may over a pipe. A
    /// server then answers what it has read before it closes.
    fn writes_after_input_ends(&self) -> bool {
        false
    }

    /// A transport that makes an exchange for each frame gives each that has ended, with the numbers
    /// of its calls, and the error of those that it has brought no reply for.
    #[doc(hidden)]
    fn next_ended_exchange(&mut self) -> Option<(Range<u64>, CallError)> {
        None
    }

    /// Nobody waits for the reply to the call with this number any more.
    #[doc(hidden)]
    fn give_up(&mut self, _call: u64) {}
}

/// One frame, lent until the transport is next used.
#[derive(Debug, Clone, Copy)]
pub enum Received<'a> {
    /// A frame that is known to be UTF-8.
    Text(&'a str),
    /// Any other. If it is not UTF-8, the peer gets a parse error.
    Bytes(&'a [u8]),
}

impl<'a> Received<'a> {
    /// Its bytes.
    pub const fn as_bytes(self) -> &'a [u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}
