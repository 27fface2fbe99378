//! The lines of a module, before they have a file or a text.

use moltzap_protocol::schema::graph::About;
use moltzap_protocol::schema::{ErrorEntry, MethodEntry};
use moltzap_protocol::wire::JsonValue;

pub struct Api<'a> {
    pub declarations: Vec<Declaration>,
    pub methods: Vec<Method<'a>>,
    pub errors: Vec<Error<'a>>,
}

/// An index into [`Api::declarations`].
pub type DeclarationId = usize;

#[derive(Clone, PartialEq)]
pub enum Type {
    /// A type of Rust or of the DSL, or a constant among its arguments.
    Builtin {
        name: String,
        arguments: Vec<Type>,
    },
    Tuple(Vec<Type>),
    Declared(DeclarationId),
}

impl Type {
    pub fn plain(name: impl ToString) -> Self {
        Self::generic(&name.to_string(), [])
    }

    pub fn generic(name: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::Builtin { name: name.to_owned(), arguments: arguments.into_iter().collect() }
    }

    pub fn any() -> Self {
        Self::plain("JsonValue")
    }

    /// Every declaration that it names.
    pub fn mentions(&self) -> Vec<DeclarationId> {
        match self {
            Self::Builtin { arguments: parts, .. } | Self::Tuple(parts) => {
                parts.iter().flat_map(Self::mentions).collect()
            }
            Self::Declared(id) => vec![*id],
        }
    }
}

#[derive(Clone, Default)]
pub struct Notes {
    pub description: Option<String>,
    pub deprecation: Option<String>,
}

impl Notes {
    pub fn of(about: &About) -> Self {
        Self { description: about.description.clone(), deprecation: about.deprecation.clone() }
    }
}

/// Notes make no difference to what a type takes.
impl PartialEq for Notes {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

pub struct Declaration {
    pub name: String,
    pub notes: Notes,
    pub body: Body,
}

#[derive(Clone, PartialEq)]
pub enum Body {
    /// A type that needs no line of the DSL. Where it has a name, that is a `pub type`.
    Alias(Type),
    Brand {
        base: Type,
        settings: Vec<String>,
    },
    Enum {
        are_integers: bool,
        choices: Vec<Choice>,
        is_open: bool,
    },
    Entity(Vec<Field>),
    /// A `tagged!` if it has a tag, and otherwise a `union!`.
    Union {
        tag: Option<String>,
        variants: Vec<Variant>,
    },
}

#[derive(Clone, PartialEq)]
pub struct Choice {
    pub name: String,
    pub value: JsonValue,
    pub notes: Notes,
}

#[derive(Clone, PartialEq)]
pub struct Variant {
    pub name: String,
    pub notes: Notes,
    /// In a `tagged!`, only the variant for every other tag has none.
    pub tag: Option<String>,
    pub contents: Contents,
}

#[derive(Clone, PartialEq)]
pub enum Contents {
    Wrapped(Type),
    Fields(Vec<Field>),
}

#[derive(Clone, PartialEq)]
pub enum Field {
    Member {
        key: String,
        value: Value,
        default: Option<JsonValue>,
        notes: Notes,
    },
    /// `..name: Type`, which is an object, a union, or the map that keeps all other members.
    Flattened {
        name: String,
        ty: Type,
    },
    /// `..`.
    OthersIgnored,
}

#[derive(Clone, PartialEq)]
pub enum Value {
    Required(Type),
    Optional(Type),
    Constant(JsonValue),
    Absent,
}

pub struct Method<'a> {
    pub entry: &'a MethodEntry,
    pub marker: String,
    pub params: Params,
    pub result: Option<Type>,
    /// Indices into [`Api::errors`].
    pub errors: Vec<usize>,
}

pub enum Params {
    Typed(Type),
    ByName(Vec<Field>),
    ByPosition { fields: Vec<Field>, is_either_way: bool },
}

pub struct Error<'a> {
    pub entry: &'a ErrorEntry,
    pub name: String,
    pub data: Option<Type>,
    pub shares_code: bool,
}

impl Field {
    pub const fn ty(&self) -> Option<&Type> {
        match self {
            Self::Member { value: Value::Required(ty) | Value::Optional(ty), .. }
            | Self::Flattened { ty, .. } => Some(ty),
            Self::Member { .. } | Self::OthersIgnored => None,
        }
    }
}

impl Body {
    /// The types that are written in it.
    pub fn types(&self) -> Vec<&Type> {
        match self {
            Self::Alias(ty) | Self::Brand { base: ty, .. } => vec![ty],
            Self::Enum { .. } => Vec::new(),
            Self::Entity(fields) => fields.iter().filter_map(Field::ty).collect(),
            Self::Union { variants, .. } => variants.iter().flat_map(Variant::types).collect(),
        }
    }

    pub fn mentions(&self) -> Vec<DeclarationId> {
        self.types().into_iter().flat_map(Type::mentions).collect()
    }
}

impl Variant {
    pub fn wrapping(name: &str, ty: Type) -> Self {
        Self {
            name: name.to_owned(),
            notes: Notes::default(),
            tag: None,
            contents: Contents::Wrapped(ty),
        }
    }

    fn types(&self) -> Vec<&Type> {
        match &self.contents {
            Contents::Wrapped(ty) => vec![ty],
            Contents::Fields(fields) => fields.iter().filter_map(Field::ty).collect(),
        }
    }
}

impl Method<'_> {
    pub fn mentions(&self) -> Vec<DeclarationId> {
        let params = match &self.params {
            Params::Typed(ty) => vec![ty],
            Params::ByName(fields) | Params::ByPosition { fields, .. } => {
                fields.iter().filter_map(Field::ty).collect()
            }
        };
        params.into_iter().chain(&self.result).flat_map(Type::mentions).collect()
    }
}
