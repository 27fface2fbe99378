//! Finds the end of a run of bytes that a JSON string holds as they are.

const LANES: usize = 16;

#[inline(always)]
fn is_special(byte: u8) -> bool {
    (byte == b'"') | (byte == b'\\') | (byte < 0x20)
}

/// The index of the first quote, backslash or control character from `start` on, or the length.
#[inline(always)]
pub(super) fn plain_run_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start;
    // Free of branches within a block, so that the compiler turns it into vector compares.
    while let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk::<LANES>) {
        let mut hits = [0; LANES];
        for lane in 0..LANES {
            hits[lane] = if is_special(block[lane]) { 0xFF } else { 0 };
        }
        let hits = u128::from_le_bytes(hits);
        if hits != 0 {
            return at + hits.trailing_zeros() as usize / 8;
        }
        at += LANES;
    }
    while bytes.get(at).is_some_and(|&byte| !is_special(byte)) {
        at += 1;
    }
    at
}
