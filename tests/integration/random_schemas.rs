//! Seeded random schemas, changes to them, and values that may fit them.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const KEYS: [&str; 3] = ["a", "b", "c"];

pub fn pick<T: Clone>(random: &mut Rng, options: &[T]) -> T {
    options[random.usize(..options.len())].clone()
}

pub fn schema(random: &mut Rng, depth: u32) -> Value {
    let mut schema = match random.u32(..if depth == 0 { 5 } else { 11 }) {
        0 => {
            json!({ "type": pick(random, &[json!("integer"), json!("number"), json!(["integer", "null"])]) })
        }
        1 | 2 => json!({ "type": "string" }),
        3 => pick(random, &[json!({ "type": "boolean" }), json!({ "type": "null" }), json!({})]),
        4 => {
            json!({ "enum": random.choose_multiple([json!("a"), json!("ab"), json!(1), json!(2), json!(null)], 2) })
        }
        5 => {
            json!({ "type": "array", "items": pick(random, &[json!({ "$ref": "#/definitions/Root" }), json!([{ "type": "string" }])]) })
        }
        6 => json!({ "type": "array", "items": self::schema(random, depth - 1) }),
        7 => {
            json!({ pick(random, &["anyOf", "anyOf", "oneOf"]): [self::schema(random, depth - 1), object(random, depth - 1)] })
        }
        _ => object(random, depth - 1),
    };
    for _ in 0..random.u32(..3) {
        constrain(random, &mut schema);
    }
    schema
}

fn object(random: &mut Rng, depth: u32) -> Value {
    let names: Vec<_> = KEYS.into_iter().filter(|_| random.bool()).collect();
    let mut members: Map<_, _> =
        names.iter().map(|name| (name.to_string(), schema(random, depth))).collect();
    let mut required: Vec<_> = names.into_iter().filter(|_| random.bool()).collect();
    if random.bool() {
        members.insert("tag".into(), json!({ "const": random.u8(..3) }));
        required.push("tag");
    }
    let others =
        pick(random, &[json!(false), json!(false), json!(true), json!({ "type": "integer" })]);
    json!({ "type": "object", "properties": members, "required": required, "additionalProperties": others })
}

/// Sets or removes one keyword that suits the schema.
fn constrain(random: &mut Rng, schema: &mut Value) {
    let count = json!(random.u8(..4));
    let (keyword, value) = match schema["type"].as_str() {
        Some("string") if random.bool() => {
            ("pattern", pick(random, &["^a", "^[ab]*$", "b$"]).into())
        }
        Some("string") => (pick(random, &["minLength", "maxLength"]), count),
        Some("array") if random.u8(..3) == 0 => {
            (pick(random, &["uniqueItems", "additionalItems"]), random.bool().into())
        }
        Some("array") => (pick(random, &["minItems", "maxItems"]), count),
        Some("object") if random.bool() => ("additionalProperties", random.bool().into()),
        Some("object") => (pick(random, &["minProperties", "maxProperties"]), count),
        Some("integer" | "number") if random.u8(..4) == 0 => ("multipleOf", random.u8(1..5).into()),
        Some("integer" | "number") => {
            (pick(random, &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]), count)
        }
        _ => return,
    };
    let Value::Object(keywords) = schema else { return };
    if keywords.remove(keyword).is_none() || random.bool() {
        keywords.insert(keyword.into(), value);
    }
}

pub fn mutate(random: &mut Rng, target: &mut Value) {
    let Value::Object(keywords) = target else { return *target = schema(random, 0) };
    let name = pick(random, &KEYS);
    let inner = keywords
        .iter_mut()
        .find(|(key, _)| ["properties", "items", "anyOf", "oneOf"].contains(&key.as_str()));
    match (random.u8(..8), inner.map(|(key, value)| (key == "properties", value))) {
        (0, _) => *target = schema(random, 1),
        (1 | 2, _) | (_, None) => constrain(random, target),
        (3, Some((true, Value::Object(members)))) if !members.contains_key(name) => {
            drop(members.insert(name.into(), schema(random, 1)));
        }
        (3, Some((true, Value::Object(members)))) => {
            members.remove(name);
            target["required"].as_array_mut().unwrap().retain(|it| it != name);
        }
        (4, Some((true, Value::Object(members)))) => {
            target["required"] = members.keys().filter(|_| random.bool()).cloned().collect();
        }
        (_, Some((true, Value::Object(members)))) => {
            members.get_mut(name).into_iter().for_each(|it| mutate(random, it));
        }
        (3, Some((_, Value::Array(arms)))) => arms.push(schema(random, 1)),
        (4, Some((_, Value::Array(arms)))) => arms.reverse(),
        (_, Some((_, Value::Array(arms)))) => mutate(random, &mut arms[0]),
        (_, Some((_, item))) if item.get("$ref").is_none() => mutate(random, item),
        _ => {}
    }
}

/// A value that may fit `schema`. Like any writer, it names no member of an open object on its own.
pub fn value(random: &mut Rng, schema: &Value, root: &Value, depth: u32) -> Value {
    let inner = |random: &mut Rng, schema: &Value| value(random, schema, root, depth + 1);
    if let Some(options) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        let arm = pick(random, options);
        return inner(random, &arm);
    }
    match schema["type"].as_str() {
        _ if schema.get("$ref").is_some() => {
            if depth < 6 {
                inner(random, root)
            } else {
                Value::Null
            }
        }
        _ if schema.get("const").is_some() => schema["const"].clone(),
        _ if schema["enum"].is_array() => pick(random, schema["enum"].as_array().unwrap()),
        Some("string") => {
            (0..random.u8(..5)).map(|_| pick(random, &['a', 'b', 'x'])).collect::<String>().into()
        }
        Some("integer") => random.i8(-2..9).into(),
        Some("number") => (f64::from(random.i8(-2..12)) / 2.0).into(),
        Some("array") => (0..random.usize(..5))
            .map(|at| inner(random, schema["items"].get(at).unwrap_or(&schema["items"])))
            .collect(),
        Some("object") => {
            let is_required =
                |name: &str| schema["required"].as_array().unwrap().contains(&name.into());
            let is_map = schema["additionalProperties"].is_object();
            let mut members = Map::new();
            for name in ["a", "b", "c", "tag", "unnamed"] {
                let named = schema["properties"].get(name);
                if is_required(name)
                    || (named.is_some() || is_map || name == "unnamed") && random.u8(..3) == 0
                {
                    members.insert(
                        name.into(),
                        inner(random, named.unwrap_or(&schema["additionalProperties"])),
                    );
                }
            }
            members.into()
        }
        _ => pick(
            random,
            &[
                json!(null),
                json!(true),
                json!(false),
                json!(1),
                json!(0.5),
                json!("a"),
                json!([]),
                json!({}),
            ],
        ),
    }
}
