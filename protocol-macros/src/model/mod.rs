//! What each macro was told, checked against the rules of the DSL.

mod block;
mod brand;
mod error;
mod fields;
mod graph;
mod header;
mod listed_modules;
mod method;
mod object;
mod protocol;
mod string_enum;

use proc_macro2::{Ident, TokenStream};

pub use block::Block;
pub use brand::Brand;
pub use error::{ErrorDecl, ErrorSet, ListedError};
pub use fields::{Field, FieldKind};
pub use graph::Graph;
pub use method::{Method, Payload};
pub use object::{Form, Object, Variant};
pub use protocol::{Catalog, Holds, Listed, ListedMethod, Protocol};
pub use string_enum::StringEnum;

use crate::report::Report;
use crate::syntax::{Attributes, Keys, Takes, Type};

/// What every declaration in a layer starts with.
#[derive(Clone)]
pub struct Head {
    pub attributes: Attributes,
    pub layer: Type,
    pub name: Ident,
}

impl Head {
    fn new(keys: &mut Keys, name: Ident, report: &mut Report) -> Self {
        let attributes = std::mem::take(&mut keys.attributes).restrict(Takes::Derives, report);
        Self { attributes, layer: keys.require_type("layer = <a name from layers!>"), name }
    }

    /// For a declaration with a plain `name` key.
    fn named(keys: &mut Keys, report: &mut Report) -> Option<Self> {
        let name = keys.require("name = TypeName", report)?.name(report)?;
        Some(Self::new(keys, name, report))
    }
}

/// The keys of a declaration, unless a `cfg` has switched it off.
fn keys(kind: &str, input: TokenStream, report: &mut Report) -> Option<Keys> {
    let known: &[_] = match kind {
        "rpc" => &[
            "layer",
            "method",
            "params",
            "result",
            "caller",
            "errors",
            "idempotent",
            "long_running",
            "name",
        ],
        "notification" => &["layer", "method", "params", "caller", "name"],
        "entity" => &["layer", "name", "fields"],
        "tagged" => &["layer", "name", "tag", "variants"],
        "union" => &["layer", "name", "variants"],
        "brand" => &["layer", "name", "base", "pattern", "min", "max", "secret"],
        "string_enum" => &["layer", "name", "values"],
        "error" => &["layer", "name", "code", "message", "data"],
        "error_set" => &["name", "errors"],
        _ => return None,
    };
    Some(Keys::parse(&format!("{kind}!"), input, known, report)).filter(|keys| !keys.attributes.off)
}
