//! `DateTime` to and from the times of other crates. Each keeps the moment, to the nanosecond, and is
//! in UTC.

#![cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]

use super::date_time::DateTime;
use crate::wire::Invalid;

/// `$from_nanos` gives an `Option` of the other type, for nanoseconds since 1970.
macro_rules! convert {
    ([$($generics:tt)*] $from:ty, $to_nanos:expr; $to:ty, $from_nanos:expr) => {
        impl<$($generics)*> TryFrom<$from> for DateTime {
            type Error = Invalid;

            fn try_from(time: $from) -> Result<Self, Invalid> {
                let to_nanos: fn($from) -> i128 = $to_nanos;
                Self::from_unix_nanos(to_nanos(time))
            }
        }

        impl TryFrom<&DateTime> for $to {
            type Error = Invalid;

            fn try_from(time: &DateTime) -> Result<Self, Invalid> {
                let from_nanos: fn(i128) -> Option<Self> = $from_nanos;
                from_nanos(time.unix_nanos())
                    .ok_or_else(|| Invalid::of_string(concat!("a time that `", stringify!($to), "` can hold"), time))
            }
        }

        impl TryFrom<DateTime> for $to {
            type Error = Invalid;

            fn try_from(time: DateTime) -> Result<Self, Invalid> {
                Self::try_from(&time)
            }
        }
    };
}

#[cfg(feature = "chrono")]
const NANOS_PER_SECOND: i128 = 1_000_000_000;

#[cfg(feature = "chrono")]
convert! {
    [Zone: chrono::TimeZone] chrono::DateTime<Zone>,
    |time| i128::from(time.timestamp()) * NANOS_PER_SECOND + i128::from(time.timestamp_subsec_nanos());
    chrono::DateTime<chrono::Utc>,
    |nanos| Self::from_timestamp(nanos.div_euclid(NANOS_PER_SECOND) as i64, nanos.rem_euclid(NANOS_PER_SECOND) as u32)
}

#[cfg(feature = "jiff")]
convert! {
    [] jiff::Timestamp, |time| time.as_nanosecond();
    jiff::Timestamp, |nanos| (Self::MIN.as_nanosecond()..=Self::MAX.as_nanosecond()).contains(&nanos).then(|| Self::from_nanosecond(nanos).ok())?
}

#[cfg(feature = "time")]
convert! {
    [] time::OffsetDateTime, |time| time.unix_timestamp_nanos();
    time::OffsetDateTime, |nanos| Self::from_unix_timestamp_nanos(nanos).ok()
}

#[cfg(feature = "time")]
convert! {
    [] time::UtcDateTime, |time| time.unix_timestamp_nanos();
    time::UtcDateTime, |nanos| Self::from_unix_timestamp_nanos(nanos).ok()
}
