//! From messages to bytes, with no I/O.

use std::collections::VecDeque;

use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{Control, Data, OpCode};

use super::frame::{IDLE_BUFFER, apply_mask};
use crate::transport::outgoing::Outgoing;
use crate::transport::traits::BATCH_BYTES;

pub(super) struct Writing {
    buffer: Vec<u8>,
    /// The bytes before this have been written.
    written: usize,
    /// A long message goes through the buffer piece by piece, so that it is never copied whole.
    current: Option<Partial>,
    messages: VecDeque<Outgoing>,
    /// Only the latest ping needs an answer, so a flood of pings queues nothing.
    pub(super) owed_pong: Option<Vec<u8>>,
    pub(super) owes_ping: bool,
    /// The payload of a close frame, which goes last.
    pub(super) owed_close: Option<Vec<u8>>,
    is_masked: bool,
}

struct Partial {
    text: Outgoing,
    copied: usize,
    mask: Option<[u8; 4]>,
}

impl Writing {
    /// A client's frames are masked.
    pub(super) const fn new(is_masked: bool) -> Self {
        Self {
            buffer: Vec::new(),
            written: 0,
            current: None,
            messages: VecDeque::new(),
            owed_pong: None,
            owes_ping: false,
            owed_close: None,
            is_masked,
        }
    }

    pub(super) fn push(&mut self, text: Outgoing) {
        self.messages.push_back(text);
    }

    /// Adds a binary message, which must come after a flush.
    pub(super) fn push_binary(&mut self, bytes: &[u8]) {
        self.append_frame(OpCode::Data(Data::Binary), bytes);
    }

    /// Drops the messages that have not been begun.
    pub(super) fn forget_messages(&mut self) {
        self.messages = VecDeque::new();
    }

    /// The bytes to write next. There are none when all has been written.
    pub(super) fn pending(&mut self) -> &[u8] {
        if self.written == self.buffer.len() {
            self.buffer.clear();
            self.written = 0;
            self.refill();
        }
        if self.buffer.is_empty() && self.buffer.capacity() > IDLE_BUFFER {
            (self.buffer, self.messages) = (Vec::new(), VecDeque::new());
        }
        &self.buffer[self.written..]
    }

    pub(super) const fn advance(&mut self, bytes: usize) {
        self.written += bytes;
    }

    fn refill(&mut self) {
        let waiting: usize = self.messages.iter().map(Outgoing::cost).sum();
        self.buffer.reserve(waiting.min(BATCH_BYTES));
        while self.buffer.len() < BATCH_BYTES {
            if let Some(mut partial) = self.current.take() {
                let rest = &partial.text.as_bytes()[partial.copied..];
                let piece = &rest[..rest.len().min(BATCH_BYTES)];
                self.append_payload(piece, partial.mask, partial.copied);
                partial.copied += piece.len();
                self.current = Some(partial).filter(|partial| partial.copied < partial.text.len());
            } else if let Some(payload) = self.owed_pong.take() {
                self.append_frame(OpCode::Control(Control::Pong), &payload);
            } else if std::mem::take(&mut self.owes_ping) {
                self.append_frame(OpCode::Control(Control::Ping), &[]);
            } else if let Some(text) = self.messages.pop_front() {
                let mask = self.append_header(OpCode::Data(Data::Text), text.len());
                self.current = Some(Partial { text, copied: 0, mask });
            } else if let Some(payload) = self.owed_close.take() {
                self.append_frame(OpCode::Control(Control::Close), &payload);
            } else {
                break;
            }
        }
    }

    fn append_frame(&mut self, opcode: OpCode, payload: &[u8]) {
        let mask = self.append_header(opcode, payload.len());
        self.append_payload(payload, mask, 0);
    }

    fn append_header(&mut self, opcode: OpCode, length: usize) -> Option<[u8; 4]> {
        let mask = self.is_masked.then(rand::random);
        let header = FrameHeader { opcode, mask, ..FrameHeader::default() };
        header.format(length as u64, &mut self.buffer).expect("a `Vec` takes any write");
        mask
    }

    fn append_payload(&mut self, piece: &[u8], mask: Option<[u8; 4]>, offset: usize) {
        let start = self.buffer.len();
        self.buffer.extend_from_slice(piece);
        if let Some(mask) = mask {
            apply_mask(&mut self.buffer[start..], mask, offset);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_message_is_never_copied_whole_and_leaves_no_buffer() {
        let (mut writing, mut written) = (Writing::new(true), 0);
        writing.push("a".repeat(1 << 20).into());
        while let length @ 1.. = writing.pending().len() {
            assert!(writing.buffer.capacity() <= 4 * BATCH_BYTES);
            writing.advance(length);
            written += length;
        }
        assert_eq!((written, writing.buffer.capacity()), ((1 << 20) + 14, 0));
    }
}
