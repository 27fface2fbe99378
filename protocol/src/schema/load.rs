//! Checks a bundle's document, and picks out its parts. Unknown members are kept and ignored.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::bundle::{Bundle, BundleError, ErrorEntry, FORMAT, LayerEntry, MethodEntry, referent};
use super::draft07::{Holds, holds};
use crate::rpc::Side;
use crate::wire::JsonValue;
use crate::wire::invalid::{pointer_segment, quote};

type Loaded<T> = Result<T, BundleError>;
type Definitions<'a> = BTreeMap<&'a str, &'a Value>;

/// Parses a file as people save it. Unlike serde_json, our reader refuses duplicate keys.
pub(super) fn json(text: &str) -> Loaded<Value> {
    super::file::parse::<JsonValue>(text).map(Value::from)
}

pub(super) fn bundle(document: Value) -> Loaded<Bundle> {
    let root = Place { value: &document, path: String::new() };
    check_format(&root)?;

    let named = root.optional("definitions")?.map(|it| it.entries()).transpose()?;
    let named = named.unwrap_or_default();
    let definitions: Definitions<'_> =
        named.iter().map(|(name, schema)| (*name, schema.value)).collect();
    for (_, schema) in &named {
        schema.schema(&definitions)?;
    }
    refuse_empty_cycles(&definitions)?;

    let layers = layers(&root.member("layers")?)?;
    let errors = errors(&root.member("errors")?, &layers, &definitions)?;
    let known = Known {
        layers: &layers,
        codes: errors.iter().map(|it| it.code).collect(),
        definitions: &definitions,
    };
    let mut methods = BTreeMap::new();
    for (section, is_call) in [("methods", true), ("notifications", false)] {
        for (name, entry) in root.member(section)?.entries()? {
            if methods.insert(name.to_owned(), method(&entry, is_call, &known)?).is_some() {
                return Err(entry.fault("this name is both a method and a notification"));
            }
        }
    }
    let catalogs = catalogs(&root.member("catalogs")?, &mut methods)?;
    let id_types = root.optional("requestIds")?.map(|ids| ids.strings()).transpose()?;

    Ok(Bundle {
        name: root.optional_text("name")?.unwrap_or_else(|| "Protocol".to_owned()),
        version: root.member("protocolVersion")?.text()?,
        numeric_ids: id_types.map(|types| types.iter().any(|it| it == "integer")),
        layers,
        catalogs,
        methods,
        errors,
        document,
    })
}

fn check_format(root: &Place<'_>) -> Loaded<()> {
    let Some(format) = root.optional("format")? else {
        return Err(root.fault("this is not a bundle: it has no `format`"));
    };
    match format.value.as_u64() {
        Some(FORMAT) => Ok(()),
        Some(newer @ FORMAT..) => Err(format.fault(format!(
            "format {newer} is newer than this release reads ({FORMAT}); upgrade to read it"
        ))),
        _ => Err(format.mismatch(&format!("the number {FORMAT}"))),
    }
}

fn layers(list: &Place<'_>) -> Loaded<Vec<LayerEntry>> {
    let entries = list.items()?;
    let mut names = BTreeSet::new();
    for entry in &entries {
        if !names.insert(entry.member("name")?.text()?) {
            return Err(entry.fault("another layer has this name"));
        }
    }
    let layer = |entry: &Place<'_>| {
        let used = entry.member("mayUse")?;
        let may_use = used.strings()?;
        match may_use.iter().find(|name| !names.contains(*name)) {
            Some(unknown) => Err(used.fault(format!("there is no layer {}", quote(unknown)))),
            None => Ok(LayerEntry { name: entry.member("name")?.text()?, may_use }),
        }
    };
    entries.iter().map(layer).collect()
}

fn layer_of(entry: &Place<'_>, layers: &[LayerEntry]) -> Loaded<String> {
    let place = entry.member("layer")?;
    let name = place.text()?;
    if layers.iter().any(|layer| layer.name == name) {
        Ok(name)
    } else {
        Err(place.fault(format!("there is no layer {}", quote(&name))))
    }
}

fn errors(
    list: &Place<'_>,
    layers: &[LayerEntry],
    definitions: &Definitions<'_>,
) -> Loaded<Vec<ErrorEntry>> {
    let mut codes = BTreeSet::new();
    let error = |entry: &Place<'_>| {
        let code = entry.member("code")?.integer()?;
        if !codes.insert(code) {
            return Err(entry.fault(format!("another error has the code {code}")));
        }
        Ok(ErrorEntry {
            name: entry.member("name")?.text()?,
            code,
            message: entry.member("message")?.text()?,
            layer: layer_of(entry, layers)?,
            description: entry.optional_text("description")?,
            data: entry.optional("data")?.map(|data| data.owned_schema(definitions)).transpose()?,
        })
    };
    list.items()?.iter().map(error).collect()
}

