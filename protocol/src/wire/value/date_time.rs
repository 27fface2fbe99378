//! The `date-time` format.

use std::cmp::Ordering;
use std::time::{Duration, SystemTime};

use compact_str::{CompactString, format_compact};
use time::{Date, Month, UtcDateTime};

use super::string_traits::string_traits;
use crate::wire::{Format, Invalid, Reader, Shape, Wire, Writer};

const EXPECTED: &str = Format::DateTime.expected();
const NANOS_PER_MILLI: i128 = 1_000_000;
const NANOS_PER_SECOND: i128 = 1_000_000_000;

/// The years 0000 to 9999, in nanoseconds from 1970.
const YEARS: std::ops::RangeInclusive<i128> =
    -62_167_219_200 * NANOS_PER_SECOND..=253_402_300_800 * NANOS_PER_SECOND - 1;

/// A moment as RFC 3339 text, which is written back as it was read.
///
/// A space as the separator and the zones `+05` and `+0530` are taken too. Two values are equal if
/// their text is; they are ordered by the moment, then by the text.
///
/// ```
/// # use moltzap_protocol::wire::DateTime;
/// use std::time::{Duration, SystemTime};
///
/// let moment = SystemTime::UNIX_EPOCH + Duration::from_millis(1_500);
/// let time = DateTime::try_from(moment)?;
/// assert_eq!(time, "1970-01-01T00:00:01.500Z");
/// assert_eq!(SystemTime::try_from(&time)?, moment);
/// # Ok::<(), moltzap_protocol::wire::Invalid>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DateTime(CompactString);

impl DateTime {
    /// Checks the grammar of `text`, and that the date exists.
    #[inline]
    pub fn new(text: impl AsRef<str>) -> Result<Self, Invalid> {
        let text = text.as_ref();
        match Fields::parse(text) {
            Some(_) => Ok(Self(text.into())),
            None => Err(Invalid::of_string(EXPECTED, text)),
        }
    }

    /// The moment `millis` after 1970 began, in UTC. It must lie in the years 0000 to 9999.
    pub fn from_unix_millis(millis: i64) -> Result<Self, Invalid> {
        Self::from_unix_nanos(i128::from(millis) * NANOS_PER_MILLI)
    }

    /// The whole milliseconds since 1970 began.
    pub fn unix_millis(&self) -> i64 {
        self.unix_nanos().div_euclid(NANOS_PER_MILLI) as i64
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// As [`Self::from_unix_millis`], with a time outside those years taken as the nearest within.
    pub fn saturating_from_unix_millis(millis: i64) -> Self {
        Self::written((i128::from(millis) * NANOS_PER_MILLI).clamp(*YEARS.start(), *YEARS.end()))
    }

    pub(super) fn from_unix_nanos(nanos: i128) -> Result<Self, Invalid> {
        let outside = || Invalid::new("a time in the years 0000 to 9999", "one outside them");
        YEARS.contains(&nanos).then(|| Self::written(nanos)).ok_or_else(outside)
    }

    /// Three digits of fraction, as JavaScript writes, or nine where three would lose some.
    fn written(nanos: i128) -> Self {
        let utc = UtcDateTime::from_unix_timestamp_nanos(nanos).unwrap_or(UtcDateTime::UNIX_EPOCH);
        let (year, month, day) = utc.to_calendar_date();
        let (month, (hour, minute, second)) = (u8::from(month), utc.as_hms());
        let (fraction, digits) = match nanos % NANOS_PER_MILLI {
            0 => (utc.millisecond().into(), 3),
            _ => (utc.nanosecond(), 9),
        };
        Self(format_compact!(
            "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{fraction:0digits$}Z"
        ))
    }

    pub(super) fn unix_nanos(&self) -> i128 {
        Fields::parse(&self.0).map_or(0, |fields| fields.unix_nanos())
    }
}

struct Fields<'a> {
    date: Date,
    /// Seconds from the date's midnight in UTC, which the zone can push outside the day.
    seconds: i32,
    fraction: &'a [u8],
}

