//! What each keyword of JSON Schema holds, and what becomes of it in a bundle.

use moltzap_protocol::schema::graph::Kind;
use moltzap_protocol::wire::JsonNumber;

use super::document::{Part, Read};

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Schema,
    Schemas,
    /// One schema, or a list of them.
    Items,
    /// Schemas by name.
    Table,
    /// By name, a schema or a list of names.
    Dependencies,
    Types,
    Number,
    /// A number, or as in draft 4 a boolean.
    ExclusiveBound,
    Step,
    Count,
    Flag,
    Text,
    Names,
    List,
    Anything,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It decides which values are valid, and we enforce it.
    Assertion(Holds),
    /// The same, but only from draft 2019-09 on.
    ModernAssertion(Holds),
    /// It decides which values are valid, and we cannot enforce it.
    Unenforceable(Holds),
    /// It says something that a bundle keeps.
    Annotation(Holds),
    /// It asserts nothing, and a bundle has no use for it.
    Comment,
    Unknown,
}

pub fn role(keyword: &str) -> Role {
    use Role::{Annotation, Assertion, ModernAssertion, Unenforceable};
    match keyword {
        "not"
        | "if"
        | "then"
        | "else"
        | "contains"
        | "propertyNames"
        | "additionalItems"
        | "additionalProperties" => Assertion(Holds::Schema),
        "allOf" | "anyOf" | "oneOf" => Assertion(Holds::Schemas),
        "items" => Assertion(Holds::Items),
        "properties" | "patternProperties" => Assertion(Holds::Table),
        "dependencies" => Assertion(Holds::Dependencies),
        "type" => Assertion(Holds::Types),
        "minimum" | "maximum" => Assertion(Holds::Number),
        "exclusiveMinimum" | "exclusiveMaximum" => Assertion(Holds::ExclusiveBound),
        "multipleOf" => Assertion(Holds::Step),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" => {
            Assertion(Holds::Count)
        }
        "uniqueItems" => Assertion(Holds::Flag),
        "pattern" => Assertion(Holds::Text),
        "required" => Assertion(Holds::Names),
        "enum" => Assertion(Holds::List),
        "const" => Assertion(Holds::Anything),
        "prefixItems" => ModernAssertion(Holds::Schemas),
        "dependentRequired" | "dependentSchemas" => ModernAssertion(Holds::Dependencies),
        "unevaluatedProperties" | "unevaluatedItems" => Unenforceable(Holds::Schema),
        "minContains" | "maxContains" => Unenforceable(Holds::Count),
        "$dynamicRef" | "$recursiveRef" => Unenforceable(Holds::Text),
        "title" | "description" | "format" => Annotation(Holds::Text),
        "default"
        | "examples"
        | "deprecated"
        | "x-deprecation"
        | "x-deprecated-values"
        | "x-format"
        | "x-secret" => Annotation(Holds::Anything),
        "$schema"
        | "$id"
        | "$anchor"
        | "$dynamicAnchor"
        | "$recursiveAnchor"
        | "$vocabulary"
        | "$comment"
        | "$defs"
        | "definitions"
        | "readOnly"
        | "writeOnly"
        | "contentEncoding"
        | "contentMediaType"
        | "contentSchema"
        | "discriminator"
        | "example"
        | "externalDocs"
        | "summary"
        | "markdownDescription" => Role::Comment,
        _ if keyword.starts_with("x-") => Role::Comment,
        _ => Role::Unknown,
    }
}

/// Checks the value of a keyword that holds no schema.
pub fn check_plain(value: Part<'_>, holds: Holds) -> Read<()> {
    let number = value.value.as_number();
    let require = |fits: bool, expected| if fits { Ok(()) } else { Err(value.mismatch(expected)) };
    match holds {
        Holds::Types if value.value.as_array().is_none() => check_type(value),
        Holds::Types => value.items()?.into_iter().try_for_each(check_type),
        Holds::Number => require(number.is_some(), "a number"),
        Holds::ExclusiveBound => {
            require(number.is_some() || value.value.as_bool().is_some(), "a number")
        }
        Holds::Step => {
            require(number.is_some_and(|it| *it > JsonNumber::from(0)), "a number above zero")
        }
        Holds::Count => require(number.and_then(JsonNumber::to_u64).is_some(), "a count"),
        Holds::Flag => require(value.value.as_bool().is_some(), "a boolean"),
        Holds::Text => value.text().map(drop),
        Holds::Names => value.items()?.into_iter().try_for_each(|name| name.text().map(drop)),
        Holds::List => value.items().map(drop),
        Holds::Anything
        | Holds::Schema
        | Holds::Schemas
        | Holds::Items
        | Holds::Table
        | Holds::Dependencies => Ok(()),
    }
}

fn check_type(name: Part<'_>) -> Read<()> {
    let mut known = Kind::ALL.into_iter().map(Kind::name).chain(["integer"]);
    match known.any(|known| name.value.as_str() == Some(known)) {
        true => Ok(()),
        false => Err(name.mismatch("the name of a JSON type")),
    }
}
