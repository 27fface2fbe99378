//! What each macro was told, checked against the rules of the DSL.

mod block;
mod brand;
mod error;
mod fields;
mod graph;
mod head;
mod header;
mod listed_modules;
mod method;
mod object;
mod payload;
mod protocol;
mod string_enum;

pub use block::Block;
pub use brand::Brand;
pub use error::{ErrorDecl, ErrorSet, ListedError};
pub use fields::{Field, FieldKind};
pub use graph::Graph;
pub use head::Head;
pub use method::Method;
pub use object::{Form, Object, Variant};
pub use payload::Payload;
pub use protocol::{Catalog, Holds, Listed, ListedMethod, Protocol};
pub use string_enum::StringEnum;
