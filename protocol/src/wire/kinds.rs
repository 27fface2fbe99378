//! Sets of the kinds of JSON value, which a value's first byte tells apart.

/// Some of the six kinds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const STRING: Self = Self(1);
    pub(crate) const NUMBER: Self = Self(1 << 1);
    pub(crate) const BOOLEAN: Self = Self(1 << 2);
    pub(crate) const ARRAY: Self = Self(1 << 3);
    pub(crate) const OBJECT: Self = Self(1 << 4);
    pub(crate) const NULL: Self = Self(1 << 5);
    pub(crate) const ALL: Self = Self((1 << 6) - 1);
    /// Stands for kinds that a constant cannot know, since the type may hold itself.
    pub(crate) const UNKNOWN: Self = Self(1 << 6);

    const NAMES: [&str; 6] = ["a string", "a number", "a boolean", "an array", "an object", "null"];

    /// The kind of the value that begins with `byte`.
    pub(crate) const fn starting_with(byte: u8) -> Self {
        match byte {
            b'"' => Self::STRING,
            b'-' | b'0'..=b'9' => Self::NUMBER,
            b't' | b'f' => Self::BOOLEAN,
            b'[' => Self::ARRAY,
            b'{' => Self::OBJECT,
            b'n' => Self::NULL,
            _ => Self::NONE,
        }
    }

    pub(crate) const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) const fn surely_has(self, kind: Self) -> bool {
        self.0 & kind.0 != 0
    }

    pub(crate) const fn may_have(self, kind: Self) -> bool {
        self.surely_has(kind.or(Self::UNKNOWN))
    }

    /// "a string, an array or null".
    pub(crate) fn described(self) -> String {
        let named = Self::NAMES.iter().enumerate().filter(|(bit, _)| self.may_have(Self(1 << bit)));
        match Vec::from_iter(named.map(|(_, name)| *name)).split_last() {
            None => "no value".to_owned(),
            Some((only, [])) => (*only).to_owned(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
        }
    }
}
