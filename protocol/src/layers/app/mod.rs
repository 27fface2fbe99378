//! Apps that moderate tasks: their manifests, their callbacks and dispatch leases.

pub(crate) mod apps;
pub(crate) mod callbacks;
pub(crate) mod dispatch;

pub use apps::*;
pub use callbacks::*;
pub use dispatch::*;
