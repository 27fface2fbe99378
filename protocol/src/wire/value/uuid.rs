//! The `uuid` format: hyphenated, in either case, with an optional `urn:uuid:` before it.
//! It is always written in lower case with no prefix.

use uuid::Uuid;
use uuid::fmt::Hyphenated;

use super::{MapKey, Scalar};
use crate::wire::{Format, Invalid, Reader, Shape, Wire, Writer};

const EXPECTED: &str = "a uuid (8-4-4-4-12 hex digits)";

impl Wire for Uuid {
    const SHAPE: &'static Shape = &Shape::text(0, usize::MAX, Some(Format::Uuid));

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        const QUOTED: usize = Hyphenated::LENGTH + 2;
        if let Some([b'"', digits @ .., b'"']) = reader.rest().first_chunk::<QUOTED>()
            && let Ok(uuid) = Uuid::try_parse_ascii(digits)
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
        // At other lengths the uuid crate takes braced and unhyphenated text, which we refuse.
        let parsed = Uuid::try_parse(bare).ok().filter(|_| bare.len() == Hyphenated::LENGTH);
        parsed.ok_or_else(|| Invalid::of_string(EXPECTED, text))
    }
}

impl MapKey for Uuid {}
