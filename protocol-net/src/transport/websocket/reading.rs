//! From bytes to messages, with no I/O.

use std::io::Cursor;
use std::ops::Range;

use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{Control, Data, OpCode};

use super::frame::{IDLE_BUFFER, LARGEST_CONTROL_FRAME, apply_mask, read_close, violation};
use crate::error::Closed;
use crate::transport::traits::Received;

/// While short frames keep coming, reads grow to this size.
const BUSY_BUFFER: usize = 64 << 10;

pub(super) enum Event {
    /// [`Reading::message`] has it.
    Message,
    Ping(Vec<u8>),
    Pong,
    Close(Closed),
}

pub(super) struct Reading {
    buffer: Vec<u8>,
    /// The bytes before this have been dealt with.
    consumed: usize,
    /// How many bytes the frame at `consumed` has, once its header has come.
    frame_length: usize,
    /// The parts so far of a message that comes in several frames.
    fragments: Vec<u8>,
    /// Whether the message that has begun, or has just ended, is text.
    is_text: bool,
    place: Place,
    is_masked: bool,
    max_bytes: usize,
}

/// Where the current message is.
enum Place {
    Nowhere,
    Buffer(Range<usize>),
    Fragments { is_complete: bool },
}

impl Reading {
    /// `early` is what came along with the handshake. A client's frames are masked.
    pub(super) fn new(early: &[u8], is_masked: bool, max_bytes: usize) -> Self {
        Self {
            buffer: early.to_vec(),
            consumed: 0,
            frame_length: 0,
            fragments: Vec::new(),
            is_text: true,
            place: Place::Nowhere,
            is_masked,
            max_bytes,
        }
    }

    /// The next event, unless more bytes are needed for it.
    pub(super) fn next(&mut self) -> Result<Option<Event>, Closed> {
        if !matches!(self.place, Place::Fragments { is_complete: false }) {
            (self.place, self.fragments) = (Place::Nowhere, Vec::new());
        }
        while let Some((header, payload)) = self.next_frame()? {
            let is_first = matches!(self.place, Place::Nowhere);
            match header.opcode {
                OpCode::Control(Control::Ping) => {
                    return Ok(Some(Event::Ping(self.buffer[payload].to_vec())));
                }
                OpCode::Control(Control::Pong) => return Ok(Some(Event::Pong)),
                OpCode::Control(Control::Close) => {
                    return Ok(Some(Event::Close(read_close(&self.buffer[payload]))));
                }
                OpCode::Data(kind @ (Data::Text | Data::Binary)) if is_first => {
                    self.is_text = kind == Data::Text;
                }
                OpCode::Data(Data::Continue) if !is_first => {}
                _ => return Err(violation("a frame is out of place")),
            }
            if is_first && header.is_final {
                self.place = Place::Buffer(payload);
            } else {
                self.fragments.extend_from_slice(&self.buffer[payload]);
                self.place = Place::Fragments { is_complete: header.is_final };
            }
            if header.is_final {
                return Ok(Some(Event::Message));
            }
        }
        Ok(None)
    }

    /// The next whole frame, with its payload unmasked.
    fn next_frame(&mut self) -> Result<Option<(FrameHeader, Range<usize>)>, Closed> {
        let mut cursor = Cursor::new(&self.buffer[self.consumed..]);
        let parsed =
            FrameHeader::parse(&mut cursor).map_err(|error| violation(&error.to_string()))?;
        let Some((header, length)) = parsed else { return Ok(None) };
        let length = self.check(&header, length)?;
        self.frame_length = length.saturating_add(cursor.position() as usize);
        if self.frame_length > self.buffer.len() - self.consumed {
            return Ok(None);
        }
        self.consumed += std::mem::take(&mut self.frame_length);
        let payload = self.consumed - length..self.consumed;
        if let Some(mask) = header.mask {
            apply_mask(&mut self.buffer[payload.clone()], mask, 0);
        }
        Ok(Some((header, payload)))
    }

    fn check(&self, header: &FrameHeader, length: u64) -> Result<usize, Closed> {
        let length = usize::try_from(length).unwrap_or(usize::MAX);
        let is_control = matches!(header.opcode, OpCode::Control(_));
        if header.rsv1 || header.rsv2 || header.rsv3 {
            Err(violation("a reserved bit is set"))
        } else if header.mask.is_some() != self.is_masked {
            Err(violation("a client's frames are masked, and a server's are not"))
        } else if is_control && (!header.is_final || length > LARGEST_CONTROL_FRAME) {
            Err(violation("a control frame is split or too long"))
        } else if !is_control && length > self.max_bytes - self.fragments.len() {
            Err(Closed::new(
                Closed::TOO_BIG,
                format!("a message has more than {} bytes", self.max_bytes),
            ))
        } else {
            Ok(length)
        }
    }

    /// The message that [`Self::next`] has just announced.
    pub(super) fn message(&self) -> Result<Received<'_>, Closed> {
        let bytes = if let Place::Buffer(range) = &self.place {
            &self.buffer[range.clone()]
        } else {
            &self.fragments
        };
        if !self.is_text {
            return Ok(Received::Bytes(bytes));
        }
        let text = simdutf8::basic::from_utf8(bytes);
        text.map(Received::Text)
            .map_err(|_| Closed::new(Closed::NOT_UTF8, "a text message is not UTF-8"))
    }

    /// The buffer, with room to read into. It grows with what has come, not with what a header claims.
    pub(super) fn room(&mut self) -> &mut Vec<u8> {
        let was_filled = self.buffer.len() == self.buffer.capacity();
        self.buffer.drain(..std::mem::take(&mut self.consumed));
        if was_filled {
            let doubled = self.buffer.capacity().saturating_mul(2);
            let wanted = doubled
                .max(self.frame_length.min(BUSY_BUFFER))
                .clamp(IDLE_BUFFER, self.frame_length.max(BUSY_BUFFER));
            self.buffer.reserve_exact(wanted.saturating_sub(self.buffer.len()).max(1));
        }
        &mut self.buffer
    }

    /// Frees a large buffer, now that nothing more has come.
    pub(super) fn rest(&mut self) {
        if self.buffer.capacity() > IDLE_BUFFER
            && self.buffer.len() < self.buffer.capacity() / 4
            && self.frame_length <= IDLE_BUFFER
        {
            let mut small = Vec::with_capacity(IDLE_BUFFER);
            small.extend_from_slice(&self.buffer);
            self.buffer = small;
        }
    }

    /// Forgets all that has come, after a fault from which the frames cannot be followed.
    pub(super) fn discard(&mut self) {
        (self.consumed, self.frame_length, self.fragments) = (self.buffer.len(), 0, Vec::new());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_buffer_is_small_again_after_a_large_message() {
        let mut bytes = Vec::new();
        let header = FrameHeader { opcode: OpCode::Data(Data::Binary), ..FrameHeader::default() };
        header.format(1 << 20, &mut bytes).unwrap();
        bytes.resize(bytes.len() + (1 << 20), 0);
        let mut reading = Reading::new(&bytes, false, usize::MAX);
        assert!(matches!(reading.next(), Ok(Some(Event::Message))));
        assert!(matches!(reading.next(), Ok(None)));
        reading.room();
        reading.rest();
        assert_eq!(reading.buffer.capacity(), IDLE_BUFFER);
    }
}
