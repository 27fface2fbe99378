//! What reading and writing a frame have in common.

use crate::error::Closed;

/// The most bytes that a ping, a pong or a close may hold.
pub(super) const LARGEST_CONTROL_FRAME: usize = 125;

/// An idle connection keeps buffers of at most this size, and frees larger ones.
pub(super) const IDLE_BUFFER: usize = 4096;

/// Masks or unmasks `bytes`, which begin `offset` bytes into their frame's payload.
pub(super) fn apply_mask(bytes: &mut [u8], mut mask: [u8; 4], offset: usize) {
    mask.rotate_left(offset % 4);
    let (words, rest) = bytes.as_chunks_mut::<4>();
    for word in words {
        *word = (u32::from_ne_bytes(*word) ^ u32::from_ne_bytes(mask)).to_ne_bytes();
    }
    rest.iter_mut().zip(mask).for_each(|(byte, mask)| *byte ^= mask);
}

/// Whether a close frame may carry `code`. The others are unassigned, or stand for having none.
const fn is_sendable(code: u16) -> bool {
    matches!(code, 1000..=1003 | 1007..=1014 | 3000..=4999)
}

pub(super) fn read_close(payload: &[u8]) -> Closed {
    let Some((code, reason)) = payload.split_first_chunk() else {
        return if payload.is_empty() {
            Closed::new(Closed::NO_CODE, "")
        } else {
            violation("a close code is cut off")
        };
    };
    match (u16::from_be_bytes(*code), str::from_utf8(reason)) {
        (code, Ok(reason)) if is_sendable(code) => Closed::new(code, reason),
        (code, Ok(_)) => violation(&format!("{code} is no close code")),
        (_, Err(_)) => Closed::new(Closed::NOT_UTF8, "a close's reason is not UTF-8"),
    }
}

pub(super) fn close_payload(cause: &Closed) -> Vec<u8> {
    let reason = &cause.reason[..cause.reason.floor_char_boundary(LARGEST_CONTROL_FRAME - 2)];
    if is_sendable(cause.code) {
        [&cause.code.to_be_bytes(), reason.as_bytes()].concat()
    } else {
        Vec::new()
    }
}

pub(super) fn violation(what: &str) -> Closed {
    Closed::new(Closed::PROTOCOL, format!("the peer breaks the WebSocket protocol: {what}"))
}
