//! The line of each method, error and type.

use heck::ToUpperCamelCase;
use moltzap_protocol::schema::doc_comment;

use super::fields::Naming;
use super::layout::{Item, in_one_line, list};
use crate::import::literals::{literal, string_literal};
use crate::import::model::{Api, Body, Choice, Declaration, Error, Field, Method, Notes, Params};
use crate::import::names::field_name;

/// `kind! { keys }`, in the layer of its file.
fn line(kind: &str, layer: Option<&str>, keys: Vec<String>) -> String {
    let keys = layer.map(|layer| format!("layer = {layer}")).into_iter().chain(keys);
    format!("{kind}! {{ {} }}", Vec::from_iter(keys).join(", "))
}

/// Whether the DSL derives `name` from `text` by itself.
fn is_derived(name: &str, text: &str) -> bool {
    text.is_ascii() && text.to_upper_camel_case() == name
}

fn choice(Choice { name, value, notes }: &Choice) -> Item {
    let written = literal(value).unwrap_or_default();
    match value.as_str().is_some_and(|text| is_derived(name, text)) {
        true => Item::new(notes, written),
        false => Item::new(notes, format!("{name} = {written}")),
    }
}

impl Api<'_> {
    pub fn declaration(
        &self,
        Declaration { name, notes, body }: &Declaration,
        layer: Option<&str>,
    ) -> Item {
        let mut naming = Naming::Camel;
        let (kind, keys) = match body {
            Body::Alias(ty) => {
                return Item::new(notes, format!("pub type {name} = {};", self.spell(ty)));
            }
            Body::Brand { base, settings } => (
                "brand",
                [format!("base = {}", self.spell(base))]
                    .into_iter()
                    .chain(settings.clone())
                    .collect(),
            ),
            Body::Enum { are_integers, choices, is_open } => {
                let values = Vec::from_iter(
                    choices.iter().map(choice).chain(is_open.then(|| Item::plain(".."))),
                );
                let kind = if *are_integers { "int_enum" } else { "string_enum" };
                (kind, vec![format!("values = {}", list(["[", "]"], &values))])
            }
            Body::Entity(fields) => {
                naming = Naming::best_for(fields, &[]);
                (
                    "entity",
                    vec![format!("fields = {}", list(["{", "}"], &self.fields(fields, naming)))],
                )
            }
            Body::Union { tag, variants } => {
                naming = Naming::best_for(&[], variants);
                let items = Vec::from_iter(
                    variants.iter().map(|it| self.variant(it, tag.is_some(), naming)),
                );
                let variants = format!("variants = {}", list(["{", "}"], &items));
                match tag {
                    Some(tag) => {
                        ("tagged", vec![format!("tag = {}", string_literal(tag)), variants])
                    }
                    None => ("union", vec![variants]),
                }
            }
        };
        let keys = [format!("name = {name}")].into_iter().chain(keys).collect();
        Item::new(notes, line(kind, layer, keys)).with_options(naming.option())
    }

    /// `caller` is the value of that key, unless it can be left out.
    pub fn method(&self, method: &Method<'_>, layer: Option<&str>, caller: Option<String>) -> Item {
        let Method { entry, marker, params, result, errors } = method;
        let (fields, brackets, is_either_way) = match params {
            Params::Typed(_) => (&[][..], ["", ""], false),
            Params::ByName(fields) => (&fields[..], ["{", "}"], false),
            Params::ByPosition { fields, is_either_way } => {
                (&fields[..], ["[", "]"], *is_either_way)
            }
        };
        let naming = Naming::best_for(fields, &[]);
        let written = match params {
            Params::Typed(ty) => self.spell(ty),
            Params::ByName(_) | Params::ByPosition { .. } => {
                in_one_line(brackets, &self.fields(fields, naming))
            }
        };
        let errors =
            Vec::from_iter(errors.iter().map(|index| Item::plain(&self.errors[*index].name)));
        let keys = [
            Some(format!("method = {}", string_literal(&entry.name))),
            (!is_derived(marker, &entry.name)).then(|| format!("name = {marker}")),
            caller.map(|caller| format!("caller = {caller}")),
            Some(format!("params = {written}")),
            is_either_way.then(|| "either_way".to_owned()),
            result.as_ref().map(|ty| format!("result = {}", self.spell(ty))),
            (!errors.is_empty()).then(|| format!("errors = {}", in_one_line(["[", "]"], &errors))),
            (entry.is_idempotent && result.is_some()).then(|| "idempotent".to_owned()),
        ];
        let kind = if result.is_some() { "rpc" } else { "notification" };
        let text = line(kind, layer, keys.into_iter().flatten().collect());
        let notes = Notes {
            description: entry.description.clone(),
            deprecation: entry.deprecation.clone(),
        };
        let mut item = Item::new(&notes, text).with_options(naming.option());
        item.docs.extend(docs_of_params(fields, item.docs.is_empty()));
        item
    }

    pub fn error(
        &self,
        Error { entry, name, data, shares_code }: &Error<'_>,
        layer: Option<&str>,
    ) -> Item {
        let message = if entry.message.is_empty() { name } else { &entry.message };
        let data_key = if entry.requires_data { "required_data" } else { "data" };
        let keys = [
            Some(format!("name = {name}")),
            Some(format!("code = {}", entry.code)),
            Some(format!("message = {}", string_literal(message))),
            data.as_ref().map(|ty| format!("{data_key} = {}", self.spell(ty))),
            shares_code.then(|| "shared_code".to_owned()),
        ];
        let notes = Notes {
            description: entry.description.clone(),
            deprecation: entry.deprecation.clone(),
        };
        Item::new(&notes, line("error", layer, keys.into_iter().flatten().collect()))
    }
}

/// A method has one line, so the docs of the params in it are a list among its own.
fn docs_of_params(fields: &[Field], is_first: bool) -> Vec<String> {
    let entries = fields.iter().filter_map(|field| {
        let Field::Member { key, notes, .. } = field else { return None };
        let description = notes.description.as_ref()?.trim().replace('\n', "\n  ");
        Some(format!("- `{}`: {description}", field_name(key)))
    });
    let list = doc_comment(&Vec::from_iter(entries).join("\n"));
    let gap = (!is_first && !list.is_empty()).then(String::new);
    gap.into_iter().chain(list).collect()
}
