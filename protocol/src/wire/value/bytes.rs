//! Bytes as base64.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::wire::{Invalid, Reader, Shape, Wire, Writer};

/// Bytes, which travel as base64 with the standard alphabet and padding.
///
/// ```
/// # use moltzap_protocol::wire::{Base64, Wire};
/// assert_eq!(Base64(b"Hi".to_vec()).to_json()?, r#""SGk=""#);
/// # Ok::<(), moltzap_protocol::wire::Invalid>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Base64(pub Vec<u8>);

const EXPECTED: &str = "bytes in base64, with padding";

impl Wire for Base64 {
    const SHAPE: &'static Shape = &Shape::Bytes;

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        if reader.peek() != Some(b'"') {
            return Err(reader.mismatch(EXPECTED));
        }
        reader.string()?.parse()
    }

    fn write(&self, writer: &mut Writer) {
        writer.plain_string(&STANDARD.encode(&self.0));
    }
}

impl std::str::FromStr for Base64 {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        STANDARD.decode(text).map(Self).map_err(|_| Invalid::of_string(EXPECTED, text))
    }
}

impl From<Vec<u8>> for Base64 {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}

impl std::ops::Deref for Base64 {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
