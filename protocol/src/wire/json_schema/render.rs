//! From a shape to JSON Schema. How a declared type is referred to is up to the caller.

use serde_json::{Map, Value, json};

use super::docs::description;
use crate::wire::check::flattening::writes_literal;
use crate::wire::merged::{Merged, merge};
use crate::wire::shape::Role;
use crate::wire::{
    Arm, Bounds, Choice, Int, JsonNumber, MAX_SAFE_INTEGER, Member, Named, Notes, Shape, Wire,
};

/// Exactly the strings that are base64, so that a validator which ignores `contentEncoding` agrees with us.
const BASE64: &str =
    "^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/][AQgw]==|[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=)?$";

/// Gives the schema that stands for a declared type where it is used.
pub(crate) type Refer<'a> = dyn FnMut(&Named) -> Value + 'a;

pub(crate) fn schema(shape: &Shape, refer: &mut Refer<'_>) -> Value {
    match *shape {
        Shape::Any => json!({}),
        Shape::Null => json!({ "type": "null" }),
        Shape::Bool => json!({ "type": "boolean" }),
        Shape::Int { min, max } => {
            let [min, max] = [min, max].map(|bound| Value::from(&JsonNumber::from(bound)));
            json!({ "type": "integer", "minimum": min, "maximum": max })
        }
        Shape::Float => json!({ "type": "number" }),
        Shape::Bounded(base, bounds) => bounded(schema(base, refer), bounds),
        Shape::Text { min, max, format, pattern } => keywords([
            ("type", Some("string".into())),
            ("minLength", (min > 0).then(|| min.into())),
            ("maxLength", (max < usize::MAX).then(|| max.into())),
            ("format", format.map(|format| format.name().into())),
            ("pattern", pattern.map(Value::from)),
        ]),
        Shape::Literal(value) => json!({ "type": "string", "const": value }),
        Shape::Bytes => json!({ "type": "string", "contentEncoding": "base64", "pattern": BASE64 }),
        Shape::Constant("null") => schema(&Shape::Null, refer),
        Shape::Constant(text) => json!({ "const": text.parse::<Value>().ok() }),
        Shape::Enum { choices, are_integers, is_open } => {
            let (name, base) =
                if are_integers { ("integer", <Int>::SHAPE) } else { ("string", String::SHAPE) };
            let listed = json!({ "type": name, "enum": values(choices, base) });
            if is_open { json!({ "anyOf": [listed, schema(base, refer)] }) } else { listed }
        }
        Shape::Except(base, choices) => {
            let listed = (!choices.is_empty()).then(|| json!({ "enum": values(choices, base) }));
            annotated(schema(base, refer), "not", listed)
        }
        Shape::List { item, min, max, is_unique } => keywords([
            ("type", Some("array".into())),
            ("items", Some(schema(item, refer))),
            ("minItems", (min > 0).then(|| min.into())),
            ("maxItems", (max < usize::MAX).then(|| max.into())),
            ("uniqueItems", is_unique.then(|| true.into())),
        ]),
        Shape::Tuple(items) => {
            tuple(items.iter().map(|item| schema(item, refer)).collect(), items.len())
        }
        Shape::Map { key, value, min, max } => keywords([
            ("type", Some("object".into())),
            ("propertyNames", key_schema(key, refer)),
            ("additionalProperties", Some(schema(value, refer))),
            ("minProperties", (min > 0).then(|| min.into())),
            ("maxProperties", (max < usize::MAX).then(|| max.into())),
        ]),
        Shape::Nullable(inner) => nullable(schema(inner, refer)),
        Shape::Object(members) => objects(members, refer),
        Shape::Positional { members, or_by_name: false } => positional(members, refer),
        Shape::Positional { members, or_by_name: true } => {
            json!({ "anyOf": [positional(members, refer), objects(members, refer)] })
        }
        Shape::Union(arms) => {
            json!({ "anyOf": Value::from_iter(arms.iter().map(|arm| noted(variant(arm, refer), arm.notes))) })
        }
        Shape::Named(ref named) => refer(named),
    }
}

/// The schema of a declared type itself.
pub(crate) fn definition(named: &Named, refer: &mut Refer<'_>) -> Value {
    let schema = noted(schema(named.body(), refer), named.notes);
    let schema = annotated(schema, "x-secret", named.secret.then(|| true.into()));
    let Shape::Enum { choices, are_integers, .. } = *named.body() else { return schema };
    let deprecated = choices
        .iter()
        .filter_map(|choice| Some((choice.value.to_owned(), choice.notes.deprecation?.into())));
    let deprecated = Some(Map::from_iter(deprecated)).filter(|values| !values.is_empty());
    let schema = annotated(schema, "x-deprecated-values", deprecated.map(Value::from));
    annotated(
        schema,
        "description",
        text(with_choices(&description(named.notes.docs), choices, are_integers)),
    )
}

/// The docs of an enum's values go in its description, so that adding one changes nothing else.
fn with_choices(own: &str, choices: &[Choice], are_integers: bool) -> String {
    let line = |choice: &Choice| {
        let docs = description(choice.notes.docs).replace('\n', " ");
        // An integer says nothing by itself.
        let meaning = if docs.is_empty() && are_integers { choice.variant } else { &docs };
        (!meaning.is_empty()).then(|| format!("- `{}`: {meaning}", choice.value))
    };
    let list = Vec::from_iter(choices.iter().filter_map(line));
    format!("{own}\n\n{}", list.join("\n")).trim().to_owned()
}

fn values(choices: &[Choice], base: &Shape) -> Value {
    let value = |choice: &Choice| match base {
        Shape::Int { .. } => choice.value.parse().unwrap_or_default(),
        _ => Value::from(choice.value),
    };
    choices.iter().map(value).collect()
}

