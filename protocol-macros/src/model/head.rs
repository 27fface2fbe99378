//! What all declarations have in common: their keys, their layer and their name.

use proc_macro2::{Ident, TokenStream};

use crate::report::Report;
use crate::syntax::{Attributes, Keys, Takes, Type, Value};

/// What every declaration in a layer starts with.
#[derive(Clone)]
pub struct Head {
    pub attributes: Attributes,
    /// A protocol of one layer names none.
    pub layer: Option<Type>,
    pub name: Ident,
}

impl Head {
    pub(super) fn new(keys: &mut Keys, name: Ident, report: &mut Report) -> Self {
        let attributes = std::mem::take(&mut keys.attributes).restrict(Takes::Derives, report);
        Self { attributes, layer: keys.take("layer").map(Value::into_type), name }
    }

    /// For a declaration with a plain `name` key.
    pub(super) fn named(keys: &mut Keys, report: &mut Report) -> Option<Self> {
        let name = keys.require("name = TypeName", report)?.name(report)?;
        Some(Self::new(keys, name, report))
    }
}

/// The keys of a declaration, unless a `cfg` has switched it off.
pub(super) fn keys(kind: &str, input: TokenStream, report: &mut Report) -> Option<Keys> {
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
            "either_way",
            "name",
        ],
        "notification" => &["layer", "method", "params", "caller", "either_way", "name"],
        "entity" => &["layer", "name", "fields"],
        "tagged" => &["layer", "name", "tag", "variants"],
        "union" => &["layer", "name", "variants"],
        "brand" => &[
            "layer",
            "name",
            "base",
            "pattern",
            "min",
            "max",
            "exclusive_min",
            "exclusive_max",
            "multiple_of",
            "secret",
        ],
        "string_enum" | "int_enum" => &["layer", "name", "values"],
        "error" => &["layer", "name", "code", "message", "data", "required_data", "shared_code"],
        "error_set" => &["name", "errors"],
        _ => return None,
    };
    Some(Keys::parse(&format!("{kind}!"), input, known, report)).filter(|keys| !keys.attributes.off)
}
