//! What every reader finds out, and the bundle that it comes to.

use std::collections::{BTreeMap, HashSet};

use moltzap_protocol::schema::Bundle;
use moltzap_protocol::wire::JsonValue;

use super::document::{Part, Read};
use super::remarks::Warning;
use super::schemas::Definition;
use crate::json::{Object, array, pointer_step, table};

/// The layer of a protocol that has none.
pub const ONLY_LAYER: &str = "main";

/// The version of a protocol whose specification has no place for one.
pub const NO_VERSION: &str = "0";

pub struct Outline<'a> {
    pub name: &'a str,
    pub version: &'a str,
    /// The kind of specification. Our own exports have none.
    pub origin: Option<&'a str>,
    pub methods: Vec<Method<'a>>,
    pub definitions: Vec<Definition<'a>>,
    pub warnings: Vec<Warning>,
    /// The bundle's `errors` and `layers`, and the settings of its frames, where a reader knows them.
    pub sections: Object,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sender {
    Client,
    Server,
    Both,
}

pub struct Method<'a> {
    pub source: Part<'a>,
    pub name: &'a str,
    pub sender: Sender,
    pub params: JsonValue,
    /// A notification has none.
    pub result: Option<JsonValue>,
    /// Without these, it is in the catalog of its sender.
    pub catalogs: Option<Vec<&'a str>>,
    /// Any further members of its entry in the bundle.
    pub entry: Object,
}

/// The schema of params that are left out.
pub fn no_params() -> JsonValue {
    let empty = Object::new().with("additionalProperties", false).with("maxItems", 0);
    empty.with("type", array(["object", "array"])).into()
}

/// `schema` with more annotations, which take the place of its own.
pub fn annotated(schema: JsonValue, add: impl FnOnce(Object) -> Object) -> JsonValue {
    let keywords = Object::copy_of(&schema).or_else(|| schema.as_bool()?.then(Object::new));
    keywords.map_or(schema, |keywords| add(keywords).into())
}

/// Adds the members that say that something is deprecated, if it has a `note`.
pub fn with_deprecation(entry: Object, note: Option<&str>) -> Object {
    let entry = entry.with_some("deprecated", note.map(|_| true));
    entry.with_some("x-deprecation", note.filter(|note| !note.is_empty()))
}

impl Method<'_> {
    fn catalogs(&self) -> Vec<&str> {
        self.catalogs.clone().unwrap_or_else(|| match (&self.result, self.sender) {
            (None, _) => vec!["notifications"],
            (_, Sender::Client) => vec!["clientCall"],
            (_, Sender::Server) => vec!["serverCall"],
            (_, Sender::Both) => vec!["clientCall", "serverCall"],
        })
    }

    fn into_entry(self) -> JsonValue {
        let (sender, caller) = match self.sender {
            Sender::Client => ("client", "client"),
            Sender::Server => ("server", "server"),
            Sender::Both => ("both", "client"),
        };
        let mut entry = self.entry.with("sender", sender).with("params", self.params);
        for (key, usual) in [("layer", ONLY_LAYER), ("caller", caller)] {
            if !entry.has(key) {
                entry.set(key, usual);
            }
        }
        entry.with_some("result", self.result).into()
    }
}

impl Outline<'_> {
    /// `root` is the specification that it was read from.
    pub fn into_bundle(self, root: Part<'_>) -> Read<(Bundle, Vec<Warning>)> {
        let (mut seen, mut catalogs) = (HashSet::new(), BTreeMap::<String, Vec<&str>>::new());
        // Where each part of the bundle has come from, for a fault that only the bundle shows.
        let mut sources = Vec::new();
        for method in &self.methods {
            if !seen.insert((method.name, method.result.is_some())) {
                let cause = format!("another method has the name {:?}", method.name);
                return Err(method.source.fault(cause));
            }
            for catalog in method.catalogs() {
                catalogs.entry(catalog.to_owned()).or_default().push(method.name);
            }
            let section = if method.result.is_some() { "methods" } else { "notifications" };
            sources.push((format!("/{section}/{}/", pointer_step(method.name)), method.source));
        }
        let of_definition =
            |it: &Definition<'_>| format!("/definitions/{}/", pointer_step(&it.name));
        sources.extend(self.definitions.iter().map(|it| (of_definition(it), it.source)));

        let (calls, notifications): (Vec<_>, Vec<_>) =
            self.methods.into_iter().partition(|method| method.result.is_some());
        let entries = |methods: Vec<Method<'_>>| {
            table(methods.into_iter().map(|it| (it.name, it.into_entry())))
        };
        let catalogs = catalogs.into_iter().map(|(name, mut members)| {
            members.sort_unstable();
            members.dedup();
            (name, array(members))
        });
        let mut document = self.sections;
        if !document.has("layers") {
            let layer = Object::new().with("name", ONLY_LAYER).with("mayUse", array([""; 0]));
            document.set("layers", array([layer]));
        }
        let errors = document.take("errors").unwrap_or_else(|| array([""; 0]));
        let document = document
            .with("format", 2)
            .with("name", self.name)
            .with("protocolVersion", self.version)
            .with_some("origin", self.origin)
            .with("catalogs", table(catalogs))
            .with("methods", entries(calls))
            .with("notifications", entries(notifications))
            .with("errors", errors)
            .with(
                "definitions",
                table(self.definitions.into_iter().map(|it| (it.name, it.schema))),
            );
        let bundle = Bundle::try_from(JsonValue::from(document)).map_err(|error| {
            let path = format!("{}/", error.path());
            let source = sources.iter().find(|(prefix, _)| path.starts_with(prefix));
            source.map_or(root, |(_, part)| *part).fault(error.cause())
        })?;
        Ok((bundle, self.warnings))
    }
}
