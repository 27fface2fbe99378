//! Records frames as they pass.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use moltzap_protocol::catalog::Protocol as MoltZap;
use moltzap_protocol::rpc::{Protocol, Side};
use moltzap_protocol::wire::Shape;
use regex_lite::{Captures, Regex};
use serde_json::json;

use super::{explained, lock};

/// After the first error nothing more is written.
pub(super) struct Recorder(Mutex<Option<io::Result<File>>>);

impl Recorder {
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        let mut options = File::options();
        // A capture holds what users said to each other.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options
            .write(true)
            .create(true)
            .truncate(true)
            .open(path)
            .map_err(explained(format!("cannot write {}", path.display())))?;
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
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let mut names = BTreeSet::new();
        MoltZap::INFO
            .methods()
            .iter()
            .flat_map(|it| it.result.into_iter().chain([it.params]))
            .for_each(|it| secret_members(it, &mut names));
        let names = Vec::from_iter(names).join("|");
        [
            &format!(r#"("(?:{names})"\s*:[\s\[]*")(?:[^"\\]|\\.)+"#),
            // Params that were encoded twice.
            &format!(r#"(\\"(?:{names})\\"\s*:[\s\[]*\\")[^"\\]+"#),
            r"(moltzap_agent_|MZAP-)[0-9A-Fa-f_]+",
        ]
        .map(|it| Regex::new(it).expect("these patterns are valid"))
    });
    PATTERNS.iter().fold(plainly_spelt(text), |text, pattern| {
        pattern.replace_all(&text, "${1}masked").into_owned()
    })
}

/// `text` with each letter, digit, `_` and `-` that is an escape written out.
fn plainly_spelt(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\u00([0-9A-Fa-f]{2})|\\.").expect("this pattern is valid"));
    let plain = |escape: &Captures<'_>| {
        let byte = escape.get(1).and_then(|digits| u8::from_str_radix(digits.as_str(), 16).ok());
        let byte = byte.filter(|it| it.is_ascii_alphanumeric() || b"_-".contains(it));
        byte.map_or_else(|| escape[0].to_owned(), |byte| char::from(byte).to_string())
    };
    ESCAPE.replace_all(text, plain).into_owned()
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
