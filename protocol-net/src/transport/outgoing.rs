//! A frame on its way out.

use std::ops::Range;
use std::sync::Arc;

/// The text of a frame that is to be written, which it dereferences to. Several connections may
/// share it. `Debug` shows only its size, since it may hold secrets.
#[derive(Clone)]
pub struct Outgoing {
    text: Text,
    pub(crate) role: Role,
}

/// What a frame is to JSON-RPC. HTTP must know, since it carries each call in an exchange of its own.
#[derive(Clone, PartialEq)]
pub(crate) enum Role {
    Notification,
    /// One call or a batch, by their numbers.
    Calls(Range<u64>),
    /// One reply or a batch. A lone error has its code.
    Reply {
        error: Option<i64>,
    },
}

#[derive(Clone)]
enum Text {
    Own(String),
    Shared(Arc<dyn AsRef<str> + Send + Sync>),
}

/// What a queued frame costs besides its bytes, so that many short ones are bounded too.
const OVERHEAD: usize = 96;

impl Outgoing {
    pub(crate) fn shared(text: Arc<impl AsRef<str> + Send + Sync + 'static>) -> Self {
        Self { text: Text::Shared(text), role: Role::Notification }
    }

    pub(crate) fn map_unshared(self, convert: impl FnOnce(String) -> Self) -> Self {
        if let Text::Own(text) = self.text { convert(text).in_role(self.role) } else { self }
    }

    pub(crate) fn in_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Its text, on one line. In JSON a line break can only be whitespace.
    pub(crate) fn as_line(&self) -> std::borrow::Cow<'_, str> {
        match self.contains('\n') || self.contains('\r') {
            true => self.replace(['\n', '\r'], " ").into(),
            false => (**self).into(),
        }
    }

    /// What it counts for in a queue.
    pub(crate) fn cost(&self) -> usize {
        Self::cost_of(self)
    }

    pub(crate) const fn cost_of(text: &str) -> usize {
        text.len() + OVERHEAD
    }
}

impl From<String> for Outgoing {
    fn from(text: String) -> Self {
        Self { text: Text::Own(text), role: Role::Notification }
    }
}

impl Default for Outgoing {
    fn default() -> Self {
        String::new().into()
    }
}

impl std::ops::Deref for Outgoing {
    type Target = str;

    fn deref(&self) -> &str {
        match &self.text {
            Text::Own(text) => text,
            Text::Shared(text) => (**text).as_ref(),
        }
    }
}

impl AsRef<[u8]> for Outgoing {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl std::fmt::Debug for Outgoing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Outgoing({} bytes)", self.len())
    }
}
