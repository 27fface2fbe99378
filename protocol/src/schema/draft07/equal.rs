//! Whether two schemas say the same, references and annotations aside.

use std::collections::HashSet;

use serde_json::Value;

use super::{Holds, Schemas, constraints, holds};

type Keywords<'a> = Vec<(&'a str, &'a Value)>;

pub(in crate::schema) fn equal<'a>(schemas: [&Schemas<'a>; 2], pair: [&'a Value; 2]) -> bool {
    equal_keywords(schemas, pair.map(|schema| vec![("not", schema)]))
}

/// Compares two sorted lists of keywords. A pair of schemas that recurs is taken to be equal.
pub(in crate::schema) fn equal_keywords<'a>(
    schemas: [&Schemas<'a>; 2],
    lists: [Keywords<'a>; 2],
) -> bool {
    let mut seen: HashSet<[*const Value; 2]> = HashSet::new();
    let mut open = vec![lists];
    while let Some([ours, theirs]) = open.pop() {
        if !ours.iter().map(|it| it.0).eq(theirs.iter().map(|it| it.0)) {
            return false;
        }
        for ((keyword, a), (_, b)) in ours.into_iter().zip(theirs) {
            let Some(pairs) = subschemas(keyword, a, b) else { return false };
            for (a, b) in pairs {
                let (a, b) = (schemas[0].resolve(a), schemas[1].resolve(b));
                if (*a == false) != (*b == false) || (a.is_array() || b.is_array()) && a != b {
                    return false;
                }
                if seen.insert([a, b]) {
                    open.push([constraints(a), constraints(b)]);
                }
            }
        }
    }
    true
}

/// The pairs of schemas in two values of one keyword, unless the values differ otherwise.
fn subschemas<'a>(
    keyword: &str,
    a: &'a Value,
    b: &'a Value,
) -> Option<Vec<(&'a Value, &'a Value)>> {
    match (holds(keyword, a), a, b) {
        (kind, ..) if kind != holds(keyword, b) => None,
        (Holds::Schema, ..) => Some(vec![(a, b)]),
        (Holds::Schemas, Value::Array(a), Value::Array(b)) => {
            (a.len() == b.len()).then(|| a.iter().zip(b).collect())
        }
        (Holds::NamedSchemas, Value::Object(a), Value::Object(b)) if a.len() == b.len() => {
            a.iter().map(|(name, schema)| Some((schema, b.get(name)?))).collect()
        }
        (_, Value::Array(a), Value::Array(b))
            if matches!(keyword, "required" | "enum" | "type") =>
        {
            (a.iter().all(|it| b.contains(it)) && b.iter().all(|it| a.contains(it))).then(Vec::new)
        }
        _ => (a == b).then(Vec::new),
    }
}
