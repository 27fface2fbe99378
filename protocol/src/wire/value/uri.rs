//! The `uri` format, as JavaScript's common validator reads it.
//!
//! That differs from RFC 3986 at the edges (`http://host:port/` passes, `a:` does not), so no URI
//! crate fits: a value that a peer relays must decode here too.

use std::net::Ipv6Addr;

use super::string_traits::string_traits;
use crate::wire::{Format, Invalid, Reader, Shape, Wire, Writer};

const EXPECTED: &str = Format::Uri.expected();

/// An absolute URI in ASCII, kept exactly as it was written.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uri(String);

impl Uri {
    /// Checks the grammar of `text`.
    pub fn new(text: impl Into<String>) -> Result<Self, Invalid> {
        let text = text.into();
        if is_uri(&text) { Ok(Self(text)) } else { Err(Invalid::of_string(EXPECTED, &text)) }
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

string_traits!([] Uri);

impl Wire for Uri {
    const SHAPE: &'static Shape = &Shape::text(0, usize::MAX, Some(Format::Uri));

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        if reader.peek() != Some(b'"') {
            return Err(reader.mismatch(EXPECTED));
        }
        Self::new(reader.string()?)
    }

    fn write(&self, writer: &mut Writer) {
        writer.plain_string(&self.0);
    }
}

fn is_uri(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once(':') else { return false };
    let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
    let (body, query) = rest.split_once('?').unwrap_or((rest, ""));
    scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.bytes().all(|c| c.is_ascii_alphanumeric() || b"+-.".contains(&c))
        && !body.is_empty()
        && (consists_of(body, b":@/") || has_ip_literal(body).unwrap_or(false))
        && consists_of(query, b":@/?")
        && consists_of(fragment, b":@/?")
}

/// Whether `text` has only unreserved characters, sub-delimiters, percent escapes and `extra`.
fn consists_of(text: &str, extra: &[u8]) -> bool {
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        let fits = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'.' | b'_' | b'~' => true,
            b'!' | b'$' | b'&'..=b',' | b';' | b'=' => true,
            b'%' => (0..2).all(|_| bytes.next().is_some_and(|digit| digit.is_ascii_hexdigit())),
            _ => extra.contains(&byte),
        };
        if !fits {
            return false;
        }
    }
    true
}

/// One or two slashes, then `userinfo@`, `[address]`, `:port` and a path, all but one optional.
fn has_ip_literal(body: &str) -> Option<bool> {
    let authority = body.strip_prefix("//").or_else(|| body.strip_prefix('/'))?;
    let (userinfo, rest) = authority.split_once('[')?;
    let (address, rest) = rest.split_once(']')?;
    let path = rest.strip_prefix(':').map_or(rest, |port| port.trim_start_matches(is_digit));
    Some(
        (userinfo.is_empty() || consists_of(userinfo.strip_suffix('@')?, b":"))
            && (is_ipv6(address) || is_future_address(address))
            && (path.is_empty() || path.starts_with('/') && consists_of(path, b":@/")),
    )
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

fn is_ipv6(address: &str) -> bool {
    // The standard parser refuses zero-padded parts in a trailing IPv4 address.
    let is_octet =
        |part: &str| part.len() <= 3 && part.chars().all(is_digit) && part.parse::<u8>().is_ok();
    match address.rsplit_once(':') {
        Some((head, tail)) if tail.contains('.') => {
            tail.split('.').count() == 4
                && tail.split('.').all(is_octet)
                && format!("{head}:0:0").parse::<Ipv6Addr>().is_ok()
        }
        _ => address.parse::<Ipv6Addr>().is_ok(),
    }
}

fn is_future_address(address: &str) -> bool {
    let parts = address.strip_prefix(['v', 'V']).and_then(|rest| rest.split_once('.'));
    parts.is_some_and(|(version, rest)| {
        !version.is_empty()
            && version.bytes().all(|digit| digit.is_ascii_hexdigit())
            && !rest.is_empty()
            && !rest.contains('%')
            && consists_of(rest, b":")
    })
}