/// What a method's entry may refer to.
struct Known<'a> {
    layers: &'a [LayerEntry],
    codes: BTreeSet<i64>,
    definitions: &'a Definitions<'a>,
}

fn method(entry: &Place<'_>, is_call: bool, known: &Known<'_>) -> Loaded<MethodEntry> {
    let sender = entry.member("sender")?;
    let code = |place: &Place<'_>| match place.integer()? {
        code if known.codes.contains(&code) => Ok(code),
        code => Err(place.fault(format!("there is no error with the code {code}"))),
    };
    let codes = entry.optional("errors")?.map(|codes| codes.items()).transpose()?;
    let result = is_call.then(|| entry.member("result")?.owned_schema(known.definitions));
    Ok(MethodEntry {
        layer: layer_of(entry, known.layers)?,
        caller: entry.optional_text("caller")?,
        sender: match sender.value.as_str() {
            Some("client") => Side::Client,
            Some("server") => Side::Server,
            _ => return Err(sender.mismatch("\"client\" or \"server\"")),
        },
        description: entry.optional_text("description")?,
        deprecated: entry.flag("deprecated")?,
        idempotent: entry.flag("idempotent")?,
        params: entry.member("params")?.owned_schema(known.definitions)?,
        result: result.transpose()?,
        errors: codes.iter().flatten().map(code).collect::<Loaded<_>>()?,
        catalogs: Vec::new(),
    })
}

fn catalogs(
    table: &Place<'_>,
    methods: &mut BTreeMap<String, MethodEntry>,
) -> Loaded<BTreeMap<String, Vec<String>>> {
    let mut catalogs = BTreeMap::new();
    for (catalog, list) in table.entries()? {
        let names = list.strings()?;
        for name in &names {
            let unknown = || list.fault(format!("there is no method {}", quote(name)));
            let listed_in = &mut methods.get_mut(name).ok_or_else(unknown)?.catalogs;
            if listed_in.last().is_none_or(|last| last != catalog) {
                listed_in.push(catalog.to_owned());
            }
        }
        catalogs.insert(catalog.to_owned(), names);
    }
    Ok(catalogs)
}

/// How many references may follow one another with no array or object in between.
const LONGEST_CHAIN: usize = 32;

/// A definition that reaches itself without descending into a value has no meaning, and whatever
/// follows its references would never end.
fn refuse_empty_cycles(definitions: &Definitions<'_>) -> Loaded<()> {
    /// The number of references and combinators in the longest chain from `schema`.
    fn chain(
        schema: &Value,
        budget: usize,
        definitions: &Definitions<'_>,
        lengths: &mut BTreeMap<String, usize>,
    ) -> Option<usize> {
        let budget = budget.checked_sub(1)?;
        if let Some(name) = schema["$ref"].as_str().and_then(referent) {
            let length = match lengths.get(&name) {
                Some(&known) => known,
                None => chain(definitions[name.as_str()], budget, definitions, lengths)?,
            };
            lengths.insert(name, length);
            return (length <= budget).then_some(length + 1);
        }
        let lists = ["allOf", "anyOf", "oneOf"].iter().filter_map(|key| schema[key].as_array());
        let singles = ["not", "if", "then", "else"].iter().filter_map(|key| schema.get(key));
        lists.flatten().chain(singles).try_fold(1, |longest, inner| {
            Some(longest.max(1 + chain(inner, budget, definitions, lengths)?))
        })
    }
    let mut lengths = BTreeMap::new();
    for (name, schema) in definitions {
        if chain(schema, LONGEST_CHAIN, definitions, &mut lengths).is_none() {
            return Err(BundleError::new(
                format!("/definitions/{}", pointer_segment(name)),
                format!(
                    "its references form a cycle, or a chain of over {LONGEST_CHAIN}, that never reaches a type"
                ),
            ));
        }
    }
    Ok(())
}

/// A value, and where in the document it is.
pub(super) struct Place<'a> {
    pub(super) value: &'a Value,
    pub(super) path: String,
}

impl<'a> Place<'a> {
    pub(super) fn fault(&self, cause: impl Into<String>) -> BundleError {
        BundleError::new(&self.path, cause)
    }

    pub(super) fn mismatch(&self, expected: &str) -> BundleError {
        let found = match self.value {
            Value::Array(_) => "an array".to_owned(),
            Value::Object(_) => "an object".to_owned(),
            Value::String(text) => quote(text),
            scalar => scalar.to_string(),
        };
        self.fault(format!("expected {expected}, found {found}"))
    }

