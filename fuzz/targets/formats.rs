//! Uuids, times and URIs, against crates that read the strict form of each.
#![no_main]

use moltzap_protocol::wire::{DateTime, Uri, Uuid, Wire};
use serde_json::Value;
use time::{OffsetDateTime, format_description::well_known::Rfc3339};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let bare = text
        .get(..9)
        .filter(|it| it.eq_ignore_ascii_case("urn:uuid:"))
        .map_or(text, |_| &text[9..]);
    assert_eq!(decoded::<Uuid>(text), bare.parse().ok().filter(|_| bare.len() == 36));

    let ours = decoded::<DateTime>(text);
    assert_eq!(ours, text.parse().ok());
    // The crate takes any character between the date and the time.
    let has_separator = matches!(text.as_bytes().get(10), Some(b'T' | b't' | b' '));
    let rounds_to_sixty =
        || text[17..].starts_with("60") || text[17..].starts_with("59.99999999999999");
    match OffsetDateTime::parse(text, &Rfc3339) {
        Ok(theirs) if has_separator && !rounds_to_sixty() => {
            let millis = theirs.unix_timestamp_nanos().div_euclid(1_000_000);
            assert_eq!(i128::from(ours.unwrap().unix_millis()), millis);
        }
        _ => _ = ours.map(|time| DateTime::from_unix_millis(time.unix_millis())),
    }

    let ours = decoded::<Uri>(text);
    assert!(
        ours.as_ref()
            .is_none_or(|uri| uri.as_str() == text && text.is_ascii() && text.contains(':'))
    );
    if let Ok(theirs) = fluent_uri::Uri::parse(text) {
        assert_eq!(ours.is_some(), theirs.has_authority() || !theirs.path().is_empty());
    }
});

fn decoded<T: Wire>(text: &str) -> Option<T> {
    let value = T::from_json(&Value::from(text).to_string()).ok()?;
    assert_eq!(T::from_json(&value.to_json().unwrap()).unwrap(), value);
    Some(value)
}
