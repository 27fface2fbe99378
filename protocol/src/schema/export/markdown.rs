//! The protocol's reference, as Markdown.

use std::collections::{BTreeMap, BTreeSet};

use super::markup::{code, is_one_line, prose, table, text};
use super::phrases::{Phrases, anchor};
use crate::schema::bundle::{Bundle, ErrorEntry, LayerEntry, MethodEntry};
use crate::schema::generate::{Generator, Style};
use crate::schema::graph::{Graph, NodeId, ObjectRules};
use crate::schema::print::{object, pretty};

/// A part of an example that would have more values than this is left out.
const LARGEST_EXAMPLE: u64 = 200;

impl Bundle {
    /// The protocol's reference, by layer.
    pub fn to_markdown(&self) -> String {
        let mut page = Page {
            graph: self.graph(),
            phrases: Phrases::new(self.graph()),
            bundle: self,
            shown: BTreeSet::new(),
            blocks: vec![
                format!("# {} {}", text(self.name()), text(self.protocol_version())),
                "Generated from the protocol's bundle. An object takes no members but those listed, unless it says so.".to_owned(),
                format!("## Layers\n\nAn arrow points to a layer that may be used.\n\n{}", picture(self.layers())),
                format!("## Who may call what\n\n{}", catalogs(self)),
            ],
        };
        for layer in self.layers() {
            page.blocks.push(format!("## Layer {}", code(&layer.name)));
            self.methods()
                .filter(|method| method.layer == layer.name)
                .for_each(|method| page.method(method));
            page.errors(self.errors().iter().filter(|error| error.layer == layer.name));
        }
        page.blocks.push("## Types".to_owned());
        // Each type is rendered first, since whether one is linked to is known only then.
        let mut blocks = std::mem::take(&mut page.blocks);
        let types = Vec::from_iter(
            self.graph().definitions().map(|(name, id)| (name, page.definition(name, id))),
        );
        let needed = types
            .into_iter()
            .filter(|(name, _)| page.phrases.linked.contains(name) || !page.shown.contains(name));
        blocks.extend(needed.flat_map(|(_, blocks)| blocks));
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n") + "\n"
    }
}

struct Page<'a> {
    graph: &'a Graph,
    phrases: Phrases<'a>,
    bundle: &'a Bundle,
    /// The definitions that a method's section spells out.
    shown: BTreeSet<&'a str>,
    blocks: Vec<String>,
}

impl<'a> Page<'a> {
    fn method(&mut self, method: &'a MethodEntry) {
        let kind = if method.result.is_some() { "call" } else { "notification" };
        let caller = method.caller.as_deref().filter(|caller| *caller != method.sender.name());
        let caller = caller.map(|caller| format!(" ({})", code(caller))).unwrap_or_default();
        let retry = if method.is_idempotent { " Safe to retry." } else { "" };
        self.blocks.push(format!("### {}", code(&method.name)));
        self.blocks.extend(notes(method.description.as_deref(), method.deprecation.as_deref()));
        self.blocks.push(format!("A {kind} from {}{caller}.{retry}", method.described_sender()));

        let mut example = Vec::new();
        for (part, id) in
            [("params", method.params)].into_iter().chain(method.result.map(|it| ("result", it)))
        {
            self.blocks.push(format!("**{part}**"));
            // A type that several methods share is spelt out only for the first.
            if self.graph.name_of(id).is_none_or(|name| self.shown.insert(name)) {
                self.body(self.graph.resolve(id));
            } else {
                self.blocks.push(self.phrases.of(id));
            }
            let value = Generator::new(self.graph, Style::Ordinary, &mut |_| 0)
                .with_budget(LARGEST_EXAMPLE)
                .value(id);
            example.extend(
                value
                    .filter(|it| self.graph.takes(id, it) == Some(true))
                    .map(|it| (part, Some(it))),
            );
        }
        if !method.errors.is_empty() {
            let errors =
                self.bundle.errors_of(method).map(|it| format!("{} ({})", code(&it.name), it.code));
            self.blocks.push(format!("**errors**: {}", Vec::from_iter(errors).join(", ")));
        }
        if !example.is_empty() {
            self.blocks.push(format!("```json\n{}```", pretty(&object(example), &[])));
        }
    }

    fn errors(&mut self, errors: impl Iterator<Item = &'a ErrorEntry>) {
        let mut footnotes = Vec::new();
        let rows = Vec::from_iter(errors.map(|error| {
            let data = error.data.map(|data| self.phrases.of(data)).unwrap_or_default();
            let data = if error.requires_data { format!("always {data}") } else { data };
            let notes = notes(error.description.as_deref(), error.deprecation.as_deref());
            vec![
                code(&error.name),
                error.code.to_string(),
                text(&error.message),
                data,
                cell(&error.name, notes, &mut footnotes),
            ]
        }));
        if !rows.is_empty() {
            self.blocks.push(format!(
                "### Errors\n\n{}",
                table(&["Error", "Code", "Default message", "Data", "Meaning"], &rows)
            ));
            self.blocks.extend(footnotes);
        }
    }

