//! From a model to tokens.
//!
//! Impls stand in a `const _` block that imports the runtime support as `__rt`, so that they depend
//! on no name in the user's scope. For the same reason their parameters' names begin with `__`, and
//! so their methods are hidden from rustdoc, which still shows each impl.

mod brand;
mod builder;
mod callback;
mod catalog;
mod enumeration;
mod error;
mod graph;
mod handlers;
mod listed;
mod method;
mod object;
mod parameters;
mod payload;
mod protocol;
mod record;
mod root;
mod view;

pub use brand::brand;
pub use enumeration::enumeration;
pub use error::{error, error_set};
pub use graph::{gather_graphs, graph};
pub use method::method;
pub use object::declared_object;
pub use protocol::{block, gather, protocol};
pub use root::Root;
