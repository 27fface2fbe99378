//! The error of reading or building a value.

use std::borrow::Cow;
use std::fmt::{self, Display};

/// A string longer than a uuid may be a credential in the wrong place, so it is never quoted.
const LONGEST_QUOTE: usize = 36;

/// Keys are cut here in a path, so that an error is small whatever the input.
const LONGEST_KEY: usize = 200;

/// An error lists at most so many of the values or keys that it expected.
const MOST_CHOICES: usize = 40;

/// Why a value was refused: where, what was expected there, and what was found.
#[derive(Clone, PartialEq, Eq)]
pub struct Invalid(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    cause: Cause,
    path: String,
    expected: Cow<'static, str>,
    found: Cow<'static, str>,
    /// Of the innermost union that no variant fits, the variant that came closest.
    closest: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    Syntax,
    Depth,
    /// Reading on would take too much memory or time.
    Limit,
    /// `found` is a piece of the input.
    Quoted,
    /// `found` only describes the input.
    Described,
    /// `found` names a key that stands twice.
    Duplicate,
    /// A required member is not there.
    Missing,
}

impl Invalid {
    /// An error that reads "expected `expected`, found `found`".
    #[cold]
    pub fn new(
        expected: impl Into<Cow<'static, str>>,
        found: impl Into<Cow<'static, str>>,
    ) -> Self {
        let (expected, found) = (expected.into(), found.into());
        Self(Box::new(Details {
            cause: Cause::Described,
            path: String::new(),
            expected,
            found,
            closest: None,
        }))
    }

    /// The JSON Pointer of the value at fault. It is empty for the document itself.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// What would have been valid there.
    pub fn expected(&self) -> &str {
        &self.0.expected
    }

    /// What stood there. It never holds a secret, nor a long string.
    pub fn found(&self) -> &str {
        &self.0.found
    }

    /// The error without its path.
    pub fn message(&self) -> String {
        let closest = self.0.closest.map(|variant| format!("; the closest variant is `{variant}`"));
        format!(
            "expected {}, found {}{}",
            self.0.expected,
            self.0.found,
            closest.unwrap_or_default()
        )
    }

    /// The same error, seen from the object that holds the value under `key`.
    #[cold]
    #[must_use]
    pub fn under(mut self, key: &str) -> Self {
        self.0.path.insert_str(0, &pointer_segment(&shorten(key, LONGEST_KEY)));
        self.0.path.insert(0, '/');
        self
    }

    #[cold]
    pub(crate) fn at_index(self, index: usize) -> Self {
        self.under(itoa::Buffer::new().format(index))
    }

    #[cold]
    pub(crate) fn of_string(expected: impl Into<Cow<'static, str>>, found: &str) -> Self {
        match found.chars().count() {
            ..=LONGEST_QUOTE => Self::new(expected, format!("{found:?}")).caused_by(Cause::Quoted),
            length => Self::new(expected, format!("another string, of {length} characters")),
        }
    }

    #[cold]
    pub(crate) fn of_number(expected: impl Into<Cow<'static, str>>, found: impl Display) -> Self {
        let found = shorten(&found.to_string(), LONGEST_QUOTE).into_owned();
        Self::new(expected, found).caused_by(Cause::Quoted)
    }

    #[cold]
    pub(crate) fn of_pattern(pattern: &str, found: &str) -> Self {
        Self::of_string(format!("a match of {}", shorten(pattern, LONGEST_KEY)), found)
    }

    #[cold]
    pub(crate) fn of_count(unit: &str, min: usize, max: usize, found: usize) -> Self {
        Self::new(count_range(unit, min, max), found.to_string())
    }

    #[cold]
    pub(crate) fn duplicate(key: &str) -> Self {
        let found = format!("the duplicate key {}", quote(key));
        Self::new("each key once", found).caused_by(Cause::Duplicate).under(key)
    }

    #[cold]
    pub(crate) fn repeated_item(index: usize) -> Self {
        Self::new("each item once", "one that stands earlier too").at_index(index)
    }

    #[cold]
    pub(crate) fn missing(key: &str) -> Self {
        Self::new(format!("the required member {key:?}"), "nothing")
            .caused_by(Cause::Missing)
            .under(key)
    }