impl<'a> Fields<'a> {
    #[inline]
    fn parse(text: &'a str) -> Option<Self> {
        let (head, rest) = text.as_bytes().split_first_chunk::<19>()?;
        let punctuation = [head[4], head[7], head[10], head[13], head[16]];
        if !matches!(punctuation, [b'-', b'-', b'T' | b't' | b' ', b':', b':']) {
            return None;
        }
        let pair = |at: usize, max| two_digits(head[at], head[at + 1], max);
        let year = pair(0, 99)? * 100 + pair(2, 99)?;
        let month = Month::try_from(pair(5, 12)? as u8).ok()?;
        let date = Date::from_calendar_date(year, month, pair(8, 31)? as u8).ok()?;
        let (hour, minute, second) = (pair(11, 23)?, pair(14, 59)?, pair(17, 60)?);

        let (fraction, zone) = match rest {
            [b'.', rest @ ..] => match rest.iter().take_while(|c| c.is_ascii_digit()).count() {
                0 => return None,
                digits => rest.split_at(digits),
            },
            _ => (&[][..], rest),
        };
        let utc_minute = hour * 60 + minute - zone_minutes(zone)?;

        // A JavaScript peer reads the seconds as a float, in which many nines round up.
        let rounded = match fraction.len() {
            ..14 => second,
            digits => text[17..20 + digits].parse::<f64>().ok()? as i32,
        };
        let is_leap_second = || rounded == 60 && utc_minute.rem_euclid(24 * 60) == 24 * 60 - 1;
        (rounded < 60 || is_leap_second()).then_some(Self {
            date,
            seconds: utc_minute * 60 + second,
            fraction,
        })
    }

    fn unix_nanos(&self) -> i128 {
        let seconds = self.date.midnight().as_utc().unix_timestamp() + i64::from(self.seconds);
        let digits = self.fraction.iter().chain(std::iter::repeat(&b'0')).take(9);
        let nanos = digits.fold(0, |nanos, digit| nanos * 10 + i128::from(digit - b'0'));
        i128::from(seconds) * NANOS_PER_SECOND + nanos
    }
}

#[inline]
fn zone_minutes(zone: &[u8]) -> Option<i32> {
    let (sign, hours, minutes) = match *zone {
        [b'Z' | b'z'] => return Some(0),
        [sign, a, b] => (sign, two_digits(a, b, 23)?, 0),
        [sign, a, b, c, d] | [sign, a, b, b':', c, d] => {
            (sign, two_digits(a, b, 23)?, two_digits(c, d, 59)?)
        }
        _ => return None,
    };
    match sign {
        b'+' => Some(hours * 60 + minutes),
        b'-' => Some(-(hours * 60 + minutes)),
        _ => None,
    }
}

#[inline(always)]
fn two_digits(tens: u8, ones: u8, max: i32) -> Option<i32> {
    let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
    let value = i32::from(tens) * 10 + i32::from(ones);
    (ones < 10 && value <= max).then_some(value)
}

string_traits!([] DateTime);

impl Wire for DateTime {
    const SHAPE: &'static Shape = &Shape::text(0, usize::MAX, Some(Format::DateTime));

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        if reader.peek() != Some(b'"') {
            return Err(reader.mismatch(EXPECTED));
        }
        Self::new(reader.string()?)
    }

    #[inline]
    fn write(&self, writer: &mut Writer) {
        writer.plain_string(&self.0);
    }
}

impl Ord for DateTime {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.unix_nanos(), &self.0).cmp(&(other.unix_nanos(), &other.0))
    }
}

impl PartialOrd for DateTime {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl TryFrom<SystemTime> for DateTime {
    type Error = Invalid;

    fn try_from(time: SystemTime) -> Result<Self, Invalid> {
        Self::from_unix_nanos(match time.duration_since(SystemTime::UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i128,
            Err(before) => -(before.duration().as_nanos() as i128),
        })
    }
}

/// This fails only where the platform's clock does not reach back to the year.
impl TryFrom<&DateTime> for SystemTime {
    type Error = Invalid;

    fn try_from(time: &DateTime) -> Result<Self, Invalid> {
        let nanos = time.unix_nanos();
        let (seconds, rest) = (nanos.abs() / NANOS_PER_SECOND, nanos.abs() % NANOS_PER_SECOND);
        let distance = Duration::new(seconds as u64, rest as u32);
        let moment = match nanos {
            0.. => Self::UNIX_EPOCH.checked_add(distance),
            _ => Self::UNIX_EPOCH.checked_sub(distance),
        };
        moment.ok_or_else(|| Invalid::of_string("a time that the system clock can hold", time))
    }
}

impl TryFrom<DateTime> for SystemTime {
    type Error = Invalid;

    fn try_from(time: DateTime) -> Result<Self, Invalid> {
        Self::try_from(&time)
    }
}
