//! Finds the end of a run of bytes that a JSON string holds as they are.

use wide::u8x16;

const LANES: usize = 16;

/// A bit for each quote, backslash and control character.
#[inline(always)]
fn specials(block: &[u8; LANES]) -> u32 {
    let block = u8x16::from_array(*block);
    let controls = block.min(u8x16::splat(0x1F)).simd_eq(block);
    (controls | block.simd_eq(u8x16::splat(b'"')) | block.simd_eq(u8x16::splat(b'\\'))).to_bitmask()
}

/// The index of the first quote, backslash or control character from `start` on, or the length.
#[inline(always)]
pub(super) fn plain_run_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start;
    while let Some(block) = bytes.get(at..at + LANES).and_then(<[u8]>::first_chunk) {
        let found = specials(block);
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += LANES;
    }
    if let Some(last) = bytes.last_chunk() {
        // The last block overlaps bytes that have been seen. A bit past its end stops the search.
        let seen = at + LANES - bytes.len();
        return at + ((specials(last) | 1 << LANES) >> seen).trailing_zeros() as usize;
    }
    while bytes.get(at).is_some_and(|byte| !matches!(byte, b'"' | b'\\' | ..0x20)) {
        at += 1;
    }
    at
}
