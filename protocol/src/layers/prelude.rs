//! What a file of declarations on MoltZap's layers needs: [`dsl`](crate::dsl), the layers' names and the
//! paging types. It exports no layer's items, so a `use` always shows which layer it reaches.

pub use crate::dsl::*;
pub use crate::layers::layer::{app, identity, network, task, transport};
pub use crate::layers::paging::{ListCursor, ListLimit};
