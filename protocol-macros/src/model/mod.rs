//! What each macro was told, checked against the rules of the DSL.

mod bases;
mod beneath;
mod block;
mod brand;
mod callers;
mod catalogs;
mod enumeration;
mod error;
mod fields;
mod graph;
mod head;
mod header;
mod implied;
mod inherit;
mod lines;
mod listed_modules;
mod method;
mod object;
mod payload;
mod protocol;
pub mod upward;
#[cfg(test)]
mod upward_tests;
mod variants;

pub use bases::{Part, alias as base_alias};
pub use beneath::{Above, LayerBeneath, describe as describe_marker};
pub use block::Block;
pub use brand::{BOUNDS, Brand};
pub use catalogs::{Catalog, Form as CatalogForm, Holds};
pub use enumeration::Enumeration;
pub use error::{ErrorDecl, ErrorSet, ListedError};
pub use fields::{Field, FieldKind};
pub use graph::Graph;
pub use head::Head;
pub use lines::{Listed, ListedMethod};
pub use method::Method;
pub use object::{Brackets, Form, Object};
pub use payload::Payload;
pub use protocol::{Extends, Protocol};
pub use variants::{Style, Variant};
