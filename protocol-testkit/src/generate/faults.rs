//! From a valid value to one with exactly one fault.

use moltzap_protocol::__private::matching;
use moltzap_protocol::wire::Shape;
use serde_json::{Value, json};

use super::tape::Tape;
use super::values::{Built, REACHABLE_CHARACTERS, REACHABLE_ITEMS, Site, build, matches, under};

/// A value with one fault.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct NearMiss {
    /// The value.
    pub json: Value,
    /// The JSON Pointer that the decoder must report.
    pub path: String,
    /// What is wrong there, such as `too long`.
    pub fault: &'static str,
}

/// What is wrong, the member at fault if it is not the value itself, and the value that has it.
type Fault = (&'static str, Option<String>, Value);

pub(crate) fn spoil(Built { mut json, sites }: Built, tape: &mut Tape<'_>) -> Option<NearMiss> {
    let spoilable: Vec<_> = sites.iter().filter(|site| !matches!(site.shape, Shape::Any)).collect();
    let site = tape.pick(&spoilable)?;
    let target = json.pointer_mut(&site.path)?;
    let mut faults = faults(site, target);
    // Absent or null params are `{}`, so at the top that would be no fault in a frame.
    if !site.is_nullable && !site.path.is_empty() {
        faults.push(("null", None, Value::Null));
    }
    faults.push((
        "wrong type",
        None,
        if target.is_boolean() { json!("true") } else { json!(true) },
    ));
    let (fault, member, spoilt) = tape.pick(&faults)?.clone();
    *target = spoilt;
    Some(NearMiss {
        json,
        path: member.map_or_else(|| site.path.clone(), |key| under(&site.path, &key)),
        fault,
    })
}

fn faults(site: &Site, valid: &Value) -> Vec<Fault> {
    let whole = |faults: Vec<(&'static str, Option<Value>)>| {
        faults.into_iter().filter_map(|(name, it)| Some((name, None, it?))).collect()
    };
    match (*site.shape, valid) {
        (Shape::Int { min, max, .. }, _) => whole(vec![
            ("too small", Some((min - 1).into())),
            ("too large", Some((max + 1).into())),
            (
                "not an integer",
                Some((min.max(0).min(max) as f64 + 0.5).into())
                    .filter(|it: &Value| it.as_f64().is_some_and(|it| it.fract() != 0.0)),
            ),
        ]),
        (Shape::Float { min, max, .. }, _) => {
            let finite = |bound: Option<f64>| bound.filter(|it| it.is_finite()).map(Value::from);
            whole(vec![
                ("too small", finite(min.map(f64::next_down))),
                ("too large", finite(max.map(f64::next_up))),
            ])
        }
        (Shape::Text { min, max, format, pattern, .. }, Value::String(text)) => {
            // Of another length it must still have its pattern, or that would be a second fault.
            let resized = |length| {
                let filled =
                    String::from_iter(text.chars().chain(std::iter::repeat('a')).take(length));
                let others = pattern.into_iter().filter_map(|it| matching(it, 0, length));
                let fits = |it: &String| {
                    it.chars().count() == length
                        && pattern.is_none_or(|pattern| matches(pattern, it))
                };
                std::iter::once(filled).chain(others).find(fits).map(Value::from)
            };
            let altered = ['!', ' ', 'A', 'a']
                .map(|odd| String::from_iter([odd].into_iter().chain(text.chars().skip(1))));
            whole(vec![
                ("too short", min.checked_sub(1).and_then(resized)),
                ("too long", (max < REACHABLE_CHARACTERS).then(|| resized(max + 1)).flatten()),
                ("malformed", format.map(|_| format!("{text} x").into())),
                (
                    "no match",
                    pattern
                        .and_then(|it| altered.into_iter().find(|text| !matches(it, text)))
                        .map(Value::from),
                ),
            ])
        }
        (Shape::Literal(_) | Shape::Enum(_), Value::String(text)) => {
            whole(vec![("unknown value", Some(format!("{text}\u{1}").into()))])
        }
        (Shape::List { min, max, .. }, Value::Array(items)) => {
            let resized = |length| Value::from_iter(items.iter().cycle().take(length).cloned());
            let longer = (max < REACHABLE_ITEMS && !items.is_empty()).then(|| resized(max + 1));
            whole(vec![
                ("too few items", min.checked_sub(1).map(resized)),
                ("too many items", longer),
            ])
        }
        (Shape::Object(_) | Shape::Union(_), Value::Object(members)) => {
            const STRAY: &str = "unknown member!";
            let mut with_stray = members.clone();
            with_stray.insert(STRAY.to_owned(), true.into());
            let removable = site
                .members
                .iter()
                .filter(|member| member.required && is_missed(site, member.name));
            let without = removable.map(|member| {
                let mut rest = members.clone();
                rest.remove(member.name);
                ("missing member", Some(member.name.to_owned()), rest.into())
            });
            without.chain([("unknown member", Some(STRAY.to_owned()), with_stray.into())]).collect()
        }
        (Shape::Map { key, .. }, Value::Object(members)) => {
            let (Some((valid, value)), Some(keys)) =
                (members.iter().next(), build(key, &mut Tape::new(&[])))
            else {
                return Vec::new();
            };
            let with = |(_, _, key): Fault| {
                // An error shows only the start of a long key.
                let key = key.as_str().filter(|it| it.len() < 100)?.to_owned();
                let mut members = members.clone();
                members.insert(key.clone(), value.clone());
                Some(("bad key", Some(key), members.into()))
            };
            let spoilt = keys.sites.iter().flat_map(|site| faults(site, &valid.as_str().into()));
            spoilt.filter_map(with).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether an object without that member is plainly the same arm with it missing.
fn is_missed(site: &Site, name: &str) -> bool {
    let Shape::Union(arms) = site.shape else { return true };
    let all_require = |name: &str| {
        arms.iter().all(|arm| arm.members.iter().any(|it| it.required && it.name == name))
    };
    let is_tagged = site
        .members
        .first()
        .is_some_and(|first| matches!(first.shape, Shape::Literal(_)) && all_require(first.name));
    is_tagged || all_require(name)
}
