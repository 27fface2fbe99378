//! Takes secrets out of text. It works on text, since a malformed frame can hold a secret too.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use moltzap_protocol::catalog::Protocol as MoltZap;
use moltzap_protocol::rpc::Protocol;
use moltzap_protocol::wire::Shape;

/// What keys and claim tokens begin with.
const PREFIXES: [&str; 2] = ["moltzap_agent_", "MZAP-"];

/// `text` without the values of secret members, and without anything that is spelt like a key or a
/// claim token.
pub(crate) fn masked(text: &str) -> String {
    static NAMES: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
        let mut names = BTreeSet::new();
        for method in MoltZap::INFO.methods() {
            method
                .result
                .into_iter()
                .chain([method.params])
                .for_each(|it| secret_members(it, &mut names));
        }
        names
    });
    let text = plainly_spelt(text);
    let ends_of = |needle: &'static str| {
        memmem::find_iter(text.as_bytes(), needle).map(move |at| at + needle.len())
    };
    let values =
        NAMES.iter().copied().flat_map(ends_of).filter_map(|end| value_after_key(&text, end));
    let tokens = PREFIXES.into_iter().flat_map(ends_of).map(|start| {
        start
            ..start
                + text[start..]
                    .bytes()
                    .take_while(|it| it.is_ascii_hexdigit() || *it == b'_')
                    .count()
    });
    let mut secrets = Vec::from_iter(values.chain(tokens).filter(|range| !range.is_empty()));
    secrets.sort_by_key(|range| range.start);

    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        if secret.start >= copied {
            masked.extend([&text[copied..secret.start], "masked"]);
        }
        copied = copied.max(secret.end);
    }
    masked + &text[copied..]
}

/// The string that is the value of the key whose name ends at `name_end`. In params that were
/// encoded twice, each quote has a backslash before it.
fn value_after_key(text: &str, name_end: usize) -> Option<Range<usize>> {
    let quote = if text[name_end..].starts_with('\\') { "\\\"" } else { "\"" };
    let after_colon = text[name_end..].strip_prefix(quote)?.trim_start().strip_prefix(':')?;
    let value = after_colon
        .trim_start_matches(|it: char| it == '[' || it.is_whitespace())
        .strip_prefix(quote)?;
    let mut is_escaped = false;
    let length = value.bytes().position(|byte| {
        let is_end = !is_escaped && (byte == b'"' || byte == b'\\' && quote.len() == 2);
        is_escaped = !is_escaped && byte == b'\\';
        is_end
    });
    let start = text.len() - value.len();
    Some(start..start + length.unwrap_or(value.len()))
}

/// `text` with each letter, digit, `_` and `-` that is an escape written out.
fn plainly_spelt(text: &str) -> Cow<'_, str> {
    if !text.contains("\\u00") {
        return text.into();
    }
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, escape)) = rest.split_once('\\') {
        let digits = escape.strip_prefix("u00").and_then(|digits| digits.get(..2));
        let byte = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        plain.push_str(before);
        if let Some(byte) = byte.filter(|it| it.is_ascii_alphanumeric() || b"_-".contains(it)) {
            plain.push(byte.into());
            rest = &escape["u0000".len()..];
        } else {
            let escaped;
            (escaped, rest) = escape.split_at(escape.ceil_char_boundary(1));
            plain.extend(["\\", escaped]);
        }
    }
    (plain + rest).into()
}

fn secret_members(shape: &Shape, names: &mut BTreeSet<&'static str>) {
    let secrets = shape
        .members()
        .into_iter()
        .filter(|it| matches!(it.shape, Shape::Named(named) if named.is_secret()));
    names.extend(secrets.map(|member| member.name));
    shape.inner_shapes().into_iter().for_each(|inner| secret_members(inner, names));
}
