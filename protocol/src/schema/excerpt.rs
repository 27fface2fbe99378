//! One method or one catalog as a schema that needs no other file.

use super::bundle::{Bundle, ErrorEntry, MethodEntry};
use super::graph::NodeId;
use super::print::{array, object, pretty};
use super::reference::reference_to;
use crate::wire::JsonValue;

/// A draft-07 schema with every definition that it refers to. `Display` prints it indented.
#[derive(Debug, Clone, PartialEq)]
pub struct Excerpt(JsonValue);

impl Bundle {
    /// The schema of the frames of one method, if it has one of that name.
    ///
    /// Its `properties` are `method`, `params` and, for a call, `result` and `error`. So it judges
    /// a request, a notification or a response as a whole.
    ///
    /// ```
    /// # #[cfg(feature = "moltzap")] {
    /// use moltzap_protocol::{catalog::Protocol, schema::Bundle};
    ///
    /// let schema = Bundle::of::<Protocol>()?.method_schema("task/list").unwrap().to_value();
    /// assert_eq!(schema["properties"]["params"]["anyOf"][0]["$ref"], "#/definitions/TaskListParams");
    /// assert_eq!(schema["definitions"]["TaskId"]["format"], "uuid");
    /// # }
    /// # Ok::<(), moltzap_protocol::schema::BundleError>(())
    /// ```
    pub fn method_schema(&self, name: &str) -> Option<Excerpt> {
        let method = self.method(name)?;
        Some(self.excerpt(self.frame_keywords(method), &[method]))
    }

    /// The schema of the requests or notifications of one catalog, if it has one of that name. It is
    /// an `anyOf` of the [schemas of its methods](Self::method_schema).
    pub fn catalog_schema(&self, name: &str) -> Option<Excerpt> {
        self.catalogs().get(name)?;
        let methods = Vec::from_iter(self.members_of(name));
        let arms = methods.iter().map(|method| object(self.frame_keywords(method)));
        let keywords = vec![
            ("title", Some(name.into())),
            ("type", Some("object".into())),
            ("required", Some(array(["method"]))),
            // Draft-07 has no empty `anyOf`.
            if methods.is_empty() {
                ("not", Some(true.into()))
            } else {
                ("anyOf", Some(array(arms)))
            },
        ];
        Some(self.excerpt(keywords, &methods))
    }

    fn frame_keywords(&self, method: &MethodEntry) -> Keywords {
        let may_be_absent = self.takes_absent_params(method);
        let params = match may_be_absent {
            true => one("anyOf", array([self.schema(method.params), one("type", "null")])),
            false => self.schema(method.params),
        };
        let members = object([
            ("method", Some(one("const", &method.name))),
            ("params", Some(params)),
            ("result", method.result.map(|result| self.schema(result))),
            ("error", method.result.map(|_| self.error_schema(method))),
        ]);
        vec![
            ("title", Some((&method.name).into())),
            ("description", method.description.as_ref().map(Into::into)),
            ("deprecated", method.deprecation.as_ref().map(|_| true.into())),
            ("type", Some("object".into())),
            ("properties", Some(members)),
            ("dependencies", (!may_be_absent).then(|| one("method", array(["params"])))),
        ]
    }

    /// Params that are left out, or `null`, count as `{}` or as `[]`.
    fn takes_absent_params(&self, method: &MethodEntry) -> bool {
        let empty = [object([("", None); 0]), array([""; 0])];
        empty.iter().any(|params| self.graph().takes(method.params, params) == Some(true))
    }

    /// A receiver takes any code, and checks the data of those that it knows.
    fn error_schema(&self, method: &MethodEntry) -> JsonValue {
        let data_of = |error: &ErrorEntry| {
            object([
                ("title", Some((&error.name).into())),
                ("properties", Some(object([("data", error.data.map(|it| self.schema(it)))]))),
                ("required", error.requires_data.then(|| array(["data"]))),
            ])
        };
        let mut errors = Vec::from_iter(self.errors_of(method));
        errors.sort_by_key(|error| std::cmp::Reverse(error.code));
        let declared =
            Vec::from_iter(errors.chunk_by(|a, b| a.code == b.code).map(|with_one_code| {
                let data = match with_one_code {
                    [only] => data_of(only),
                    several => one("anyOf", array(several.iter().copied().map(data_of))),
                };
                let has_code = one("properties", one("code", one("const", with_one_code[0].code)));
                object([("if", Some(has_code)), ("then", Some(data))])
            }));
        let members = [("code", "integer"), ("message", "string")];
        object([
            ("type", Some("object".into())),
            ("required", Some(array(members.map(|(name, _)| name)))),
            (
                "properties",
                Some(object(members.map(|(name, kind)| (name, Some(one("type", kind)))))),
            ),
            ("allOf", (!declared.is_empty()).then(|| array(declared))),
        ])
    }

    fn schema(&self, id: NodeId) -> JsonValue {
        self.graph().to_schema(id, &reference_to)
    }

    fn excerpt(&self, mut keywords: Keywords, methods: &[&MethodEntry]) -> Excerpt {
        let roots = methods.iter().flat_map(|method| {
            self.errors_of(method)
                .filter_map(|error| error.data)
                .chain(method.result)
                .chain([method.params])
        });
        let reached = self.graph().definitions_reached_from(roots);
        let definitions = self.graph().definitions().filter(|(_, id)| reached.contains(id));
        keywords.extend([
            ("$schema", Some("http://json-schema.org/draft-07/schema#".into())),
            (
                "definitions",
                Some(object(definitions.map(|(name, id)| (name, Some(self.schema(id)))))),
            ),
        ]);
        Excerpt(object(keywords))
    }
}

type Keywords = Vec<(&'static str, Option<JsonValue>)>;

fn one(key: &str, value: impl Into<JsonValue>) -> JsonValue {
    object([(key, Some(value.into()))])
}

impl Excerpt {
    /// The schema, with every number exact.
    pub const fn document(&self) -> &JsonValue {
        &self.0
    }

    /// The schema as serde_json holds it.
    pub fn to_value(&self) -> serde_json::Value {
        self.document().into()
    }
}

impl std::fmt::Display for Excerpt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&pretty(
            &self.0,
            &["$schema", "title", "description", "type", "required", "properties", "anyOf"],
        ))
    }
}
