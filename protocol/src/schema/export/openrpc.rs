//! OpenRPC 1.3.

use std::collections::HashMap;

use super::names;
use crate::schema::bundle::{Bundle, ErrorEntry, MethodEntry};
use crate::schema::graph::{ArrayRules, Graph, NodeId, Rules};
use crate::schema::print::{array, object, pretty_with_items};
use crate::wire::{JsonMember, JsonValue};

/// The keys of `components` may hold this character too.
const MARKER: char = '-';

impl Bundle {
    /// An OpenRPC 1.3 document. Notifications and callbacks are among its `methods`, and each has
    /// `x-layer`, `x-caller` and `x-sender`. OpenRPC has one method to a name, so a notification that
    /// has a call's name is under `x-notifications`.
    pub fn to_openrpc(&self) -> String {
        let error_keys = names::of_errors(self.errors(), MARKER);
        let export = Export { bundle: self, graph: self.graph(), error_keys: &error_keys };
        let errors = Vec::from_iter(error_keys.iter().zip(self.errors()));
        let schemas = self
            .graph()
            .definitions()
            .map(|(name, id)| (names::escaped(name, MARKER), Some(export.definition(name, id))));
        let components = object([
            ("schemas", Some(object(schemas))),
            (
                "errors",
                Some(object(errors.iter().map(|(name, error)| (name, Some(error_object(error)))))),
            ),
        ]);
        let layers = self.layers().iter().map(|it| {
            object([("name", Some((&it.name).into())), ("mayUse", Some(array(&it.may_use)))])
        });
        let deprecated_errors = Vec::from_iter(
            errors
                .iter()
                .filter_map(|(name, it)| Some((name, Some(it.deprecation.as_ref()?.into())))),
        );
        let (methods, namesakes): (Vec<_>, Vec<_>) = self
            .methods()
            .partition(|it| self.method(&it.name).is_some_and(|first| first.key() == it.key()));
        let outline = object([
            ("openrpc", Some("1.3.2".into())),
            (
                "info",
                Some(object([
                    ("title", Some(self.name().into())),
                    ("version", Some(self.protocol_version().into())),
                ])),
            ),
            ("methods", Some(array([""; 0]))),
            ("components", Some(components)),
            (
                "x-notifications",
                (!namesakes.is_empty())
                    .then(|| array(namesakes.iter().map(|it| export.method(it)))),
            ),
            ("x-layers", Some(array(layers))),
            ("x-origin", self.origin().map(Into::into)),
            ("x-request-ids", self.document().get("requestIds").cloned()),
            ("x-departures", self.document().get("departures").cloned()),
            ("x-errors", Some(object(errors.iter().map(|(key, it)| (key, Some(error_notes(it))))))),
            // An error object can have no extension, and its `data` is a value, not a schema.
            (
                "x-error-data",
                Some(object(
                    errors
                        .iter()
                        .map(|(name, error)| (name, error.data.map(|it| export.schema(it)))),
                )),
            ),
            (
                "x-deprecated-errors",
                (!deprecated_errors.is_empty()).then(|| object(deprecated_errors)),
            ),
        ]);
        pretty_with_items(
            &outline,
            &["openrpc", "info", "methods"],
            "methods",
            methods.into_iter().map(|it| export.method(it)),
            usize::MAX,
        )
    }
}

fn error_object(error: &ErrorEntry) -> JsonValue {
    object([("code", Some(error.code.into())), ("message", Some((&error.message).into()))])
}

/// What the bundle says of an error, and an error object cannot.
fn error_notes(error: &ErrorEntry) -> JsonValue {
    object([
        ("name", Some((&error.name).into())),
        ("layer", Some((&error.layer).into())),
        ("description", error.description.as_ref().map(Into::into)),
        ("dataRequired", error.requires_data.then(|| true.into())),
    ])
}

fn deprecation(note: Option<&String>) -> [(&'static str, Option<JsonValue>); 2] {
    [
        ("deprecated", note.map(|_| true.into())),
        ("x-deprecation", note.filter(|it| !it.is_empty()).map(Into::into)),
    ]
}

struct Export<'a> {
    bundle: &'a Bundle,
    graph: &'a Graph,
    /// The key of each of the bundle's errors among the components.
    error_keys: &'a [String],
}

/// One member of the params, as all their arms have it.
struct Param<'a> {
    name: &'a str,
    first: NodeId,
    schemas: Vec<JsonValue>,
    requiring_arms: usize,
}

