//! From a shape to JSON Schema. How a declared type is referred to is up to the caller.

use serde_json::{Map, Value, json};

use super::docs::description;
use crate::wire::{Choice, Float, JsonNumber, MAX_SAFE_INTEGER, Member, Named, Notes, Shape, Wire};

/// Gives the schema that stands for a declared type where it is used.
pub(crate) type Refer<'a> = dyn FnMut(&Named) -> Value + 'a;

pub(crate) fn schema(shape: &Shape, refer: &mut Refer<'_>) -> Value {
    match *shape {
        Shape::Any => json!({}),
        Shape::Bool => json!({ "type": "boolean" }),
        Shape::Int { min, max } => json!({
            "type": "integer",
            "minimum": min.max(-MAX_SAFE_INTEGER),
            "maximum": max.min(MAX_SAFE_INTEGER),
        }),
        Shape::Float { min, max } => keywords([
            ("type", Some("number".into())),
            ("minimum", min.and_then(number)),
            ("maximum", max.and_then(number)),
        ]),
        Shape::Text { min, max, format, pattern } => keywords([
            ("type", Some("string".into())),
            ("minLength", (min > 0).then(|| min.into())),
            ("maxLength", (max < usize::MAX).then(|| max.into())),
            ("format", format.map(|format| format.name().into())),
            ("pattern", pattern.map(Value::from)),
        ]),
        Shape::Literal(value) => json!({ "type": "string", "const": value }),
        Shape::Enum(choices) => {
            json!({ "type": "string", "enum": Value::from_iter(choices.iter().map(|it| it.value)) })
        }
        Shape::List { item, min, max } => keywords([
            ("type", Some("array".into())),
            ("items", Some(schema(item, refer))),
            ("minItems", (min > 0).then(|| min.into())),
            ("maxItems", (max < usize::MAX).then(|| max.into())),
        ]),
        Shape::Map { key, value } => {
            let any_string = schema(String::SHAPE, refer);
            keywords([
                ("type", Some("object".into())),
                ("propertyNames", Some(schema(key, refer)).filter(|key| *key != any_string)),
                ("additionalProperties", Some(schema(value, refer))),
            ])
        }
        Shape::Nullable(inner) => json!({ "anyOf": [schema(inner, refer), { "type": "null" }] }),
        Shape::Object(members) => object(members, refer),
        Shape::Union(arms) => {
            let arms = arms.iter().map(|arm| noted(object(arm.members, refer), arm.notes));
            json!({ "anyOf": Value::from_iter(arms) })
        }
        Shape::Named(ref named) => refer(named),
    }
}

/// The schema of a declared type itself.
pub(crate) fn definition(named: &Named, refer: &mut Refer<'_>) -> Value {
    let schema = noted(schema(named.body(), refer), named.notes);
    let schema = annotated(schema, "x-secret", named.secret.then(|| true.into()));
    let Shape::Enum(choices) = named.body() else { return schema };
    let deprecated = choices
        .iter()
        .filter_map(|choice| Some((choice.value.to_owned(), choice.notes.deprecation?.into())));
    let deprecated = Some(Map::from_iter(deprecated)).filter(|values| !values.is_empty());
    let schema = annotated(schema, "x-deprecated-values", deprecated.map(Value::from));
    annotated(schema, "description", text(with_choices(&description(named.notes.docs), choices)))
}

/// The docs of an enum's values go in its description, so that adding one changes nothing else.
fn with_choices(own: &str, choices: &[Choice]) -> String {
    let documented = choices.iter().filter(|choice| !choice.notes.docs.is_empty());
    let list: Vec<_> = documented
        .map(|choice| {
            format!("- `{}`: {}", choice.value, description(choice.notes.docs).replace('\n', " "))
        })
        .collect();
    format!("{own}\n\n{}", list.join("\n")).trim().to_owned()
}

fn number(bound: f64) -> Option<Value> {
    Some(Value::from(&JsonNumber::from(Float::new(bound).ok()?)))
}

