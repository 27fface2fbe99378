//! Records frames as they pass.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::{LazyLock, Mutex};

use moltzap_protocol::catalog::Protocol as MoltZap;
use moltzap_protocol::rpc::{Protocol, Side};
use moltzap_protocol::wire::Shape;
use regex_lite::Regex;
use serde_json::json;

use super::lock;

/// After the first error nothing more is written.
pub(super) struct Recorder(Mutex<io::Result<Box<dyn Write + Send>>>);

impl Recorder {
    pub(super) fn new(output: Box<dyn Write + Send>) -> Self {
        Self(Mutex::new(Ok(output)))
    }

    pub(super) fn record(&self, connection: u64, sender: Side, frame: &str) {
        let line = json!({ "as": format!("{sender}-inbound"), "connection": connection, "text": masked(frame) }).to_string() + "\n";
        let mut output = lock(&self.0);
        if let Ok(Err(error)) = output.as_mut().map(|output| output.write_all(line.as_bytes())) {
            *output = Err(error);
        }
    }

    pub(super) fn finish(&self) -> io::Result<()> {
        std::mem::replace(&mut *lock(&self.0), Ok(Box::new(io::sink())))?.flush()
    }
}

/// `text` without the values of secret members, and without anything that is spelt like a key or a
/// claim token. It works on text, since a malformed frame can hold a secret too.
pub(crate) fn masked(text: &str) -> String {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let mut names = BTreeSet::new();
        MoltZap::INFO
            .methods()
            .iter()
            .flat_map(|it| it.result.into_iter().chain([it.params]))
            .for_each(|it| secret_members(it, &mut names));
        let members =
            format!(r#"("(?:{})"\s*:\s*")(?:[^"\\]|\\.)+"#, Vec::from_iter(names).join("|"));
        [&members, r"(moltzap_agent_|MZAP-)[0-9A-Fa-f_]+"]
            .map(|it| Regex::new(it).expect("these patterns are valid"))
    });
    PATTERNS.iter().fold(text.to_owned(), |text, pattern| {
        pattern.replace_all(&text, "${1}masked").into_owned()
    })
}

fn secret_members(shape: &Shape, names: &mut BTreeSet<&'static str>) {
    let members: Vec<_> = match *shape {
        Shape::Named(named) => return secret_members(named.body(), names),
        Shape::List { item: inner, .. }
        | Shape::Map { value: inner, .. }
        | Shape::Nullable(inner) => return secret_members(inner, names),
        Shape::Object(members) => members.iter().collect(),
        Shape::Union(arms) => arms.iter().flat_map(|arm| arm.members).collect(),
        _ => return,
    };
    for member in members {
        names.extend(
            matches!(member.shape, Shape::Named(named) if named.is_secret()).then_some(member.name),
        );
        secret_members(member.shape, names);
    }
}