impl Export<'_> {
    fn schema(&self, id: NodeId) -> JsonValue {
        self.graph
            .to_schema(id, &|name| format!("#/components/schemas/{}", names::escaped(name, MARKER)))
    }

    /// Generators name a type after its `title`.
    fn definition(&self, name: &str, id: NodeId) -> JsonValue {
        let schema = self.schema(id);
        let title = ("title", Some(name.into()));
        match schema.as_object().filter(|_| schema.get("$ref").is_none()) {
            Some(keywords) => {
                let others = keywords
                    .iter()
                    .map(JsonMember::pair)
                    .filter(|(keyword, _)| *keyword != "title");
                object(others.map(|(keyword, value)| (keyword, Some(value.clone()))).chain([title]))
            }
            // Draft-07 ignores whatever stands beside a reference.
            None => object([title, ("allOf", Some(array([schema])))]),
        }
    }

    fn method(&self, method: &MethodEntry) -> JsonValue {
        let result =
            |id| object([("name", Some("result".into())), ("schema", Some(self.schema(id)))]);
        // OpenRPC lets a method have each code once.
        let mut errors = Vec::from_iter(self.bundle.errors_of(method));
        errors.dedup_by_key(|error| error.code);
        let errors = errors.into_iter().map(error_object);
        let (structure, params) = self.params(method.params);
        let members = [
            ("name", Some((&method.name).into())),
            ("description", method.description.as_ref().map(Into::into)),
            ("paramStructure", Some(structure.into())),
            ("params", Some(array(params))),
            ("result", method.result.map(result)),
            ("errors", method.result.map(|_| array(errors))),
            (
                "x-errors",
                method.result.map(|_| array(method.errors.iter().map(|it| &self.error_keys[*it]))),
            ),
            ("x-layer", Some((&method.layer).into())),
            ("x-caller", Some(method.caller.as_deref().unwrap_or(method.sender.name()).into())),
            ("x-sender", Some(method.sender_name().into())),
            ("x-catalogs", Some(array(&method.catalogs))),
            ("x-idempotent", method.result.map(|_| method.is_idempotent.into())),
            // A list of params can say neither that it is closed nor that it is a union.
            ("x-params", Some(self.schema(method.params))),
        ];
        object(members.into_iter().chain(deprecation(method.deprecation.as_ref())))
    }

    /// The `paramStructure`, and the params. Only `x-params` can say that there is any number of them.
    fn params(&self, id: NodeId) -> (&'static str, Vec<JsonValue>) {
        let takes_objects = self.graph.cases(id).any(|case| case.rules.as_object().is_some());
        let array = self
            .graph
            .cases(id)
            .find_map(|case| if let Rules::Array(it) = &case.rules { Some(it) } else { None });
        match array {
            Some(array) if takes_objects => ("either", self.by_position(array)),
            Some(array) => ("by-position", self.by_position(array)),
            None => ("by-name", self.by_name(id)),
        }
    }

    fn by_position(&self, array: &ArrayRules) -> Vec<JsonValue> {
        let param = |(index, item): (usize, &NodeId)| {
            let title = self.graph.node(*item).about().title.as_ref();
            let name = title.map_or_else(|| format!("param{index}"), ToString::to_string);
            self.descriptor(&name, *item, index < array.count.min, self.schema(*item))
        };
        array.prefix.iter().enumerate().map(param).collect()
    }

    /// `described` is the node whose notes it takes.
    fn descriptor(
        &self,
        name: &str,
        described: NodeId,
        is_required: bool,
        schema: JsonValue,
    ) -> JsonValue {
        let about = self.graph.node(described).about();
        let members = [
            ("name", Some(name.into())),
            ("description", about.description.as_ref().map(Into::into)),
            ("required", Some(is_required.into())),
            ("schema", Some(schema)),
        ];
        object(members.into_iter().chain(deprecation(about.deprecation.as_ref())))
    }

    /// The members of all arms. One is required if every arm requires it, and those come first.
    fn by_name(&self, id: NodeId) -> Vec<JsonValue> {
        let arms = Vec::from_iter(self.graph.cases(id).filter_map(|case| case.rules.as_object()));
        let (mut params, mut places) = (Vec::new(), HashMap::new());
        for member in
            arms.iter().flat_map(|arm| arm.members()).filter(|member| !member.name.is_empty())
        {
            let place = *places.entry(&member.name).or_insert_with(|| {
                params.push(Param {
                    name: &member.name,
                    first: member.schema,
                    schemas: Vec::new(),
                    requiring_arms: 0,
                });
                params.len() - 1
            });
            let (param, schema) = (&mut params[place], self.schema(member.schema));
            param.schemas.extend((!param.schemas.contains(&schema)).then_some(schema));
            param.requiring_arms += usize::from(member.is_required);
        }
        params.sort_by_key(|param| param.requiring_arms < arms.len());
        let descriptor = |Param { name, first, schemas, requiring_arms }| {
            let schema = match <[_; 1]>::try_from(schemas) {
                Ok([only]) => only,
                Err(several) => object([("anyOf", Some(array(several)))]),
            };
            self.descriptor(name, first, requiring_arms == arms.len(), schema)
        };
        params.into_iter().map(descriptor).collect()
    }
}
