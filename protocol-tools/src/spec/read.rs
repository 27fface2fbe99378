//! Tells the kinds of specification apart.

use std::path::Path;

use moltzap_protocol::schema::Bundle;
use moltzap_protocol::schema::graph::{Constraint, Graph, NodeId, Rules};

use super::document::{Document, Read};
use super::files::{Files, Resolver};
use super::remarks::{SpecError, Warning};
use super::{acp, lsp, mcp, openrpc};
use crate::text::read_whole;

/// A bundle, an OpenRPC document, a schema of MCP or ACP, or a meta model of LSP, which has been read.
/// Its content says which it is.
///
/// `FromStr` reads one that is in no file, and so can refer to no other.
#[derive(Debug, Clone)]
pub struct Spec {
    bundle: Bundle,
    warnings: Vec<Warning>,
}

impl Spec {
    /// Reads the file at `path`, and the local files that it refers to. It never uses the network.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SpecError> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        let text = std::fs::File::open(path).and_then(read_whole).map_err(|error| SpecError {
            file: String::new(),
            pointer: String::new(),
            cause: format!("cannot read {name}: {error}"),
        })?;
        Self::of_document(Document::parse(&name, &text)?, Some(path))
    }

    /// The protocol, as every tool takes it.
    pub const fn bundle(&self) -> &Bundle {
        &self.bundle
    }

    /// What it asks for that is not enforced.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn of_document(mut document: Document, path: Option<&Path>) -> Read<Self> {
        // A reply to `rpc.discover` is often saved whole.
        if let Some(result) = document.value.get("jsonrpc").and(document.value.get("result")) {
            document.value = result.clone();
        }
        let has = |key| document.value.get(key).is_some();
        if has("format") || has("catalogs") {
            let bundle = Bundle::try_from(document.value).map_err(|error| SpecError {
                file: document.name,
                pointer: error.path().to_owned(),
                cause: error.cause().to_owned(),
            })?;
            return Ok(Self { warnings: unenforced(&bundle), bundle });
        }
        let files = Files::load(document, path);
        let (resolver, root) = (Resolver::new(&files), files.main());
        let table = root.get("$defs").or(root.get("definitions"));
        let definitions = table.map_or(Ok(Vec::new()), |table| table.entries())?;
        let outline = if root.get("openrpc").is_some() {
            openrpc::read(&resolver)?
        } else if root.get("structures").is_some() {
            lsp::read(root)?
        } else if definitions.iter().any(|(_, schema)| schema.get("x-method").is_some()) {
            acp::read(&resolver, &definitions)?
        } else if definitions.iter().any(|(name, _)| *name == "ClientRequest") {
            mcp::read(&resolver, &definitions)?
        } else {
            return Err(root.fault(
                "this is not a bundle, an OpenRPC document, a schema of MCP or ACP, or a meta model of LSP",
            ));
        };
        let (bundle, warnings) = outline.into_bundle(root)?;
        Ok(Self { bundle, warnings })
    }
}

impl std::str::FromStr for Spec {
    type Err = SpecError;

    fn from_str(text: &str) -> Read<Self> {
        Self::of_document(Document::parse("", text)?, None)
    }
}

/// The keywords of a bundle that the validator does not know.
fn unenforced(bundle: &Bundle) -> Vec<Warning> {
    let graph = bundle.graph();
    let of_methods = bundle.methods().flat_map(|it| it.result.into_iter().chain([it.params]));
    let of_errors = bundle.errors().iter().filter_map(|it| it.data);
    let mut open =
        Vec::from_iter(graph.definitions().map(|(_, id)| id).chain(of_methods).chain(of_errors));
    let mut remarks = Vec::new();
    while let Some(id) = open.pop() {
        let children = graph.node(id).constraints().iter().flat_map(Constraint::children);
        open.extend(children.filter(|child| graph.node(*child).name().is_none()));
        let place = || graph.place_of(id).unwrap_or_default();
        remarks.extend(causes(graph, id).map(|cause| (cause, place())));
    }
    Warning::gather(remarks)
}

fn causes(graph: &Graph, id: NodeId) -> impl Iterator<Item = String> {
    graph.node(id).constraints().iter().filter_map(|constraint| match constraint {
        Constraint::Unknown(unknown) => Some(format!("`{}` cannot be enforced", unknown.0)),
        Constraint::Rules(Rules::Text(text)) => {
            Some(format!("a `pattern` cannot be enforced: {}", text.patterns.first()?.fault()?))
        }
        _ => None,
    })
}
