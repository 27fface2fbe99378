//! The protocol's reference, as Markdown.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Identifiers;
use super::markup::{code, prose, table, text};
use crate::schema::bundle::{Bundle, ErrorEntry, LayerEntry, MethodEntry, referent};
use crate::schema::draft07::{
    Case, Kind, Sampler, Schemas, Site, additional, constraints, item, member, member_names,
    prefix, required, size_range,
};
use crate::schema::print::{compact, pretty};
use crate::wire::MAX_SAFE_INTEGER;
use crate::wire::invalid::count_range;

pub(super) fn page(bundle: &Bundle) -> String {
    let mut page = Page {
        schemas: Schemas::of(bundle),
        anchors: Identifiers::default().of_definitions(bundle),
        errors: bundle.errors.iter().map(|error| (error.code, error)).collect(),
        shown: BTreeSet::new(),
        linked: BTreeSet::new(),
        blocks: vec![
            format!("# {} {}", text(&bundle.name), text(&bundle.version)),
            "Generated from the protocol's bundle. An object takes no members but those listed, unless it says so.".to_owned(),
            format!("## Layers\n\nAn arrow points to a layer that may be used.\n\n{}", picture(&bundle.layers)),
            format!("## Who may call what\n\n{}", catalogs(bundle)),
        ],
    };
    for layer in &bundle.layers {
        page.blocks.push(format!("## Layer {}", code(&layer.name)));
        for (name, entry) in bundle.methods.iter().filter(|(_, entry)| entry.layer == layer.name) {
            page.method(name, entry);
        }
        page.errors(&Vec::from_iter(
            bundle.errors.iter().filter(|error| error.layer == layer.name),
        ));
    }
    // Each type is rendered first, since whether one is linked to is known only then.
    let methods = std::mem::take(&mut page.blocks);
    let types: Vec<_> = bundle
        .definitions()
        .into_iter()
        .map(|(name, schema)| (name, page.definition(name, schema)))
        .collect();
    let types = types
        .into_iter()
        .filter(|(name, _)| page.linked.contains(name) || !page.shown.contains(name));
    let blocks = methods
        .into_iter()
        .chain(["## Types".to_owned()])
        .chain(types.flat_map(|(_, blocks)| blocks));
    Vec::from_iter(blocks.filter(|block| !block.is_empty())).join("\n\n") + "\n"
}

struct Page<'a> {
    schemas: Schemas<'a>,
    anchors: BTreeMap<&'a str, String>,
    errors: BTreeMap<i64, &'a ErrorEntry>,
    /// The definitions that a method's section spells out.
    shown: BTreeSet<&'a str>,
    linked: BTreeSet<&'a str>,
    blocks: Vec<String>,
}

impl<'a> Page<'a> {
    fn method(&mut self, name: &str, entry: &'a MethodEntry) {
        let kind = if entry.result.is_some() { "call" } else { "notification" };
        let caller = entry.caller.as_deref().filter(|caller| *caller != entry.sender.name());
        let mut facts = format!(
            "A {kind} from the {}{}.",
            entry.sender,
            caller.map(|it| format!(" ({})", code(it))).unwrap_or_default()
        );
        facts.extend(
            [(entry.idempotent, " Safe to retry."), (entry.deprecated, " **Deprecated.**")]
                .iter()
                .filter(|it| it.0)
                .map(|it| it.1),
        );
        self.blocks.extend([
            format!("### {}", code(name)),
            prose(entry.description.as_deref()),
            facts,
        ]);

        let mut example = serde_json::Map::new();
        for (part, schema) in [("params", &entry.params)]
            .into_iter()
            .chain(entry.result.iter().map(|it| ("result", it)))
        {
            self.shown.extend(self.schemas.name_of(schema));
            self.blocks.push(format!("**{part}**"));
            let resolved = self.schemas.resolve(schema);
            self.blocks.push(about(resolved));
            self.body(resolved);
            let sample = Sampler::new(&self.schemas)
                .value(schema, 0)
                .filter(|it| self.schemas.takes(schema, it) == Some(true));
            example.extend(sample.map(|sample| (part.to_owned(), sample)));
        }
        if !entry.errors.is_empty() {
            let errors =
                entry.errors.iter().map(|it| format!("{} ({it})", code(&self.errors[it].name)));
            self.blocks.push(format!("**errors**: {}", Vec::from_iter(errors).join(", ")));
        }
        if !example.is_empty() {
            self.blocks.push(format!("```json\n{}```", pretty(&example.into(), &[])));
        }
    }

