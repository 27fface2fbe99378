//! Tasks, the conversations within them, and messages.

pub(crate) mod conversations;
pub(crate) mod messages;
pub(crate) mod tasks;

pub use conversations::*;
pub use messages::*;
pub use tasks::*;