fn object(members: &[Member], refer: &mut Refer<'_>) -> Value {
    let required: Vec<_> = members.iter().filter(|it| it.required).map(|it| it.name).collect();
    let properties = members.iter().map(|member| {
        let default = member.default.and_then(|json| serde_json::from_str(json).ok());
        let schema = noted(schema(member.shape, refer), member.notes);
        (member.name, annotated(schema, "default", default))
    });
    keywords([
        ("type", Some("object".into())),
        ("properties", Some(properties.collect())),
        ("required", (!required.is_empty()).then(|| required.into())),
        ("additionalProperties", Some(false.into())),
    ])
}

/// An object of those pairs that have a value.
pub(crate) fn keywords<'k>(pairs: impl IntoIterator<Item = (&'k str, Option<Value>)>) -> Value {
    pairs.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

/// The keywords that say what `notes` say.
pub(crate) fn annotations(notes: Notes) -> [(&'static str, Option<Value>); 3] {
    [
        ("description", text(description(notes.docs))),
        ("deprecated", notes.deprecation.map(|_| true.into())),
        ("x-deprecation", notes.deprecation.map(str::to_owned).and_then(text)),
    ]
}

fn noted(schema: Value, notes: Notes) -> Value {
    annotations(notes)
        .into_iter()
        .fold(schema, |schema, (keyword, value)| annotated(schema, keyword, value))
}

fn text(text: String) -> Option<Value> {
    (!text.is_empty()).then(|| text.into())
}

fn annotated(schema: Value, keyword: &str, value: Option<Value>) -> Value {
    let Some(value) = value else { return schema };
    let mut members = match schema {
        // Draft-07 ignores whatever stands beside a reference.
        Value::Object(members) if !members.contains_key("$ref") => members,
        reference => Map::from_iter([("allOf".to_owned(), json!([reference]))]),
    };
    members.insert(keyword.to_owned(), value);
    members.into()
}

/// A shape's name among definitions: `Task`, or `Page_Task` for `Page<Task>`.
pub(crate) fn title(shape: &Shape) -> String {
    spell(shape, &|named| named.name.to_owned())
}

/// Like [`title`], but different for any two declarations.
pub(crate) fn identity(shape: &Shape) -> String {
    spell(shape, &|named| format!("{}#{:?}", named.name, (named.declaration)()))
}

fn spell(shape: &Shape, name: &dyn Fn(&Named) -> String) -> String {
    let bounds = |min: usize, max: usize| match (min, max) {
        (0, usize::MAX) => String::new(),
        (_, usize::MAX) => format!("{min}up"),
        _ => format!("{min}to{max}"),
    };
    match *shape {
        Shape::Named(ref named) => {
            let arguments = named.arguments.iter().map(|argument| spell(argument, name));
            arguments.fold(name(named), |spelt, argument| format!("{spelt}_{argument}"))
        }
        Shape::Bool => "Bool".to_owned(),
        Shape::Int { min, max } if (min, max) == (-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER) => {
            "Int".to_owned()
        }
        Shape::Int { min, max } => format!("Int{min}to{max}").replace('-', "Minus"),
        Shape::Float { .. } => "Float".to_owned(),
        Shape::Text { format: Some(format), .. } => format!("{format:?}"),
        Shape::Text { min, max, .. } => format!("Text{}", bounds(min, max)),
        Shape::List { item, min, max } => format!("List{}_{}", bounds(min, max), spell(item, name)),
        Shape::Map { key, value } => format!("Map_{}_{}", spell(key, name), spell(value, name)),
        Shape::Nullable(inner) => format!("Nullable_{}", spell(inner, name)),
        // Of these only `Any` can be an argument. The others are the bodies of declarations.
        Shape::Any | Shape::Literal(_) | Shape::Enum(_) | Shape::Object(_) | Shape::Union(_) => {
            "Json".to_owned()
        }
    }
}
