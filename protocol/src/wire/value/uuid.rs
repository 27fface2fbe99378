//! The `uuid` format: hyphenated, in either case, with an optional `urn:uuid:` before it.
//! It is always written in lower case with no prefix.

use uuid::Uuid;
use uuid::fmt::Hyphenated;
use wide::{i16x8, u8x16};

use crate::wire::traits::{MapKey, Scalar};
use crate::wire::{Format, Invalid, Reader, Shape, Wire, Writer};

const EXPECTED: &str = Format::Uuid.expected();

impl Wire for Uuid {
    const SHAPE: &'static Shape = &Shape::text(0, usize::MAX, Some(Format::Uuid));

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        const QUOTED: usize = Hyphenated::LENGTH + 2;
        if let Some([b'"', digits @ .., b'"']) = reader.rest().first_chunk::<QUOTED>()
            && let Some(uuid) = hyphenated(digits)
        {
            reader.advance(QUOTED);
            return Ok(uuid);
        }
        if reader.peek() != Some(b'"') {
            return Err(reader.mismatch(EXPECTED));
        }
        Self::parse(&reader.string()?)
    }

    #[inline]
    fn write(&self, writer: &mut Writer) {
        writer.plain_string(self.hyphenated().encode_lower(&mut [0; Hyphenated::LENGTH]));
    }
}

impl Scalar for Uuid {
    fn parse(text: &str) -> Result<Self, Invalid> {
        let bare = match text.split_at_checked("urn:uuid:".len()) {
            Some((prefix, rest)) if prefix.eq_ignore_ascii_case("urn:uuid:") => rest,
            _ => text,
        };
        let parsed = bare.as_bytes().try_into().ok().and_then(hyphenated);
        parsed.ok_or_else(|| Invalid::of_string(EXPECTED, text))
    }
}

/// The uuid crate's parser also takes braced and unhyphenated text, and is the slowest step in
/// decoding a message.
#[inline(always)]
fn hyphenated(text: &[u8; Hyphenated::LENGTH]) -> Option<Uuid> {
    let (mut front, mut back) = ([0; 16], [0; 16]);
    front[..8].copy_from_slice(&text[..8]);
    front[8..12].copy_from_slice(&text[9..13]);
    front[12..].copy_from_slice(&text[14..18]);
    back[..4].copy_from_slice(&text[19..23]);
    back[4..].copy_from_slice(&text[24..]);
    let ((front, front_is_hex), (back, back_is_hex)) = (bytes_of_hex(front), bytes_of_hex(back));
    let is_valid =
        (front_is_hex & back_is_hex).all() && [text[8], text[13], text[18], text[23]] == *b"----";
    is_valid.then(|| Uuid::from_bytes(u8x16::narrow_i16x8(front, back).to_array()))
}

/// The value of each pair of hex digits, and which of `digits` are such.
#[inline(always)]
fn bytes_of_hex(digits: [u8; 16]) -> (i16x8, u8x16) {
    let at_most = |values: u8x16, max| values.min(u8x16::splat(max)).simd_eq(values);
    let number = u8x16::from_array(digits) - u8x16::splat(b'0');
    let letter = (u8x16::from_array(digits) | u8x16::splat(0x20)) - u8x16::splat(b'a');
    let nibbles = number.min(letter + u8x16::splat(10)).to_array();
    let pairs = i16x8::from_array(std::array::from_fn(|at| {
        i16::from_le_bytes([nibbles[2 * at], nibbles[2 * at + 1]])
    }));
    ((pairs << 4 | pairs >> 8) & i16x8::splat(0xFF), at_most(number, 9) | at_most(letter, 5))
}

impl MapKey for Uuid {}
