//! Searches in JSON text that look at 16 bytes at a time.

use wide::u8x16;

const LANES: usize = 16;

/// A bit for each quote, backslash and control character.
#[inline(always)]
fn specials(block: &[u8; LANES]) -> u32 {
    let block = u8x16::from_array(*block);
    // Flipping this bit keeps the control characters below a space, and turns a quote into a space.
    let flipped = block ^ u8x16::splat(b'"' ^ b' ');
    let controls_and_quotes = flipped.min(u8x16::splat(b' ')).simd_eq(flipped);
    (controls_and_quotes | block.simd_eq(u8x16::splat(b'\\'))).to_bitmask()
}

/// The index of the first quote, backslash or control character from `start` on, or the length.
#[inline(always)]
pub(crate) fn plain_run_end(bytes: &[u8], start: usize) -> usize {
    let (blocks, tail) = bytes[start..].as_chunks();
    let mut at = start;
    for block in blocks {
        let found = specials(block);
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += LANES;
    }
    if let Some(last) = bytes.last_chunk() {
        // The last block overlaps bytes that have been seen. A bit past its end stops the search.
        let seen = LANES - tail.len();
        return at + ((specials(last) | 1 << LANES) >> seen).trailing_zeros() as usize;
    }
    at + tail.iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..0x20)).count()
}

/// Where `needle` last begins in `bytes`. It is for short texts, where memchr's search takes longer to set up.
#[inline(always)]
pub(crate) fn rfind<const LENGTH: usize>(bytes: &[u8], needle: &[u8; LENGTH]) -> Option<usize> {
    // Only where a letter from the needle's middle stands is the whole of it compared.
    let middle = LENGTH / 2;
    let is_at = |start: &usize| bytes[*start..].starts_with(needle);
    let (head, blocks) = bytes.as_rchunks::<LANES>();
    for (index, block) in blocks.iter().enumerate().rev() {
        let mut found =
            u8x16::from_array(*block).simd_eq(u8x16::splat(needle[middle])).to_bitmask();
        while let Some(lane) = found.checked_ilog2() {
            let letter = head.len() + index * LANES + lane as usize;
            if let Some(start) = letter.checked_sub(middle).filter(is_at) {
                return Some(start);
            }
            found ^= 1 << lane;
        }
    }
    (0..head.len().saturating_sub(middle)).rfind(is_at)
}