    fn errors(&mut self, errors: &[&'a ErrorEntry]) {
        let row = |error: &&'a ErrorEntry| {
            let data = error.data.as_ref().map(|data| self.describe(data)).unwrap_or_default();
            vec![
                code(&error.name),
                error.code.to_string(),
                text(&error.message),
                data,
                prose(error.description.as_deref()),
            ]
        };
        let rows: Vec<_> = errors.iter().map(row).collect();
        if !rows.is_empty() {
            self.blocks.push(format!(
                "### Errors\n\n{}",
                table(&["Error", "Code", "Default message", "Data", "Meaning"], &rows)
            ));
        }
    }

    fn definition(&mut self, name: &'a str, schema: &'a Value) -> Vec<String> {
        self.blocks.push(format!("### <a id=\"type-{}\"></a>{}", self.anchors[name], code(name)));
        self.blocks.push(about(schema));
        self.body(schema);
        std::mem::take(&mut self.blocks)
    }

    /// A table of members, one for each arm of a union, or else a phrase.
    fn body(&mut self, schema: &'a Value) {
        let has_members = |schema: &Value| !member_names(schema).is_empty();
        match self.schemas.arms(schema).filter(|arms| arms.iter().all(has_members)) {
            Some(arms) => {
                for (index, arm) in arms.iter().enumerate() {
                    let lead = format!(
                        "{}: {}",
                        if index == 0 { "Either" } else { "Or" },
                        prose(arm["description"].as_str())
                    );
                    let members = self.members(arm);
                    self.blocks.extend([lead.trim_end().to_owned(), members]);
                }
            }
            None => {
                let block =
                    if has_members(schema) { self.members(schema) } else { self.describe(schema) };
                self.blocks.push(block);
            }
        }
    }

    fn members(&mut self, schema: &'a Value) -> String {
        let required = required(schema);
        let row = |name: &str| {
            let member = member(schema, name);
            let mut notes = vec![about(member)];
            notes.extend(
                member.get("default").map(|it| format!("Default: {}.", code(&compact(it)))),
            );
            let presence = if required.contains(&name) { "yes" } else { "no" };
            vec![
                code(name),
                self.describe(member),
                presence.to_owned(),
                notes.join(" ").trim().to_owned(),
            ]
        };
        let table = table(
            &["Member", "Type", "Required", "Notes"],
            &Vec::from_iter(member_names(schema).into_iter().map(row)),
        );
        match additional(schema) {
            Value::Bool(false) => table,
            others => format!("{table}\n\nOther members: {}.", self.describe(others)),
        }
    }

    /// A phrase such as "array of 1 to 10 items: Part".
    fn describe(&mut self, schema: &'a Value) -> String {
        let named = schema["$ref"].as_str().and_then(referent);
        if let Some((name, anchor)) =
            named.and_then(|name| self.anchors.get_key_value(name.as_str()))
        {
            self.linked.insert(name);
            return format!("[{}](#type-{anchor})", text(name));
        }
        let phrases = match constraints(schema)[..] {
            [] if *schema != false => return "any value".to_owned(),
            [(keyword @ ("allOf" | "anyOf" | "oneOf"), Value::Array(arms))] => {
                let phrases: Vec<_> = arms.iter().map(|arm| self.describe(arm)).collect();
                return phrases.join(if keyword == "allOf" { " and " } else { " or " });
            }
            _ if schema["type"] == "boolean" && constraints(schema).len() == 1 => {
                return "boolean".to_owned();
            }
            _ => {
                let cases = self.schemas.cases(&Site { schema, place: String::new() });
                let endless: Vec<_> = cases.endless.iter().map(|case| self.case(case)).collect();
                endless
                    .into_iter()
                    .chain(cases.listed.iter().map(|(value, _)| code(&compact(value))))
                    .collect::<Vec<_>>()
            }
        };
        let further =
            Vec::from_iter(self.schemas.opaque(schema).iter().map(|(keyword, _)| code(keyword)));
        match (phrases.is_empty(), further.is_empty()) {
            (true, _) => "no value".to_owned(),
            (_, true) => phrases.join(" or "),
            _ => format!("{}, further bound by {}", phrases.join(" or "), further.join(", ")),
        }
    }

