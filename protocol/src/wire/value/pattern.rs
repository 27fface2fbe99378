//! A schema's `pattern`, matched as JavaScript matches it, in linear time.

use regex_lite::Regex;

/// What `\s` stands for in JavaScript.
const SPACES: &str = r"\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";

const WORD: &str = "0-9A-Za-z_";

/// `source` with `.` and the classes such as `\s` spelt out, so that Rust's engines read it as JavaScript does.
pub fn portable_pattern(source: &str) -> String {
    let mut spelt = String::new();
    let mut in_class = false;
    let mut chars = source.chars();
    while let Some(c) = chars.next() {
        match (c, in_class) {
            ('\\', _) => match (chars.next(), in_class) {
                (Some('d'), true) => spelt.push_str("0-9"),
                (Some('d'), false) => spelt.push_str("[0-9]"),
                (Some('D'), false) => spelt.push_str("[^0-9]"),
                (Some('w'), true) => spelt.push_str(WORD),
                (Some('w'), false) => spelt.extend(["[", WORD, "]"]),
                (Some('W'), false) => spelt.extend(["[^", WORD, "]"]),
                (Some('s'), true) => spelt.push_str(SPACES),
                (Some('s'), false) => spelt.extend(["[", SPACES, "]"]),
                (Some('S'), false) => spelt.extend(["[^", SPACES, "]"]),
                (escaped, _) => spelt.extend(std::iter::once('\\').chain(escaped)),
            },
            ('.', false) => spelt.push_str(r"[^\n\r\u2028\u2029]"),
            _ => {
                in_class = c == '[' || in_class && c != ']';
                spelt.push(c);
            }
        }
    }
    spelt
}

/// Compiles a pattern, unless it needs look-around or back-references, or is too large.
pub(crate) fn compile(source: &str) -> Option<Regex> {
    Regex::new(&portable_pattern(source)).ok()
}
