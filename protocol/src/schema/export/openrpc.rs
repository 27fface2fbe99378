//! OpenRPC 1.3.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Identifiers;
use crate::schema::bundle::{Bundle, ErrorEntry, MethodEntry, referent};
use crate::schema::draft07::{Holds, Kind, Schemas, holds, member, member_names, required};
use crate::schema::print::pretty;
use crate::schema::render::keywords;

pub(super) fn document(bundle: &Bundle) -> String {
    let export = Export {
        schemas: Schemas::of(bundle),
        names: Identifiers::default().of_definitions(bundle),
        errors: bundle.errors.iter().map(|error| (error.code, error)).collect(),
    };
    let mut error_names = Identifiers::default();
    let errors: Vec<_> =
        bundle.errors.iter().map(|error| (error_names.claim(&error.name), error)).collect();
    let data =
        errors.iter().filter_map(|(name, error)| Some((name, export.schema(error.data.as_ref()?))));
    let definitions =
        bundle.definitions().into_iter().map(|(name, it)| (&export.names[name], export.schema(it)));
    let layers =
        bundle.layers.iter().map(|layer| json!({ "name": layer.name, "mayUse": layer.may_use }));
    let document = json!({
        "openrpc": "1.3.2",
        "info": { "title": bundle.name, "version": bundle.version },
        "methods": Value::from_iter(bundle.methods.iter().map(|(name, entry)| export.method(name, entry))),
        "components": {
            "schemas": Value::from_iter(definitions),
            "errors": Value::from_iter(errors.iter().map(|(name, error)| (name, error_object(error)))),
        },
        "x-layers": Value::from_iter(layers),
        // OpenRPC's `data` is a value, not a schema.
        "x-error-data": Value::from_iter(data),
    });
    pretty(&document, &["openrpc", "info", "methods"])
}

fn error_object(error: &ErrorEntry) -> Value {
    json!({ "code": error.code, "message": error.message })
}

struct Export<'a> {
    schemas: Schemas<'a>,
    names: BTreeMap<&'a str, String>,
    errors: BTreeMap<i64, &'a ErrorEntry>,
}

impl<'a> Export<'a> {
    fn method(&self, name: &str, entry: &'a MethodEntry) -> Value {
        let errors = entry.errors.iter().map(|code| error_object(self.errors[code]));
        keywords([
            ("name", Some(name.into())),
            ("description", entry.description.as_deref().map(Value::from)),
            ("deprecated", entry.deprecated.then_some(true.into())),
            ("paramStructure", Some("by-name".into())),
            ("params", Some(self.params(&entry.params))),
            (
                "result",
                entry
                    .result
                    .as_ref()
                    .map(|it| json!({ "name": "result", "schema": self.schema(it) })),
            ),
            ("errors", entry.result.as_ref().map(|_| errors.collect())),
            ("x-layer", Some(entry.layer.as_str().into())),
            ("x-caller", Some(entry.caller.as_deref().unwrap_or(entry.sender.name()).into())),
            ("x-sender", Some(entry.sender.name().into())),
            ("x-catalogs", Some(entry.catalogs.clone().into())),
            ("x-idempotent", entry.result.as_ref().map(|_| entry.idempotent.into())),
            // A list of params can say neither that it is closed nor that it is a union.
            ("x-params", Some(self.schema(&entry.params))),
        ])
    }

    /// The members of all arms. One is required if every arm requires it, and those come first.
    fn params(&self, schema: &'a Value) -> Value {
        let cases = self.schemas.cases(&self.schemas.site(schema, String::new())).endless;
        let arms: Vec<_> = cases
            .iter()
            .filter(|case| case.kind == Kind::Object)
            .map(|case| case.site.schema)
            .collect();
        let mut params: Vec<(&str, Vec<&Value>, usize)> = Vec::new();
        let mut places = BTreeMap::new();
        for arm in &arms {
            let required = required(arm);
            for name in member_names(arm).into_iter().filter(|name| !name.is_empty()) {
                let place = *places.entry(name).or_insert(params.len());
                params.resize(params.len().max(place + 1), (name, Vec::new(), 0));
                let (_, schemas, requiring) = &mut params[place];
                schemas.extend(Some(member(arm, name)).filter(|it| !schemas.contains(it)));
                *requiring += usize::from(required.contains(&name));
            }
        }
        params.sort_by_key(|(.., requiring)| *requiring < arms.len());
        let descriptor = |(name, schemas, requiring): (&str, Vec<&Value>, usize)| {
            let schema = match schemas[..] {
                [only] => self.schema(only),
                _ => json!({ "anyOf": Value::from_iter(schemas.iter().map(|it| self.schema(it))) }),
            };
            keywords([
                ("name", Some(name.into())),
                ("description", schemas[0].get("description").cloned()),
                ("required", Some((requiring == arms.len()).into())),
                ("schema", Some(schema)),
            ])
        };
        params.into_iter().map(descriptor).collect()
    }

    /// `schema` with its references pointing into `components`.
    fn schema(&self, schema: &Value) -> Value {
        let Value::Object(keywords) = schema else { return schema.clone() };
        let converted = keywords.iter().map(|(keyword, value)| {
            let value = match (holds(keyword, value), value) {
                (Holds::Schema, _) => self.schema(value),
                (Holds::Schemas, Value::Array(all)) => {
                    all.iter().map(|it| self.schema(it)).collect()
                }
                (Holds::NamedSchemas, Value::Object(all)) => {
                    all.iter().map(|(name, it)| (name, self.schema(it))).collect()
                }
                (_, Value::String(reference)) if keyword == "$ref" => {
                    let name = referent(reference).unwrap_or_default();
                    format!("#/components/schemas/{}", self.names[name.as_str()]).into()
                }
                _ => value.clone(),
            };
            (keyword, value)
        });
        converted.collect()
    }
}
