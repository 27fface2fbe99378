//! From JSON Schema of any draft and in any file, to a bundle's draft-07 with one table of definitions.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use moltzap_protocol::wire::JsonValue;
use moltzap_protocol_pattern::Pattern;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::document::{Identity, Part, Read};
use super::files::{Resolver, Target, references};
use super::keywords::{Holds, Role, check_plain, role};
use super::remarks::Warning;
use crate::json::{Object, array, pointer_step, table};

pub struct Schemas<'a> {
    pub resolver: &'a Resolver<'a>,
    /// JSON Schema takes `format` for a note, but our own exports mean it.
    pub asserts_formats: bool,
    /// The name of each part that is a definition, should anything use it.
    names: HashMap<Identity, String>,
    taken_names: HashSet<String>,
    /// The definitions that are used, in the order in which they were met.
    used: Vec<Part<'a>>,
    is_used: HashSet<Identity>,
    remarks: Vec<(Part<'a>, String)>,
    /// Why each pattern cannot be matched, if it cannot.
    patterns: HashMap<&'a str, Option<String>>,
}

pub struct Definition<'a> {
    pub name: String,
    pub schema: JsonValue,
    pub source: Part<'a>,
}

/// The schema that stands for the definition `name`.
pub fn reference_to(name: &str) -> Object {
    const ESCAPED: &percent_encoding::AsciiSet =
        &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.').remove(b'~');
    let step = pointer_step(name);
    Object::new().with("$ref", format!("#/definitions/{}", utf8_percent_encode(&step, ESCAPED)))
}

