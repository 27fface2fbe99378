//! The rules that need types, not tokens. They run during constant evaluation, and a failure is a
//! compile error at the user's own token.

pub(crate) mod flattening;
pub(crate) mod message;
mod types;

pub use flattening::flattened;
pub(crate) use types::may_use;
pub use types::{Literal, default, member, required_member, used_type};
