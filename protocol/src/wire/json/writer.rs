//! Writing compact JSON.

use serde_json::Value;

use super::scan::plain_run_end;
use crate::wire::sharing::Sharing;
use crate::wire::{Invalid, MAX_SAFE_INTEGER};

/// JSON text in the making. Pass it to [`Wire::write`](crate::wire::Wire::write) to add one value.
pub struct Writer {
    text: String,
    depth: usize,
    max_depth: usize,
    /// The most levels that the value has had, or would have had without the limit.
    height: usize,
    pub(crate) sharing: Sharing,
}

impl std::fmt::Debug for Writer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Writer").field("bytes", &self.text.len()).finish_non_exhaustive()
    }
}

impl Writer {
    #[inline]
    pub(crate) fn new(max_depth: usize, capacity: usize) -> Self {
        Self {
            text: String::with_capacity(capacity),
            depth: 0,
            max_depth,
            height: 0,
            sharing: Sharing::default(),
        }
    }

    #[inline]
    pub(crate) fn finish(self) -> Result<String, Invalid> {
        if self.height > self.max_depth {
            return Err(Invalid::too_deep(self.max_depth));
        }
        Ok(self.text)
    }

    /// The text and its number of levels. Whatever lay past the depth limit is `null` in it.
    pub(crate) fn into_parts(self) -> (String, usize) {
        (self.text, self.height)
    }

    /// `value` as JSON text, cut off one level past `max_depth` so that a reader reports the place.
    pub(crate) fn print_value(value: &Value, max_depth: usize) -> String {
        let mut writer = Self::new(max_depth + 1, 256);
        writer.value(value);
        writer.text
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::String(string) => self.string(string),
            Value::Array(items) => self.array(items, |item, writer| writer.value(item)),
            Value::Object(members) => self.map(members, |(key, value), writer| {
                writer.string(key);
                writer.push(":");
                writer.value(value);
            }),
            Value::Null | Value::Bool(_) | Value::Number(_) => self.push(&value.to_string()),
        }
    }

    /// How many arrays and objects are open.
    #[inline]
    pub(crate) const fn depth(&self) -> usize {
        self.depth
    }

    /// Appends text that is already JSON.
    #[inline(always)]
    pub(crate) fn push(&mut self, json: &str) {
        self.text.push_str(json);
    }

    /// Appends a whole value of `height` levels.
    pub(crate) fn raw(&mut self, json: &str, height: usize) {
        self.height = self.height.max(self.depth + height);
        self.push(json);
    }

    pub(crate) fn integer(&mut self, value: impl itoa::Integer) {
        self.push(itoa::Buffer::new().format(value));
    }

    /// Whole numbers are written without a fraction, as JavaScript writes them.
    pub(crate) fn float(&mut self, finite: f64) {
        if finite.fract() == 0.0 && finite.abs() <= MAX_SAFE_INTEGER as f64 {
            self.integer(finite as i64);
        } else {
            self.push(zmij::Buffer::new().format_finite(finite));
        }
    }

    /// A string that is known to need no escapes.
    #[inline(always)]
    pub(crate) fn plain_string(&mut self, string: &str) {
        self.push("\"");
        self.push(string);
        self.push("\"");
    }

    pub(crate) fn string(&mut self, string: &str) {
        if self.text.capacity() - self.text.len() < string.len() + 2 {
            // Room for some escapes and the rest of a frame, so that one long text grows it once.
            self.text.reserve(string.len() + string.len() / 8 + 128);
        }
        self.push("\"");
        let mut start = 0;
        loop {
            let end = plain_run_end(string.as_bytes(), start);
            self.push(&string[start..end]);
            let Some(&special) = string.as_bytes().get(end) else { break };
            self.escape(special);
            start = end + 1;
        }
        self.push("\"");
    }

    #[inline(always)]
    fn escape(&mut self, byte: u8) {
        match byte {
            b'\n' => self.push("\\n"),
            b'"' => self.push("\\\""),
            b'\\' => self.push("\\\\"),
            b'\t' => self.push("\\t"),
            b'\r' => self.push("\\r"),
            0x08 => self.push("\\b"),
            0x0C => self.push("\\f"),
            _ => {
                self.push("\\u00");
                let digits =
                    [byte >> 4, byte & 0xF].map(|digit| char::from_digit(digit.into(), 16));
                self.text.extend(digits.into_iter().flatten());
            }
        }
    }

    /// Runs `contents` one level down. Past the limit it does not, which bounds the stack.
    #[inline(always)]
    fn nested(&mut self, open: &str, close: &str, contents: impl FnOnce(&mut Self)) {
        self.height = self.height.max(self.depth + 1);
        if self.depth >= self.max_depth {
            return self.push("null");
        }
        self.depth += 1;
        self.push(open);
        contents(self);
        self.push(close);
        self.depth -= 1;
    }

    #[inline]
    pub(crate) fn array<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        write: impl FnMut(T, &mut Self),
    ) {
        self.nested("[", "]", |writer| writer.separated(items, write));
    }

    /// An object with free keys. `write` writes a key, a colon and a value.
    pub(crate) fn map<T>(
        &mut self,
        entries: impl IntoIterator<Item = T>,
        write: impl FnMut(T, &mut Self),
    ) {
        self.nested("{", "}", |writer| writer.separated(entries, write));
    }

    #[inline]
    fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(T, &mut Self),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.push(",");
            }
            write(item, self);
        }
    }

    /// An object with declared keys.
    #[doc(hidden)]
    #[inline(always)]
    pub fn object(&mut self, members: impl FnOnce(&mut ObjectWriter<'_>)) {
        self.nested("{", "}", |writer| members(&mut ObjectWriter { writer, empty: true }));
    }
}

/// Writes the members of one declared object.
#[derive(Debug)]
pub struct ObjectWriter<'w> {
    writer: &'w mut Writer,
    empty: bool,
}

impl ObjectWriter<'_> {
    /// Adds the members of the object that `write` writes.
    pub(crate) fn splice(&mut self, write: impl FnOnce(&mut Writer)) {
        let start = self.writer.text.len();
        self.writer.depth -= 1;
        write(self.writer);
        self.writer.depth += 1;
        self.writer.text.pop();
        let has_members = self.writer.text.len() > start + 1;
        self.writer
            .text
            .replace_range(start..=start, if has_members && !self.empty { "," } else { "" });
        self.empty &= !has_members;
    }

    /// Writes `literal`, which is a comma and a key, and perhaps its value: `,"taskId":`.
    #[inline(always)]
    pub fn key(&mut self, literal: &'static str) -> &mut Writer {
        // Two calls, so that each copies a constant length.
        if self.empty {
            self.writer.push(&literal[1..]);
        } else {
            self.writer.push(literal);
        }
        self.empty = false;
        self.writer
    }
}
