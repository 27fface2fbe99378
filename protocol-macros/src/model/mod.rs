//! What each macro was told, checked against the rules of the DSL.

mod bases;
mod beneath;
mod block;
mod brand;
mod catalogs;
mod error;
mod fields;
mod graph;
mod head;
mod header;
mod inherit;
mod lines;
mod listed_modules;
mod method;
mod object;
mod payload;
mod protocol;
mod string_enum;
pub mod upward;
#[cfg(test)]
mod upward_tests;

pub use bases::{Part, alias as base_alias};
pub use beneath::{Above, LayerBeneath, describe as describe_marker};
pub use block::Block;
pub use brand::Brand;
pub use catalogs::{Catalog, Form as CatalogForm, Holds};
pub use error::{ErrorDecl, ErrorSet, ListedError};
pub use fields::{Field, FieldKind};
pub use graph::Graph;
pub use head::Head;
pub use lines::{Listed, ListedMethod};
pub use method::Method;
pub use object::{Form, Object, Variant};
pub use payload::Payload;
pub use protocol::{Extends, Protocol};
pub use string_enum::StringEnum;