    #[cold]
    pub(crate) fn unknown_key(key: &str, known: &[&str]) -> Self {
        let expected = if known.is_empty() { "no members".to_owned() } else { one_of(known) };
        Self::new(expected, format!("the unknown member {}", quote(key))).under(key)
    }

    #[cold]
    pub(crate) fn too_deep(limit: usize) -> Self {
        Self::new(format!("a nesting depth of at most {limit} levels"), "a deeper value")
            .caused_by(Cause::Depth)
    }

    #[cold]
    pub(crate) fn too_much_memory(limit: usize) -> Self {
        Self::new(format!("a value that takes at most {limit} bytes of memory"), "a larger one")
            .caused_by(Cause::Limit)
    }

    /// The same error, as that of a union in which `variant` came closest.
    #[cold]
    pub(crate) fn of_closest(mut self, variant: &'static str) -> Self {
        if !self.ends_all_reading() {
            self.0.closest.get_or_insert(variant);
        }
        self
    }

    /// Whether the text is at fault whatever type it is read as.
    pub(crate) fn ends_all_reading(&self) -> bool {
        matches!(self.0.cause, Cause::Syntax | Cause::Depth | Cause::Limit)
    }

    /// Removes whatever the error quotes from the input.
    #[cold]
    pub(crate) fn redacted(mut self) -> Self {
        if self.0.cause == Cause::Quoted {
            self.0.found = "<redacted>".into();
        }
        self
    }

    /// Removes every key that lies within the value at `path`, if the error is in that value.
    #[cold]
    pub(crate) fn without_keys_below(mut self, path: &str) -> Self {
        if self.0.path.strip_prefix(path).is_some_and(|rest| rest.starts_with('/')) {
            self.0.path.truncate(path.len());
            if self.0.cause == Cause::Duplicate {
                self.0.found = "a duplicate key somewhere within".into();
            }
        }
        self
    }

    pub(crate) fn caused_by(mut self, cause: Cause) -> Self {
        self.0.cause = cause;
        self
    }

    pub(crate) fn cause(&self) -> Cause {
        self.0.cause
    }
}

impl Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.path.is_empty() {
            write!(f, "{}: ", printable(&self.0.path))?;
        }
        f.write_str(&self.message())
    }
}

impl fmt::Debug for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Invalid({self})")
    }
}

impl std::error::Error for Invalid {}

impl From<std::convert::Infallible> for Invalid {
    fn from(never: std::convert::Infallible) -> Self {
        match never {}
    }
}

/// `key` as one step of a JSON Pointer.
pub(crate) fn pointer_segment(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// `text` with its control characters escaped, so that it cannot steer a terminal or forge a line.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let turns_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || turns_direction {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// A name from the input, quoted and of bounded length.
pub(crate) fn quote(name: &str) -> String {
    format!("{:?}", shorten(name, LONGEST_KEY))
}

pub(crate) fn shorten(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

pub(crate) fn one_of(choices: &[&str]) -> String {
    one_of_shown(choices.iter().map(|choice| quote(choice)))
}

/// "one of 1, 2, 3", for choices that are already spelt as JSON.
pub(crate) fn one_of_shown(choices: impl ExactSizeIterator<Item = String>) -> String {
    let unshown = choices.len().saturating_sub(MOST_CHOICES);
    match Vec::from_iter(choices.take(MOST_CHOICES)).as_slice() {
        [only] => only.clone(),
        shown if unshown > 0 => format!("one of {} and {unshown} more", shown.join(", ")),
        shown => format!("one of {}", shown.join(", ")),
    }
}

/// "1 to 8 characters", "at least 1 item".
pub(crate) fn count_range(unit: &str, min: usize, max: usize) -> String {
    let counted = |n: usize| format!("{n} {unit}{}", if n == 1 { "" } else { "s" });
    match (min, max) {
        _ if min == max => format!("exactly {}", counted(min)),
        (_, usize::MAX) => format!("at least {}", counted(min)),
        (0, _) => format!("at most {}", counted(max)),
        _ => format!("{min} to {}", counted(max)),
    }
}