    fn case(&mut self, case: &Case<'a>) -> String {
        let schema = case.site.schema;
        let sized = |unit| match size_range(schema, case.kind) {
            (0, usize::MAX) => String::new(),
            (least, most) => format!(" of {}", count_range(unit, least, most)),
        };
        let with = |keyword: &str, lead: &str| {
            schema
                .get(keyword)
                .map(|it| {
                    format!(
                        "{lead}{}",
                        code(&it.as_str().map_or_else(|| it.to_string(), str::to_owned))
                    )
                })
                .unwrap_or_default()
        };
        match case.kind {
            Kind::String => format!(
                "string{}{}{}",
                sized("character"),
                with("format", " in the format "),
                with("pattern", " that matches ")
            ),
            Kind::Number => {
                let words = [
                    ("minimum", "from"),
                    ("exclusiveMinimum", "above"),
                    ("maximum", "up to"),
                    ("exclusiveMaximum", "below"),
                ];
                // Every integer of the DSL has that widest bound, so it would be only noise.
                let is_telling =
                    |it: &&Value| it.as_f64().map(f64::abs) != Some(MAX_SAFE_INTEGER as f64);
                let bounds = words.map(|(keyword, word)| {
                    schema
                        .get(keyword)
                        .filter(is_telling)
                        .map(|it| format!(" {word} {}", compact(it)))
                });
                format!(
                    "{}{}{}",
                    case.type_name(),
                    String::from_iter(bounds.into_iter().flatten()),
                    with("multipleOf", ", a multiple of ")
                )
            }
            Kind::Array => {
                let count = (prefix(schema).len() + 1).min(size_range(schema, Kind::Array).1);
                let items: Vec<_> =
                    (0..count).map(|index| self.describe(item(schema, index))).collect();
                let unique = if schema["uniqueItems"] == true { " without repeats" } else { "" };
                format!("array{}{unique} ({})", sized("item"), items.join(", then "))
            }
            Kind::Object => {
                let required = required(schema);
                let member = |name: &str| {
                    format!(
                        "{}{}: {}",
                        code(name),
                        if required.contains(&name) { "" } else { "?" },
                        self.describe(member(schema, name))
                    )
                };
                let mut parts = Vec::from_iter(member_names(schema).into_iter().map(member));
                if *additional(schema) != false {
                    let keys = schema
                        .get("propertyNames")
                        .map_or_else(|| "any key".to_owned(), |keys| self.describe(keys));
                    parts.push(format!("{keys}: {}", self.describe(additional(schema))));
                }
                if parts.is_empty() {
                    "an empty object".to_owned()
                } else {
                    format!("object{} ({})", sized("member"), parts.join("; "))
                }
            }
        }
    }
}

/// What a schema says about itself.
fn about(schema: &Value) -> String {
    let deprecated = if schema["deprecated"] == true { " **Deprecated.**" } else { "" };
    (prose(schema["description"].as_str()) + deprecated).trim_start().to_owned()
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
    let row = |(name, entry): (&String, &MethodEntry)| {
        let catalogs = Vec::from_iter(entry.catalogs.iter().map(|it| code(it)));
        vec![code(name), code(&entry.layer), entry.sender.to_string(), catalogs.join(", ")]
    };
    table(
        &["Method", "Layer", "Sent by", "Catalogs"],
        &Vec::from_iter(bundle.methods.iter().map(row)),
    )
}
