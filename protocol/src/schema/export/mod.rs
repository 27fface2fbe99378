//! A bundle for other tools. Each export is deterministic, and keeps users' text as text.

mod markdown;
mod markup;
mod openrpc;
mod typescript;

use std::collections::{BTreeMap, HashSet};

use super::Bundle;

impl Bundle {
    /// An OpenRPC 1.3 document. Notifications and callbacks are among its `methods`, and each has
    /// `x-layer`, `x-caller` and `x-sender`.
    pub fn to_openrpc(&self) -> String {
        openrpc::document(self)
    }

    /// One TypeScript file with no imports.
    pub fn to_typescript(&self) -> String {
        typescript::file(self)
    }

    /// The protocol's reference, by layer.
    pub fn to_markdown(&self) -> String {
        markdown::page(self)
    }
}

/// Hands out ASCII identifiers, each once.
#[derive(Default)]
struct Identifiers(HashSet<String>);

impl Identifiers {
    fn claim(&mut self, name: &str) -> String {
        let mut stem: String =
            name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            stem.insert(0, '_');
        }
        if self.0.contains(&stem) {
            stem = (self.0.len()..)
                .map(|number| format!("{stem}_{number}"))
                .find(|it| !self.0.contains(it))
                .unwrap_or(stem);
        }
        self.0.insert(stem.clone());
        stem
    }

    /// An identifier for each definition.
    fn of_definitions<'b>(&mut self, bundle: &'b Bundle) -> BTreeMap<&'b str, String> {
        bundle.definitions().into_keys().map(|name| (name, self.claim(name))).collect()
    }
}
