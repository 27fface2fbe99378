//! Records frames as they pass.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use moltzap_protocol::catalog::Protocol as MoltZap;
use moltzap_protocol::rpc::{Protocol, Side};
use moltzap_protocol::wire::Shape;
use regex_lite::Regex;
use serde_json::json;

use super::{explained, lock};

/// After the first error nothing more is written.
pub(super) struct Recorder(Mutex<Option<io::Result<File>>>);

impl Recorder {
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        let file =
            File::create(path).map_err(explained(format!("cannot write {}", path.display())))?;
        Ok(Self(Mutex::new(Some(Ok(file)))))
    }

    pub(super) fn record(&self, connection: u64, sender: Side, frame: &str) {
        let kind = format!("{sender}-inbound");
        let line = json!({ "as": kind, "connection": connection, "text": masked(frame) });
        let line = format!("{line}\n");
        let mut output = lock(&self.0);
        if let Some(Ok(file)) = &mut *output
            && let Err(error) = file.write_all(line.as_bytes())
        {
            *output = Some(Err(error));
        }
    }

    pub(super) fn finish(&self) -> io::Result<()> {
        lock(&self.0)
            .take()
            .transpose()
            .map(drop)
            .map_err(explained("the capture is incomplete".into()))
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
