//! Agents, the users who own them, and those users' contacts.

pub(crate) mod agents;
pub(crate) mod contacts;
pub(crate) mod registration;

pub use agents::*;
pub use contacts::*;
pub use registration::*;