    fn child(&self, key: &str, value: &'a Value) -> Self {
        Self { value, path: format!("{}/{}", self.path, pointer_segment(key)) }
    }

    fn object(&self) -> Loaded<&'a Map<String, Value>> {
        self.value.as_object().ok_or_else(|| self.mismatch("an object"))
    }

    pub(super) fn optional(&self, key: &str) -> Loaded<Option<Self>> {
        Ok(self.object()?.get(key).map(|value| self.child(key, value)))
    }

    pub(super) fn member(&self, key: &str) -> Loaded<Self> {
        self.optional(key)?.ok_or_else(|| self.fault(format!("the member {key:?} is missing")))
    }

    /// Sorted by key.
    pub(super) fn entries(&self) -> Loaded<Vec<(&'a str, Self)>> {
        let sorted: BTreeMap<_, _> = self.object()?.iter().collect();
        Ok(sorted.into_iter().map(|(key, value)| (key.as_str(), self.child(key, value))).collect())
    }

    pub(super) fn items(&self) -> Loaded<Vec<Self>> {
        let items = self.value.as_array().ok_or_else(|| self.mismatch("an array"))?;
        Ok(items.iter().enumerate().map(|(at, item)| self.child(&at.to_string(), item)).collect())
    }

    pub(super) fn text(&self) -> Loaded<String> {
        self.value.as_str().map(str::to_owned).ok_or_else(|| self.mismatch("a string"))
    }

    pub(super) fn strings(&self) -> Loaded<Vec<String>> {
        self.items()?.iter().map(Self::text).collect()
    }

    pub(super) fn optional_text(&self, key: &str) -> Loaded<Option<String>> {
        self.optional(key)?.map(|place| place.text()).transpose()
    }

    fn integer(&self) -> Loaded<i64> {
        self.value.as_i64().ok_or_else(|| self.mismatch("an integer"))
    }

    fn flag(&self, key: &str) -> Loaded<bool> {
        let flag = |place: Self| place.value.as_bool().ok_or_else(|| place.mismatch("a boolean"));
        self.optional(key)?.map_or(Ok(false), flag)
    }

    fn owned_schema(&self, definitions: &Definitions<'_>) -> Loaded<Value> {
        self.schema(definitions).map(|()| self.value.clone())
    }

    /// Checks that this is a draft-07 schema whose references resolve.
    fn schema(&self, definitions: &Definitions<'_>) -> Loaded<()> {
        if self.value.is_boolean() {
            return Ok(());
        }
        let keywords = self.entries().map_err(|_| self.mismatch("a schema"))?;
        keywords.iter().try_for_each(|(keyword, place)| place.keyword(keyword, definitions))
    }

    fn keyword(&self, keyword: &str, definitions: &Definitions<'_>) -> Loaded<()> {
        let schema = |place: &Self| place.schema(definitions);
        let expect = |holds: bool, what| if holds { Ok(()) } else { Err(self.mismatch(what)) };
        let is_type = |name: &Value| {
            let types = ["null", "boolean", "integer", "number", "string", "array", "object"];
            types.iter().any(|known| name == known)
        };
        let holds = holds(keyword, self.value);
        match (keyword, self.value) {
            ("$ref", _) => match referent(&self.text()?) {
                Some(name) if definitions.contains_key(name.as_str()) => Ok(()),
                Some(name) => Err(self
                    .fault(format!("dangling reference: there is no definition {}", quote(&name)))),
                None => Err(self.mismatch("a reference of the form #/definitions/Name")),
            },
            _ if holds == Holds::Schema => schema(self),
            _ if holds == Holds::Schemas => self.items()?.iter().try_for_each(schema),
            _ if holds == Holds::NamedSchemas => {
                self.entries()?.iter().try_for_each(|(_, place)| {
                    if keyword == "dependencies" && place.value.is_array() {
                        Ok(())
                    } else {
                        schema(place)
                    }
                })
            }
            ("type", Value::Array(names)) => {
                expect(names.iter().all(is_type), "names of JSON types")
            }
            ("type", name) => expect(is_type(name), "the name of a JSON type"),
            ("required", _) => self.strings().map(drop),
            ("enum", _) => self.items().map(drop),
            ("pattern" | "format" | "description" | "title", _) => self.text().map(drop),
            ("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", value) => {
                expect(value.is_number(), "a number")
            }
            ("multipleOf", value) => expect(value.as_f64() > Some(0.0), "a number above zero"),
            ("minLength" | "maxLength" | "minItems" | "maxItems", value)
            | ("minProperties" | "maxProperties", value) => expect(value.is_u64(), "a count"),
            ("uniqueItems", value) => expect(value.is_boolean(), "a boolean"),
            _ => Ok(()),
        }
    }
}
