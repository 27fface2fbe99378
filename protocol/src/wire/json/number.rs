//! Reading numbers.

use super::{Decimal, Reader};
use crate::wire::Invalid;

/// The text of a JSON number.
#[derive(Clone, Copy)]
pub(crate) struct Number<'a>(pub(crate) &'a str);

impl Number<'_> {
    /// The nearest float, which is what a JavaScript peer reads. It may be infinite.
    pub(crate) fn to_f64(self) -> f64 {
        self.0.parse().unwrap_or(f64::NAN)
    }

    /// The value if it is exactly an integer, in any spelling: `1.0` and `1e2` are.
    #[inline]
    pub(crate) fn to_i64(self) -> Option<i64> {
        self.to_integer()
    }

    /// As [`Self::to_i64`], for any type of integer.
    #[inline]
    pub(crate) fn to_integer<I: std::str::FromStr + TryFrom<i128>>(self) -> Option<I> {
        self.0.parse().ok().or_else(|| Decimal::new(self.0).to_i128()?.try_into().ok())
    }
}

impl<'a> Reader<'a> {
    /// Takes the next value if it is plain digits that `accept` makes something of. Nearly every
    /// integer is, and this reads it in one pass.
    #[inline(always)]
    pub(crate) fn plain_integer<T>(&mut self, accept: impl FnOnce(i64) -> Option<T>) -> Option<T> {
        const MOST_DIGITS: usize = 18;
        let (rest, mut value, mut digits) = (self.rest(), 0, 0);
        while let Some(digit @ b'0'..=b'9') = rest.get(digits)
            && digits < MOST_DIGITS
        {
            (value, digits) = (value * 10 + i64::from(digit - b'0'), digits + 1);
        }
        let goes_on = matches!(rest.get(digits), Some(b'0'..=b'9' | b'.' | b'e' | b'E'));
        if digits == 0 || goes_on || digits > 1 && rest[0] == b'0' {
            return None;
        }
        accept(value).inspect(|_| self.at += digits)
    }

    /// A number. `expected` names what the caller wants, should another type stand here.
    pub(crate) fn number(&mut self, expected: &'static str) -> Result<Number<'a>, Invalid> {
        if !matches!(self.peek(), Some(b'-' | b'0'..=b'9')) {
            return Err(self.mismatch(expected));
        }
        let start = self.at;
        self.eat("-");
        if !self.eat("0") {
            self.digits()?;
        }
        if self.eat(".") {
            self.digits()?;
        }
        if self.eat("e") || self.eat("E") {
            let _signed = self.eat("+") || self.eat("-");
            self.digits()?;
        }
        Ok(Number(&self.text[start..self.at]))
    }

    #[inline]
    fn digits(&mut self) -> Result<(), Invalid> {
        let count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count == 0 { Err(self.syntax("a digit")) } else { Ok(()) }
    }
}