impl<'a> Schemas<'a> {
    /// `named` are the schemas that have names of their own. Any other part that something refers to
    /// is named for its place.
    pub fn new(resolver: &'a Resolver<'a>, named: &[(&str, Part<'a>)]) -> Self {
        let mut schemas = Self {
            resolver,
            asserts_formats: false,
            names: HashMap::new(),
            taken_names: HashSet::new(),
            used: Vec::new(),
            is_used: HashSet::new(),
            remarks: Vec::new(),
            patterns: HashMap::new(),
        };
        named.iter().for_each(|(name, part)| schemas.give_name(*part, name));
        let all = resolver.files.documents().iter().flat_map(|it| references(it.root()));
        for target in all.filter_map(|reference| resolver.find(reference).ok()) {
            // A nameless part that only passes a reference on needs no name.
            if target.part.get("$ref").is_none() || is_modern(target.part) {
                schemas.give_name(target.part, &name_for(&target));
            }
        }
        schemas
    }

    fn give_name(&mut self, part: Part<'a>, name: &str) {
        if self.names.contains_key(&part.identity()) {
            return;
        }
        let in_file = format!("{}.{name}", file_stem(part));
        let mut names = [name.to_owned(), in_file.clone()].into_iter();
        let free = names.find(|it| !self.taken_names.contains(it));
        let free = free.unwrap_or_else(|| format!("{in_file}.{}", self.taken_names.len()));
        self.taken_names.insert(free.clone());
        self.names.insert(part.identity(), free);
    }

    /// `part` as a bundle has it: a reference if it is a definition, and otherwise the schema itself.
    pub fn schema(&mut self, part: Part<'a>) -> Read<JsonValue> {
        match self.use_definition(part) {
            Some(reference) => Ok(reference.into()),
            None => self.body(part),
        }
    }

    fn use_definition(&mut self, part: Part<'a>) -> Option<Object> {
        let name = self.names.get(&part.identity())?;
        self.used.extend(self.is_used.insert(part.identity()).then_some(part));
        Some(reference_to(name))
    }

    /// Every definition that the schemas so far have used, and what they ask for in vain.
    pub fn finish(mut self) -> Read<(Vec<Definition<'a>>, Vec<Warning>)> {
        let mut definitions = Vec::new();
        while let Some(&source) = self.used.get(definitions.len()) {
            let name = self.names[&source.identity()].clone();
            definitions.push(Definition { name, schema: self.body(source)?, source });
        }
        let wanted =
            HashSet::<Identity>::from_iter(self.remarks.iter().map(|(it, _)| it.identity()));
        let documents = self.resolver.files.documents().iter().filter(|_| !wanted.is_empty());
        let pointers: HashMap<_, _> =
            documents.flat_map(|document| document.pointers(|it| wanted.contains(&it))).collect();
        let placed = self.remarks.into_iter().map(|(part, cause)| {
            (cause, format!("{}#{}", part.document.name, pointers[&part.identity()]))
        });
        Ok((definitions, Warning::gather(placed)))
    }

    fn body(&mut self, schema: Part<'a>) -> Read<JsonValue> {
        if schema.value.as_bool().is_some() {
            return Ok(schema.value.clone());
        }
        if schema.value.as_object().is_none() {
            return Err(schema.mismatch("a schema"));
        }
        let reference = schema.get("$ref").map(|it| self.reference(it)).transpose()?;
        let (mut keywords, mut has_assertions) = (Object::new(), false);
        for (keyword, value) in schema.entries()?.into_iter().filter(|(key, _)| *key != "$ref") {
            let role = role(keyword);
            let Some(holds) = self.kept(keyword, value, role, schema) else { continue };
            has_assertions |= !matches!(role, Role::Annotation(_));
            let is_note = keyword == "format" && !self.asserts_formats;
            keywords.set(if is_note { "x-format" } else { keyword }, self.contents(value, holds)?);
        }
        self.check_patterns(schema);
        match reference {
            Some(reference) if has_assertions => add_parts(&mut keywords, [reference.into()]),
            Some(mut reference) => keywords.set("$ref", reference.take("$ref").unwrap_or_default()),
            None => {}
        }
        respell(&mut keywords);
        Ok(keywords.into())
    }

    fn reference(&mut self, mut reference: Part<'a>) -> Read<Object> {
        self.resolver.follow(self.resolver.resolve(reference)?.part)?;
        loop {
            let target = self.resolver.resolve(reference)?.part;
            match self.use_definition(target) {
                Some(reference) => return Ok(reference),
                None => reference = target.member("$ref")?,
            }
        }
    }

    /// What a keyword holds, unless it is left out of the bundle. It notes each that is not enforced.
    fn kept(
        &mut self,
        keyword: &str,
        value: Part<'a>,
        role: Role,
        schema: Part<'a>,
    ) -> Option<Holds> {
        let is_modern = is_modern(schema);
        let mut remark = |cause: &str| self.remarks.push((value, format!("`{keyword}` {cause}")));
        let takes_anything = value.value.as_bool() == Some(true)
            || value.value.as_object().is_some_and(<[_]>::is_empty);
        match role {
            Role::Comment => return None,
            Role::Annotation(_) if value.value.is_null() && keyword != "default" => return None,
            Role::Annotation(holds) => {
                if keyword == "format" && !self.asserts_formats {
                    remark("is not enforced, since JSON Schema takes it for a note");
                }
                return Some(holds);
            }
            Role::Unknown => remark("is not enforced, since JSON Schema has no such keyword"),
            Role::Unenforceable(_) if takes_anything => {}
            Role::ModernAssertion(_) | Role::Unenforceable(_) if !is_modern => {
                remark("is not enforced, since draft-07 has no such keyword");
            }
            _ if !is_modern && schema.get("$ref").is_some() => {
                remark("is not enforced, since draft-07 ignores what stands beside `$ref`");
            }
            Role::Assertion(holds) | Role::ModernAssertion(holds) => return Some(holds),
            Role::Unenforceable(holds) => {
                if keyword != "unevaluatedProperties"
                    || PEERS.iter().any(|it| schema.get(it).is_some())
                {
                    remark("cannot be enforced");
                }
                return Some(holds);
            }
        }
        None
    }

    fn contents(&mut self, value: Part<'a>, holds: Holds) -> Read<JsonValue> {
        let is_list = value.value.as_array().is_some();
        match holds {
            Holds::Schema => self.schema(value),
            Holds::Items if !is_list => self.schema(value),
            Holds::Schemas | Holds::Items => {
                let schemas = value.items()?.into_iter().map(|item| self.schema(item));
                schemas.collect::<Read<Vec<_>>>().map(array)
            }
            Holds::Table | Holds::Dependencies => {
                let entries = value.entries()?.into_iter().map(|(key, entry)| {
                    let has_names =
                        holds == Holds::Dependencies && entry.value.as_array().is_some();
                    Ok((
                        key,
                        self.contents(entry, if has_names { Holds::Names } else { Holds::Schema })?,
                    ))
                });
                entries.collect::<Read<Vec<_>>>().map(table)
            }
            plain => check_plain(value, plain).map(|()| value.value.clone()),
        }
    }

    fn check_patterns(&mut self, schema: Part<'a>) {
        let own = schema.get("pattern").and_then(|it| Some((it.value.as_str()?, it)));
        let of_keys = schema.entries_of("patternProperties").unwrap_or_default();
        for (source, part) in own.into_iter().chain(of_keys) {
            let fault = self.patterns.entry(source);
            if let Some(fault) =
                fault.or_insert_with(|| Some(Pattern::new(source).err()?.to_string()))
            {
                self.remarks.push((part, format!("a `pattern` cannot be enforced: {fault}")));
            }
        }
    }
}

/// The keywords through which other schemas judge the same value.
const PEERS: [&str; 6] = ["$ref", "allOf", "anyOf", "oneOf", "if", "dependentSchemas"];

/// Whether the file of `part` declares a draft after draft-07.
fn is_modern(part: Part<'_>) -> bool {
    let draft = part.document.value.get("$schema").and_then(JsonValue::as_str);
    draft.is_some_and(|draft| draft.contains("/draft/20"))
}

/// Says in draft-07 what other drafts say in other words.
fn respell(keywords: &mut Object) {
    if let Some(prefix) = keywords.take("prefixItems") {
        keywords.take("additionalItems");
        if let Some(rest) = keywords.take("items").filter(|it| it.as_array().is_none()) {
            keywords.set("additionalItems", rest);
        }
        keywords.set("items", prefix);
    }
    for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        let exclusive = keywords.take(flag).and_then(|written| match written.as_bool() {
            Some(true) => keywords.take(bound),
            Some(false) => None,
            None => Some(written),
        });
        exclusive.into_iter().for_each(|bound| keywords.set(flag, bound));
    }
    // Where no other schema can evaluate a member, the unevaluated ones are the additional ones.
    let stands_alone = !PEERS.iter().any(|it| keywords.has(it));
    if stands_alone
        && let Some(others) = keywords.take("unevaluatedProperties")
        && !keywords.has("additionalProperties")
    {
        keywords.set("additionalProperties", others);
    }
    // On its own, `contains` would ask for an item that `minContains: 0` does not.
    if keywords.get("minContains") == Some(&0.into()) {
        keywords.take("contains");
    }
    let dependencies = ["dependentRequired", "dependentSchemas"].map(|it| keywords.take(it));
    let parts = dependencies.into_iter().flatten();
    add_parts(keywords, parts.map(|it| Object::new().with("dependencies", it).into()));
}

/// Adds `parts` to the schema's `allOf`.
fn add_parts(keywords: &mut Object, parts: impl IntoIterator<Item = JsonValue>) {
    let mut parts = Vec::from_iter(parts);
    if !parts.is_empty() {
        parts.extend(
            keywords.get("allOf").and_then(JsonValue::as_array).unwrap_or_default().to_vec(),
        );
        keywords.set("allOf", array(parts));
    }
}

/// `#/definitions/Block/properties/hash` gives `Block.hash`, and a whole file gives its name.
fn name_for(target: &Target<'_>) -> String {
    const STRUCTURE: [&str; 6] =
        ["components", "schemas", "definitions", "$defs", "properties", "schema"];
    let steps = target.steps.iter().map(String::as_str).filter(|it| !STRUCTURE.contains(it));
    Some(Vec::from_iter(steps).join("."))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| file_stem(target.part))
}

fn file_stem(part: Part<'_>) -> String {
    let file = Path::new(&part.document.name).file_name().unwrap_or("root".as_ref());
    file.to_string_lossy().split('.').next().unwrap_or_default().to_owned()
}
