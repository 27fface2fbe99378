//! The memory of a free-form value, against `serde_json::Value`.

use anyhow::Result;
use moltzap_protocol::wire::JsonValue;

use crate::HEAP;

fn heap_of<T>(parse: impl FnOnce() -> Result<T>) -> Result<f64> {
    let before = HEAP.allocated();
    let _value = parse()?;
    Ok((HEAP.allocated() - before) as f64)
}

pub fn run() -> Result<()> {
    let many = |item: &str| format!("[{}]", [item; 1000].join(","));
    for (name, text) in [
        ("MoltZap's bundle", include_str!("../../../../protocol.json").to_owned()),
        ("Small numbers", many("7")),
        ("Fractions", many("0.30000000000000004")),
        ("Short strings", many(r#""text""#)),
        ("Long strings", many(&format!("{:?}", "a".repeat(100)))),
        ("Small objects", many(r#"{"line":1,"character":2}"#)),
    ] {
        let ours = heap_of(|| Ok(text.parse::<JsonValue>()?))?;
        let theirs = heap_of(|| Ok(text.parse::<serde_json::Value>()?))?;
        println!("{name:<18} takes {:.2}x the memory of a Value", ours / theirs);
    }
    Ok(())
}
