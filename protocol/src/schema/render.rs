//! From a shape to JSON Schema. How a declared type is referred to is up to the caller.

use serde_json::{Map, Value, json};

use crate::wire::bridge::number_value;
use crate::wire::{Choice, MAX_SAFE_INTEGER, Member, Named, Shape, Wire};

/// Gives the schema that stands for a declared type where it is used.
pub(super) type Refer<'a> = dyn FnMut(&Named) -> Value + 'a;

pub(super) fn schema(shape: &Shape, refer: &mut Refer<'_>) -> Value {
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
            ("minimum", min.map(number_value)),
            ("maximum", max.map(number_value)),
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
            let arms =
                arms.iter().map(|arm| described(object(arm.members, refer), &prose(arm.docs)));
            json!({ "anyOf": Value::from_iter(arms) })
        }
        Shape::Named(ref named) => refer(named),
    }
}

/// The schema of a declared type itself.
pub(super) fn definition(named: &Named, refer: &mut Refer<'_>) -> Value {
    let mut description = prose(named.docs);
    if let Shape::Enum(choices) = named.body() {
        description = with_choices(description, choices);
    }
    let schema = described(schema(named.body(), refer), &description);
    annotated(schema, "deprecated", named.deprecated.then_some(true.into()))
}

/// The docs of an enum's values go in its description, so that adding one changes nothing else.
fn with_choices(description: String, choices: &[Choice]) -> String {
    let documented = choices.iter().filter(|choice| !choice.docs.is_empty());
    let list: Vec<_> = documented
        .map(|choice| format!("- `{}`: {}", choice.value, prose(choice.docs).replace('\n', " ")))
        .collect();
    format!("{description}\n\n{}", list.join("\n")).trim().to_owned()
}

fn object(members: &[Member], refer: &mut Refer<'_>) -> Value {
    let required: Vec<_> = members.iter().filter(|it| it.required).map(|it| it.name).collect();
    let properties = members.iter().map(|member| {
        let default = member.default.and_then(|(json, _)| serde_json::from_str(json).ok());
        let schema = described(schema(member.shape, refer), &prose(member.docs));
        let schema = annotated(schema, "deprecated", member.deprecated.then_some(true.into()));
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
pub(super) fn keywords<const N: usize>(pairs: [(&str, Option<Value>); N]) -> Value {
    pairs.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

fn described(schema: Value, description: &str) -> Value {
    annotated(schema, "description", (!description.is_empty()).then(|| description.into()))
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

/// A doc comment without the space that follows each `///`.
pub(super) fn prose(docs: &str) -> String {
    let lines: Vec<_> = docs.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    lines.join("\n").trim().to_owned()
}

/// A shape's name among definitions: `Task`, or `Page_Task` for `Page<Task>`.
pub(super) fn title(shape: &Shape) -> String {
    spell(shape, &|named| named.name.to_owned())
}

/// Like [`title`], but different for any two declarations.
pub(super) fn identity(shape: &Shape) -> String {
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
        // The other shapes stand only in the body of a declaration, never as an argument.
        _ => "Json".to_owned(),
    }
}
