//! The exact value of a JSON number, however many digits it has.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

/// A number as its significant digits times a power of ten. `1.50` and `15e-1` have the same parts.
#[derive(Clone, Copy)]
pub(crate) struct Decimal<'a> {
    is_negative: bool,
    /// From the first digit that is not zero to the last. The decimal point may be among them.
    significand: &'a str,
    /// The power of ten of the last significant digit.
    exponent: i128,
}

impl<'a> Decimal<'a> {
    /// `text` must be a JSON number.
    pub(crate) fn new(text: &'a str) -> Self {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let is_significant = |c: char| matches!(c, '1'..='9');
        let (Some(first), Some(last)) =
            (mantissa.find(is_significant), mantissa.rfind(is_significant))
        else {
            return Self { is_negative: false, significand: "", exponent: 0 };
        };
        let furthest = if exponent.starts_with('-') { i64::MIN } else { i64::MAX };
        let exponent = i128::from(exponent.parse().unwrap_or(furthest));
        let point = mantissa.find('.').unwrap_or(mantissa.len());
        let shift = point as i128 - last as i128 - i128::from(last < point);
        Self {
            is_negative: text.starts_with('-'),
            significand: &mantissa[first..=last],
            exponent: exponent + shift,
        }
    }

    fn digits(self) -> impl Iterator<Item = u8> {
        self.significand.bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0')
    }

    fn is_zero(self) -> bool {
        self.significand.is_empty()
    }

    pub(crate) fn is_integer(self) -> bool {
        self.exponent >= 0
    }

    /// The significant digits as an integer, if they fit.
    fn significand(self) -> Option<u128> {
        self.digits().try_fold(0_u128, |sum, digit| sum.checked_mul(10)?.checked_add(digit.into()))
    }

    /// The value, if it is an integer that fits.
    pub(crate) fn to_i128(self) -> Option<i128> {
        let scale = 10_u128.checked_pow(self.exponent.try_into().ok()?)?;
        let size = self.significand()?.checked_mul(scale)?;
        if self.is_negative { 0_i128.checked_sub_unsigned(size) } else { size.try_into().ok() }
    }

    /// The greatest integer that is not above the value, if it fits.
    pub(crate) fn floor(self) -> Option<i128> {
        if self.is_integer() {
            return self.to_i128();
        }
        let whole_digits = (self.digits().count() as i128 + self.exponent).max(0) as usize;
        let push = |sum: i128, digit: u8| sum.checked_mul(10)?.checked_add(digit.into());
        let whole = self.digits().take(whole_digits).try_fold(0, push)?;
        Some(if self.is_negative { -whole - 1 } else { whole })
    }

    /// Whether dividing by `step` leaves an integer. That is not worked out for a step of zero, or
    /// of more significant digits than 64 bits hold.
    pub(crate) fn is_multiple_of(self, step: Self) -> Option<bool> {
        let divisor = step.significand().filter(|it| (1..=u64::MAX.into()).contains(it))?;
        if self.exponent < step.exponent {
            return Some(self.is_zero());
        }
        // The divisor has at most 64 factors of two or five, so further zeros change nothing.
        let zeros = std::iter::repeat_n(0, (self.exponent - step.exponent).min(64) as usize);
        let divide = |remainder: u128, digit: u8| (remainder * 10 + u128::from(digit)) % divisor;
        Some(self.digits().chain(zeros).fold(0, divide) == 0)
    }

    fn sign(self) -> i8 {
        match (self.is_zero(), self.is_negative) {
            (true, _) => 0,
            (false, true) => -1,
            (false, false) => 1,
        }
    }
}

impl Ord for Decimal<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let magnitude = |it: &Self| it.exponent + it.digits().count() as i128;
        self.sign().cmp(&other.sign()).then_with(|| {
            let by_size = magnitude(self)
                .cmp(&magnitude(other))
                .then_with(|| self.digits().cmp(other.digits()));
            if self.is_negative { by_size.reverse() } else { by_size }
        })
    }
}

impl PartialOrd for Decimal<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal<'_> {}

impl Hash for Decimal<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.is_negative, self.exponent).hash(state);
        self.digits().for_each(|digit| digit.hash(state));
    }
}
