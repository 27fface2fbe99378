//! Indented JSON whose bytes do not depend on serde_json's features.

use serde_json::Value;

/// `value` with sorted keys and a final newline. At the top level, the keys in `first` lead.
pub(super) fn pretty(value: &Value, first: &[&str]) -> String {
    let mut text = String::new();
    print(value, first, "\n", &mut text);
    text + "\n"
}

fn print(value: &Value, first: &[&str], line_break: &str, text: &mut String) {
    let (open, close, entries): (_, _, Vec<(Option<&String>, &Value)>) = match value {
        Value::Array(items) => ('[', ']', items.iter().map(|item| (None, item)).collect()),
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            let rank = |key: &str| first.iter().position(|it| *it == key).unwrap_or(first.len());
            members.sort_by_key(|(key, _)| (rank(key), *key));
            ('{', '}', members.into_iter().map(|(key, value)| (Some(key), value)).collect())
        }
        scalar => return text.push_str(&scalar.to_string()),
    };
    let inner_break = format!("{line_break}  ");
    text.push(open);
    for (index, (key, value)) in entries.iter().enumerate() {
        text.extend([if index > 0 { "," } else { "" }, &inner_break]);
        if let Some(key) = key {
            text.extend([&Value::from(key.as_str()).to_string(), ": "]);
        }
        print(value, &[], &inner_break, text);
    }
    if !entries.is_empty() {
        text.push_str(line_break);
    }
    text.push(close);
}

/// `value` on one line, with sorted keys.
pub(super) fn compact(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    sorted.to_string()
}