    fn definition(&mut self, name: &str, id: NodeId) -> Vec<String> {
        self.blocks.push(format!("### <a id=\"{}\"></a>{}", anchor(name), code(name)));
        self.body(id);
        std::mem::take(&mut self.blocks)
    }

    fn notes_of(&self, id: NodeId) -> Vec<String> {
        let about = self.graph.node(id).about();
        let mut blocks = notes(about.description.as_deref(), about.deprecation.as_deref());
        for (value, note) in &about.deprecated_values {
            blocks.push(
                format!("**{} is deprecated.** {}", code(value), text(note)).trim_end().to_owned(),
            );
        }
        blocks
    }

    /// The node's notes, and then a table of members, one for each arm of a union, or else a phrase.
    fn body(&mut self, id: NodeId) {
        self.blocks.extend(self.notes_of(id));
        let graph = self.graph;
        let with_members = |id: NodeId| match Vec::from_iter(graph.cases(id))[..] {
            [only] if graph.node(id).alias_of().is_none() => {
                only.rules.as_object().filter(|it| !it.members().is_empty())
            }
            _ => None,
        };
        let arms = graph.node(id).arms().and_then(|arms| {
            arms.iter().map(|arm| Some((*arm, with_members(*arm)?))).collect::<Option<Vec<_>>>()
        });
        if let Some(arms) = arms {
            for (index, (arm, object)) in arms.into_iter().enumerate() {
                let mut notes = self.notes_of(arm);
                let first = if notes.first().is_some_and(|it| is_one_line(it)) {
                    notes.remove(0)
                } else {
                    String::new()
                };
                self.blocks.push(
                    format!("{}: {first}", if index == 0 { "Either" } else { "Or" })
                        .trim_end()
                        .to_owned(),
                );
                self.blocks.extend(notes);
                self.members(object);
            }
        } else if let Some(object) = with_members(id) {
            self.members(object);
            self.blocks.extend(
                Phrases::residue(graph.cases(id))
                    .map(|keywords| format!("It is further bound by {keywords}.")),
            );
        } else {
            self.blocks.push(self.phrases.of(id));
        }
    }

    fn members(&mut self, object: &'a ObjectRules) {
        let mut footnotes = Vec::new();
        let rows = Vec::from_iter(object.members().iter().map(|member| {
            let mut notes = self.notes_of(member.schema);
            let default = self.graph.node(member.schema).about().default.as_ref();
            notes.extend(default.map(|value| format!("Default: {}.", code(&value.to_string()))));
            let presence = if member.is_required { "yes" } else { "no" };
            vec![
                code(&member.name),
                self.phrases.of(member.schema),
                presence.to_owned(),
                cell(&member.name, notes, &mut footnotes),
            ]
        }));
        self.blocks.push(table(&["Member", "Type", "Required", "Notes"], &rows));
        if !object.is_closed() {
            self.blocks
                .push(format!("Other members: {}.", self.phrases.of_free_members(object, false)));
        }
        self.blocks.extend(footnotes);
    }
}

fn notes(description: Option<&str>, deprecation: Option<&str>) -> Vec<String> {
    let mut blocks = description.map(prose).unwrap_or_default();
    blocks.extend(
        deprecation.map(|note| format!("**Deprecated.** {}", text(note)).trim_end().to_owned()),
    );
    blocks
}

/// The `notes` of a row as its cell. A cell cannot hold a list, a table or a block of code, so such
/// notes go among the `footnotes` that follow the table.
fn cell(name: &str, notes: Vec<String>, footnotes: &mut Vec<String>) -> String {
    if notes.iter().all(|block| is_one_line(block)) {
        return notes.join("<br>");
    }
    footnotes.push(format!("About {}:", code(name)));
    footnotes.extend(notes);
    "See below.".to_owned()
}

/// The layer graph, without the edges that others imply.
fn picture(layers: &[LayerEntry]) -> String {
    let by_name: BTreeMap<_, _> =
        layers.iter().enumerate().map(|(index, it)| (&it.name, index)).collect();
    let mut lines = vec!["```mermaid".to_owned(), "graph TD".to_owned()];
    for (index, layer) in layers.iter().enumerate() {
        let entity = |c: char| {
            if c.is_alphanumeric() || c == '_' {
                c.to_string()
            } else {
                format!("#{};", u32::from(c))
            }
        };
        lines.push(format!(
            "  layer{index}[\"{}\"]",
            String::from_iter(layer.name.chars().map(entity))
        ));
        let implied: BTreeSet<_> =
            layer.may_use.iter().flat_map(|used| &layers[by_name[used]].may_use).collect();
        let direct = layer.may_use.iter().filter(|used| !implied.contains(used));
        lines.extend(direct.map(|used| format!("  layer{index} --> layer{}", by_name[used])));
    }
    lines.join("\n") + "\n```"
}

fn catalogs(bundle: &Bundle) -> String {
    let row = |method: &MethodEntry| {
        let catalogs = Vec::from_iter(method.catalogs.iter().map(|it| code(it)));
        vec![
            code(&method.name),
            code(&method.layer),
            method.sender_name().to_owned(),
            catalogs.join(", "),
        ]
    };
    table(&["Method", "Layer", "Sent by", "Catalogs"], &Vec::from_iter(bundle.methods().map(row)))
}
