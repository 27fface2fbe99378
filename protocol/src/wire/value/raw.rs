//! Any JSON value, as text.

use std::fmt;

use crate::wire::{Invalid, MAX_DEPTH, Reader, Shape, Wire, Writer};

/// A JSON value that has no type yet, such as the `result` of a response.
///
/// Its syntax and depth are checked, and it has no duplicate keys. Two are equal if their text is.
/// `Debug` shows only its size, since nothing says which parts of it are secret.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RawJson {
    text: String,
    height: usize,
}

impl RawJson {
    /// Encodes `value`. If it has more than [`MAX_DEPTH`] levels, the result can be neither
    /// parsed nor put in a frame.
    pub fn of(value: &impl Wire) -> Self {
        Self::written(|writer| value.write(writer))
    }

    pub(crate) fn written(write: impl FnOnce(&mut Writer)) -> Self {
        let mut writer = Writer::new(MAX_DEPTH, 256);
        write(&mut writer);
        let (text, height) = writer.into_parts();
        Self { text, height }
    }

    /// Gives the value a type.
    pub fn parse<T: Wire>(&self) -> Result<T, Invalid> {
        self.read_with(T::read)
    }

    pub(crate) fn read_with<T>(
        &self,
        read: impl FnOnce(&mut Reader<'_>) -> Result<T, Invalid>,
    ) -> Result<T, Invalid> {
        self.check_depth()?;
        Reader::new(&self.text, MAX_DEPTH).document(read)
    }

    /// Fails if the value was too deep to be written whole.
    pub(crate) fn check_depth(&self) -> Result<(), Invalid> {
        if self.height > MAX_DEPTH { Err(Invalid::too_deep(MAX_DEPTH)) } else { Ok(()) }
    }

    /// The JSON text, as it was read.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl Wire for RawJson {
    const SHAPE: &'static Shape = &Shape::Any;

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        reader.raw().map(|(text, height)| Self { text: text.to_owned(), height })
    }

    fn write(&self, writer: &mut Writer) {
        writer.raw(&self.text, self.height);
    }
}

impl std::str::FromStr for RawJson {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Self::from_json(text)
    }
}

impl fmt::Display for RawJson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for RawJson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RawJson({} bytes)", self.text.len())
    }
}
