//! Versions: dot-separated runs of digits, compared as numbers of any length.

use std::cmp::Ordering;

use crate::wire::invalid::quote;

/// A version with a segment that is not one or more ASCII digits.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("invalid protocol version {}: the segment {} is not a number", quote(.version), quote(.segment))]
#[non_exhaustive]
pub struct InvalidProtocolVersion {
    /// The whole version.
    pub version: String,
    /// Its first bad segment.
    pub segment: String,
}

/// Compares two versions from the left. Missing segments count as 0, and leading zeros mean
/// nothing. Both are checked in full first, `a` before `b`.
///
/// ```
/// use moltzap_protocol::compare_protocol_version;
///
/// assert!(compare_protocol_version("2026.529", "2026.1001.0")?.is_lt());
/// assert_eq!(compare_protocol_version("1.x", "1").unwrap_err().segment, "x");
/// # Ok::<(), moltzap_protocol::InvalidProtocolVersion>(())
/// ```
pub fn compare_protocol_version(a: &str, b: &str) -> Result<Ordering, InvalidProtocolVersion> {
    let (mut a, mut b) = (segments(a)?, segments(b)?);
    loop {
        let order = match (a.next(), b.next()) {
            (None, None) => return Ok(Ordering::Equal),
            (a, b) => a.unwrap_or_default().cmp(&b.unwrap_or_default()),
        };
        if order.is_ne() {
            return Ok(order);
        }
    }
}

/// Each segment as its number of significant digits and those digits, which order as numbers do.
fn segments(version: &str) -> Result<impl Iterator<Item = (usize, &str)>, InvalidProtocolVersion> {
    let is_number = |text: &&str| !text.is_empty() && text.bytes().all(|c| c.is_ascii_digit());
    if let Some(segment) = version.split('.').find(|segment| !is_number(segment)) {
        return Err(InvalidProtocolVersion { version: version.into(), segment: segment.into() });
    }
    let significant = version.split('.').map(|segment| segment.trim_start_matches('0'));
    Ok(significant.map(|digits| (digits.len(), digits)))
}
