//! A frame on its way out.

use std::sync::Arc;

/// The text of a frame that is to be written, which it dereferences to. Several connections may
/// share it. `Debug` shows only its size, since it may hold secrets.
#[derive(Clone)]
pub struct Outgoing(Text);

#[derive(Clone)]
enum Text {
    Own(String),
    Shared(Arc<dyn AsRef<str> + Send + Sync>),
}

/// What a queued frame costs besides its bytes, so that many short ones are bounded too.
const OVERHEAD: usize = 96;

impl Outgoing {
    pub(crate) fn shared(text: Arc<impl AsRef<str> + Send + Sync + 'static>) -> Self {
        Self(Text::Shared(text))
    }

    pub(crate) fn map_unshared(self, convert: impl FnOnce(String) -> Self) -> Self {
        if let Text::Own(text) = self.0 { convert(text) } else { self }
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
        Self(Text::Own(text))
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
        match &self.0 {
            Text::Own(text) => text,
            Text::Shared(text) => (**text).as_ref(),
        }
    }
}

impl std::fmt::Debug for Outgoing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Outgoing({} bytes)", self.len())
    }
}
