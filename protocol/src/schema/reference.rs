//! References of the form `#/definitions/Name`.

use crate::wire::invalid::pointer_segment;

const DEFINITIONS: &str = "#/definitions/";

/// The `$ref` of a definition.
pub(super) fn reference_to(name: &str) -> String {
    let name = pointer_segment(name);
    format!("{DEFINITIONS}{}", percent_encoding::utf8_percent_encode(&name, NOT_IN_FRAGMENTS))
}

const NOT_IN_FRAGMENTS: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.').remove(b'~');

/// The name of the definition that a `$ref` points to.
pub(super) fn referent(reference: &str) -> Option<String> {
    let name = reference.strip_prefix(DEFINITIONS)?;
    let name = percent_encoding::percent_decode_str(name).decode_utf8().ok()?;
    (!name.contains('/')).then(|| name.replace("~1", "/").replace("~0", "~"))
}
