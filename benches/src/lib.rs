//! What the two programs share.

pub mod timing;
pub mod town;
