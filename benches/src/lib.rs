//! What the programs share.

pub mod load;
pub mod timing;
pub mod town;
