//! A brand's pattern goes into the schema, so it must mean the same to us and to JavaScript.

use std::iter::Peekable;
use std::str::Chars;

/// Says what is wrong with `pattern`, and what to write instead.
pub fn check(pattern: &str) -> Result<(), String> {
    regex_lite::Regex::new(pattern)
        .map_err(|error| format!("this pattern is not valid: {error}"))?;
    portable(pattern).map_err(|(found, instead)| {
        format!("JavaScript validators do not read `{found}` in a pattern as Rust does; {instead}")
    })
}

type Unportable = (String, &'static str);

fn portable(pattern: &str) -> Result<(), Unportable> {
    let mut chars = pattern.chars().peekable();
    let mut in_class = false;
    let mut after_repetition = false;
    while let Some(c) = chars.next() {
        let repeats = !in_class && matches!(c, '*' | '+' | '{');
        if repeats && after_repetition {
            return Err((c.to_string(), "to repeat a repetition, put it in a group"));
        }
        after_repetition = repeats || !in_class && c == '?';
        match (c, in_class) {
            ('\\', _) => escape(&mut chars, in_class)?,
            ('[', false) => {
                in_class = true;
                chars.next_if_eq(&'^');
                if chars.peek() == Some(&']') {
                    return Err(("[]".to_owned(), "write `\\]` for a bracket"));
                }
            }
            ('[', true) => {
                return Err((
                    "[".to_owned(),
                    "in a class, list the characters, and write `\\[` for a bracket",
                ));
            }
            (']', true) => in_class = false,
            (']' | '}', false) => return Err((c.to_string(), "put a backslash before it")),
            ('{', false) => {
                let counts: String = chars.by_ref().take_while(|c| *c != '}').collect();
                if counts.starts_with(',')
                    || !counts.chars().all(|c| c.is_ascii_digit() || c == ',')
                {
                    return Err((
                        format!("{{{counts}}}"),
                        "write `{n}`, `{n,}` or `{n,m}` without spaces",
                    ));
                }
            }
            ('(', false) if chars.next_if_eq(&'?').is_some() && chars.next() != Some(':') => {
                return Err((
                    "(?".to_owned(),
                    "use `(..)` or `(?:..)`, and spell out both cases, as in `[a-zA-Z]`",
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

fn escape(chars: &mut Peekable<Chars<'_>>, in_class: bool) -> Result<(), Unportable> {
    let Some(c) = chars.next() else { return Ok(()) };
    let is_shared = match c {
        'x' | 'u' | 'b' | 'B' if chars.peek() == Some(&'{') => false,
        'S' | 'b' | 'B' => !in_class,
        '-' => in_class,
        _ => "dDwWsnrtfvxu^$\\.*+?()[]{}|/".contains(c),
    };
    match c {
        _ if is_shared => Ok(()),
        'A' | 'z' => Err((format!("\\{c}"), "write `^` and `$`")),
        _ if c.is_ascii_alphanumeric() => {
            Err((format!("\\{c}"), "list the characters, or write `\\uXXXX`"))
        }
        _ => Err((format!("\\{c}"), "remove the backslash")),
    }
}
