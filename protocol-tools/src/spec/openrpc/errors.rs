//! The errors of an OpenRPC document.

use std::collections::HashMap;

use heck::ToUpperCamelCase;
use moltzap_protocol::wire::JsonValue;

use crate::json::{Object, array};
use crate::spec::document::{Identity, Part, Read};
use crate::spec::outline::{ONLY_LAYER, with_deprecation};
use crate::spec::schemas::Schemas;

/// How many words of a message make an error's name.
const MOST_WORDS: usize = 8;

/// A method lists an error by these.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    code: i64,
    name: String,
}

#[derive(Default)]
pub struct Errors<'a> {
    entries: Vec<Object>,
    /// Each error, by its code and its message. Most documents repeat an error wherever it is used.
    by_content: HashMap<(i64, &'a str), Key>,
    components: HashMap<&'a str, Key>,
    by_source: HashMap<Identity, Key>,
    known: std::collections::HashSet<Key>,
}

impl<'a> Errors<'a> {
    /// Starts with the errors among the components. `layer` is for those that name none.
    pub fn new(root: Part<'a>, layer: Option<&str>, schemas: &mut Schemas<'a>) -> Read<Self> {
        let mut errors = Self::default();
        let components =
            root.optional("components").map_or(Ok(Vec::new()), |it| it.entries_of("errors"))?;
        for (key, source) in components {
            let source = schemas.resolver.follow(source)?;
            let extension = |name: &str| root.get(name)?.get(key);
            let notes = extension("x-errors").unwrap_or(source);
            let data = extension("x-error-data").map(|it| schemas.schema(it)).transpose()?;
            let entry = Object::new()
                .with_some("layer", notes.text_of("layer")?.or(layer))
                .with_some("description", notes.text_of("description")?)
                .with_some("dataRequired", notes.flag("dataRequired")?.then_some(true))
                .with_some("data", data);
            let entry = with_deprecation(
                entry,
                extension("x-deprecated-errors").map(Part::text).transpose()?,
            );
            let added = errors.add(source, notes.text_of("name")?.unwrap_or(key), entry)?;
            errors.components.insert(key, added);
        }
        Ok(errors)
    }

    fn add(&mut self, source: Part<'a>, name: &str, entry: Object) -> Read<Key> {
        let (code, message) =
            (source.member("code")?.integer()?, source.member("message")?.text()?);
        let key = Key { code, name: name.to_owned() };
        if self.known.insert(key.clone()) {
            let layer = entry.get("layer").cloned().unwrap_or_else(|| ONLY_LAYER.into());
            let entry = entry.with("name", name).with("code", code).with("message", message);
            self.entries.push(entry.with("layer", layer));
        }
        self.by_content.entry((code, message)).or_insert_with(|| key.clone());
        self.by_source.insert(source.identity(), key.clone());
        Ok(key)
    }

    /// The `errors` of a method's entry in the bundle.
    pub fn of_method(&mut self, method: Part<'a>, schemas: &Schemas<'a>) -> Read<JsonValue> {
        let mut keys = Vec::new();
        let listed_by_key = method.optional("x-errors").filter(|_| schemas.asserts_formats);
        for listed in listed_by_key.map_or_else(|| method.items_of("errors"), Part::items)? {
            let key = match listed.value.as_str().filter(|_| listed_by_key.is_some()) {
                Some(key) => self
                    .components
                    .get(key)
                    .cloned()
                    .ok_or_else(|| listed.mismatch("the key of an error"))?,
                None => self.find_or_add(schemas.resolver.follow(listed)?)?,
            };
            keys.extend((!keys.contains(&key)).then_some(key));
        }
        Ok(array(
            keys.into_iter().map(|it| Object::new().with("code", it.code).with("name", it.name)),
        ))
    }

    fn find_or_add(&mut self, source: Part<'a>) -> Read<Key> {
        let (code, message) =
            (source.member("code")?.integer()?, source.member("message")?.text()?);
        if let Some(key) =
            self.by_source.get(&source.identity()).or(self.by_content.get(&(code, message)))
        {
            return Ok(key.clone());
        }
        let clause = message.split(['/', ':', ';', '(']).next().unwrap_or_default();
        let words = Vec::from_iter(clause.split_whitespace().take(MOST_WORDS)).join(" ");
        let name = words.replace('\'', "").to_upper_camel_case();
        self.add(source, &format!("{}Error", name.trim_end_matches("Error")), Object::new())
    }

    pub fn into_section(self) -> JsonValue {
        array(self.entries)
    }
}