/// `base`, with each of `bounds` that is narrower than its own.
fn bounded(mut base: Value, bounds: &Bounds) -> Value {
    let keywords = [
        ("minimum", bounds.min),
        ("maximum", bounds.max),
        ("exclusiveMinimum", bounds.exclusive_min),
        ("exclusiveMaximum", bounds.exclusive_max),
        ("multipleOf", bounds.multiple_of),
    ];
    for (keyword, bound) in keywords
        .into_iter()
        .filter_map(|(keyword, it)| Some((keyword, it?.parse::<JsonNumber>().ok()?)))
    {
        let own = base.get(keyword).and_then(|own| own.to_string().parse::<JsonNumber>().ok());
        if own.is_none_or(|own| (bound > own) == (keyword == "minimum")) {
            base[keyword] = Value::from(&bound);
        }
    }
    base
}

fn nullable(inner: Value) -> Value {
    json!({ "anyOf": [inner, { "type": "null" }] })
}

fn tuple(items: Vec<Value>, least: usize) -> Value {
    keywords([
        ("type", Some("array".into())),
        ("minItems", (least > 0).then(|| least.into())),
        ("maxItems", Some(items.len().into())),
        ("items", (!items.is_empty()).then(|| items.into())),
    ])
}

fn positional(members: &[Member], refer: &mut Refer<'_>) -> Value {
    let items = members.iter().enumerate().map(|(index, member)| {
        let item = schema(member.shape, refer);
        let item =
            if index + 1 < members.len() && member.may_be_gap() { nullable(item) } else { item };
        annotated(described(item, member), "title", Some(member.name.into()))
    });
    tuple(items.collect(), members.iter().filter(|member| member.required).count())
}

/// A variant that adds nothing to the type that it wraps is a reference to that.
fn variant(arm: &Arm, refer: &mut Refer<'_>) -> Value {
    match (arm.whole(), arm.members) {
        (Some(whole), _) => schema(whole.shape, refer),
        (None, [tag, wrapped]) if writes_literal(std::slice::from_ref(wrapped), tag) => {
            schema(wrapped.shape, refer)
        }
        (None, members) => objects(members, refer),
    }
}

/// A closed object cannot be said as an `allOf` of its parts, so what is flattened is written out.
fn objects(members: &'static [Member], refer: &mut Refer<'_>) -> Value {
    match <[_; 1]>::try_from(Vec::from_iter(
        merge(members).iter().map(|merged| object(merged, refer)),
    )) {
        Ok([only]) => only,
        Err(several) => json!({ "anyOf": several }),
    }
}

fn object(Merged { members, is_open, kept }: &Merged, refer: &mut Refer<'_>) -> Value {
    let required: Vec<_> = members.iter().filter(|it| it.required).map(|it| it.name).collect();
    let properties = members.iter().map(|member| match member.role {
        Role::Absent => (member.name, false.into()),
        _ => (member.name, described(schema(member.shape, refer), member)),
    });
    let properties = properties.collect();
    let kept = kept.filter(|_| *is_open);
    let others = kept.map(|kept| schema(kept.value, refer)).filter(|others| *others != json!({}));
    let keys = kept.and_then(|kept| key_schema(kept.key, refer)).map(|keys| match members.is_empty() {
        true => keys,
        false => json!({ "anyOf": [{ "enum": Value::from_iter(members.iter().map(|it| it.name)) }, keys] }),
    });
    keywords([
        ("type", Some("object".into())),
        ("properties", Some(properties)),
        ("required", (!required.is_empty()).then(|| required.into())),
        ("additionalProperties", if *is_open { others } else { Some(false.into()) }),
        ("propertyNames", keys),
    ])
}

fn key_schema(key: &Shape, refer: &mut Refer<'_>) -> Option<Value> {
    Some(schema(key, refer)).filter(|key| *key != schema(String::SHAPE, refer))
}

fn described(schema: Value, member: &Member) -> Value {
    let default = member.default.and_then(|json| serde_json::from_str(json).ok());
    annotated(noted(schema, member.notes), "default", default)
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
        Shape::Int { min, max }
            if (min, max) == (-i128::from(MAX_SAFE_INTEGER), MAX_SAFE_INTEGER.into()) =>
        {
            "Int".to_owned()
        }
        Shape::Int { min, max } => format!("Int{min}to{max}").replace('-', "Minus"),
        Shape::Null => "Null".to_owned(),
        Shape::Bytes => "Base64".to_owned(),
        Shape::Float => "Float".to_owned(),
        Shape::Text { format: Some(format), .. } => format!("{format:?}"),
        Shape::Text { min, max, .. } => format!("Text{}", bounds(min, max)),
        Shape::List { item, min, max, is_unique } => {
            format!(
                "{}List{}_{}",
                if is_unique { "Unique" } else { "" },
                bounds(min, max),
                spell(item, name)
            )
        }
        Shape::Tuple(items) => items.iter().fold(format!("Tuple{}", items.len()), |spelt, item| {
            format!("{spelt}_{}", spell(item, name))
        }),
        Shape::Map { key, value, min, max } => {
            format!("Map{}_{}_{}", bounds(min, max), spell(key, name), spell(value, name))
        }
        Shape::Nullable(inner) => format!("Nullable_{}", spell(inner, name)),
        // Of these only `Any` can be an argument. The others are the bodies of declarations.
        Shape::Any
        | Shape::Bounded(..)
        | Shape::Literal(_)
        | Shape::Constant(_)
        | Shape::Enum { .. }
        | Shape::Except(..)
        | Shape::Object(_)
        | Shape::Positional { .. }
        | Shape::Union(_) => "Json".to_owned(),
    }
}
