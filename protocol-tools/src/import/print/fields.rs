//! Types, fields and variants, and their names on the wire.

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};

use super::layout::{Item, list};
use crate::import::literals::{literal, string_literal};
use crate::import::model::{Api, Contents, Field, Type, Value, Variant};
use crate::import::names::{Scope, field_name, identifier};

/// The rule by which the DSL gets from Rust's names to those on the wire.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    Camel,
    Snake,
    Pascal,
}

impl Naming {
    /// The rule that leaves the fewest of `fields` and `variants` to be renamed.
    pub fn best_for(fields: &[Field], variants: &[Variant]) -> Self {
        let inner = variants.iter().flat_map(|variant| match &variant.contents {
            Contents::Fields(fields) => &fields[..],
            Contents::Wrapped(_) => &[],
        });
        let keys = fields.iter().chain(inner).filter_map(|field| match field {
            Field::Member { key, .. } => Some(key),
            Field::Flattened { .. } | Field::OthersIgnored => None,
        });
        let renames = |naming: &Self| {
            let tags = variants
                .iter()
                .filter(|it| it.tag.as_ref().is_some_and(|tag| naming.tag(&it.name) != *tag));
            keys.clone().filter(|key| naming.key(&field_name(key)) != **key).count() + tags.count()
        };
        [Self::Camel, Self::Snake, Self::Pascal]
            .into_iter()
            .min_by_key(renames)
            .unwrap_or(Self::Camel)
    }

    /// What a declaration has to say in `#[wire(..)]` to get this rule.
    pub fn option(self) -> Option<String> {
        let rule = match self {
            Self::Camel => return None,
            Self::Snake => "snake_case",
            Self::Pascal => "PascalCase",
        };
        Some(format!("rename_all = {rule:?}"))
    }

    fn key(self, field: &str) -> String {
        let (underscore, words) = field.split_at(usize::from(field.starts_with('_')));
        match self {
            Self::Camel => format!("{underscore}{}", words.to_lower_camel_case()),
            Self::Snake => field.to_owned(),
            Self::Pascal => format!("{underscore}{}", words.to_upper_camel_case()),
        }
    }

    fn tag(self, variant: &str) -> String {
        match self {
            Self::Camel => variant.to_lower_camel_case(),
            Self::Snake => variant.to_snake_case(),
            Self::Pascal => variant.to_upper_camel_case(),
        }
    }
}

fn rename(derived: String, wanted: &str) -> Option<String> {
    (derived != wanted).then(|| format!("rename = {}", string_literal(wanted)))
}

impl Api<'_> {
    pub fn spell(&self, ty: &Type) -> String {
        let joined =
            |parts: &[Type]| Vec::from_iter(parts.iter().map(|it| self.spell(it))).join(", ");
        match ty {
            Type::Builtin { name, arguments } if arguments.is_empty() => name.clone(),
            Type::Builtin { name, arguments } => format!("{name}<{}>", joined(arguments)),
            Type::Tuple(items) => {
                format!("({}{})", joined(items), if items.len() == 1 { "," } else { "" })
            }
            Type::Declared(id) => self.declarations[*id].name.clone(),
        }
    }

    pub fn fields(&self, fields: &[Field], naming: Naming) -> Vec<Item> {
        let mut names = Scope::default();
        let item = |field: &Field| match field {
            Field::Member { key, value, default, notes } => {
                let name = names.claim(&field_name(key), "_");
                let ty = match value {
                    Value::Required(ty) => self.spell(ty),
                    Value::Optional(ty) => format!("Option<{}>", self.spell(ty)),
                    Value::Constant(only) => literal(only).unwrap_or_default(),
                    Value::Absent => "!".to_owned(),
                };
                let default =
                    default.as_ref().and_then(literal).map(|it| format!("default = {it}"));
                Item::new(notes, format!("{}: {ty}", identifier(&name)))
                    .with_options(rename(naming.key(&name), key).into_iter().chain(default))
            }
            Field::Flattened { name, ty } => {
                let name = identifier(&names.claim(&field_name(name), "_"));
                Item::plain(format!("..{name}: {}", self.spell(ty)))
            }
            Field::OthersIgnored => Item::plain(".."),
        };
        fields.iter().map(item).collect()
    }

    pub fn variant(&self, variant: &Variant, is_tagged: bool, naming: Naming) -> Item {
        let contents = match &variant.contents {
            Contents::Wrapped(ty) => format!("({})", self.spell(ty)),
            Contents::Fields(fields) if fields.is_empty() && variant.tag.is_some() => String::new(),
            Contents::Fields(fields) => {
                format!(" {}", list(["{", "}"], &self.fields(fields, naming)))
            }
        };
        let dots = if is_tagged && variant.tag.is_none() { ".." } else { "" };
        Item::new(&variant.notes, format!("{dots}{}{contents}", variant.name)).with_options(
            variant.tag.as_ref().and_then(|tag| rename(naming.tag(&variant.name), tag)),
        )
    }
}
