//! Strings, with and without bounds.

use std::borrow::Cow;

use super::string_traits::string_traits;
use crate::wire::traits::{MapKey, Scalar};
use crate::wire::{Invalid, Reader, Shape, Wire, Writer};

/// A string of `MIN` to `MAX` code points.
///
/// ```
/// # use moltzap_protocol::wire::Text;
/// let title: Text<1, 8> = "Ship it".parse()?;
/// assert_eq!(title, "Ship it");
/// assert!(Text::<1, 8>::new("").is_err());
/// # Ok::<(), moltzap_protocol::wire::Invalid>(())
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text<const MIN: usize = 0, const MAX: usize = { usize::MAX }>(String);

impl<const MIN: usize, const MAX: usize> Text<MIN, MAX> {
    /// Checks the length of `text`.
    #[inline]
    pub fn new(text: impl Into<String>) -> Result<Self, Invalid> {
        let text = text.into();
        // A code point takes one to four bytes, which settles most cases without counting.
        if text.len() > MAX || text.len().div_ceil(4) < MIN {
            let count = text.chars().count();
            if !(MIN..=MAX).contains(&count) {
                return Err(Invalid::of_count("character", MIN, MAX, count));
            }
        }
        Ok(Self(text))
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

string_traits!([const MIN: usize, const MAX: usize] Text<MIN, MAX>);

impl<const MAX: usize> Default for Text<0, MAX> {
    fn default() -> Self {
        Self(String::new())
    }
}

impl<const MIN: usize, const MAX: usize> std::borrow::Borrow<str> for Text<MIN, MAX> {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl<const MIN: usize, const MAX: usize> Wire for Text<MIN, MAX> {
    const SHAPE: &'static Shape = &Shape::text(MIN, MAX, None);

    #[inline]
    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        Self::new(String::read(reader)?)
    }

    #[inline]
    fn write(&self, writer: &mut Writer) {
        writer.string(&self.0);
    }
}

impl Wire for String {
    const SHAPE: &'static Shape = <Text>::SHAPE;

    #[inline]
    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        // `String::from` would do this in a call of its own.
        Ok(match reader.string()? {
            Cow::Borrowed(text) => text.to_owned(),
            Cow::Owned(text) => text,
        })
    }

    #[inline]
    fn write(&self, writer: &mut Writer) {
        writer.string(self);
    }
}

impl Scalar for String {
    fn parse(text: &str) -> Result<Self, Invalid> {
        Ok(text.to_owned())
    }
}

impl MapKey for String {}
