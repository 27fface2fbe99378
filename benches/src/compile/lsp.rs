//! The module that `import` writes of a specification, against the same types with serde and schemars
//! derives. Each crate decodes and encodes all params, and decodes all results.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;
use moltzap_protocol::schema::Bundle;
use moltzap_protocol::schema::graph::{Graph, NodeId, Rules};
use moltzap_protocol_tools::{import::Import, spec::Spec};

use super::{DERIVE, STYLES, home, lay_out};

const DSL_ROOT: &str = "
pub mod api;
use moltzap_protocol::rpc::{Codec, Protocol};
pub fn echo(text: &str) -> Option<String> {
    let codec = Codec::<api::Protocol>::new();
    let from_server = || codec.encode(&codec.decode_server_inbound(text).ok()?).ok();
    codec.decode_client_inbound(text).ok().and_then(|it| codec.encode(&it).ok()).or_else(from_server)
}
pub fn is_result(text: &str) -> bool {
    text.parse().is_ok_and(|raw| api::Protocol::INFO.methods().iter().any(|it| it.check_result(&raw).is_ok()))
}";

pub fn run(specification: &Path, runs: usize) -> Result<()> {
    let spec = Spec::read(specification)?;
    let packages = STYLES.each_ref().map(|style| home().join(style.name));
    STYLES.iter().zip(&packages).try_for_each(|(style, package)| lay_out(package, style))?;
    fs::create_dir_all(packages[0].join("src/api"))?;
    for (name, text) in Import::new(spec.bundle()).to_module()?.files() {
        fs::write(packages[0].join("src/api").join(name), text)?;
    }
    let roots = [DSL_ROOT.to_owned(), derived(spec.bundle())];
    for command in [&["check", "--quiet"][..], &["build", "--release", "--quiet"]] {
        let time = |side: usize| super::time_source(&packages[side], &roots[side], command, 1);
        for _ in 0..runs {
            let (dsl, derives) = (time(0)?, time(1)?);
            println!(
                "cargo {:<6} DSL {dsl:.1} s, derives {derives:.1} s: {:.2}x their time",
                command[0],
                dsl / derives
            );
        }
    }
    Ok(())
}

fn derived(bundle: &Bundle) -> String {
    let mut types =
        Types { graph: bundle.graph(), source: String::new(), names: Default::default() };
    let (mut variants, mut results) = (String::new(), String::new());
    for (index, method) in bundle.methods().enumerate() {
        let params = types.name(method.params);
        let _ = write!(variants, "#[serde(rename = {:?})] M{index}({params}),", method.name);
        if let Some(result) = method.result.map(|it| types.name(it)) {
            let _ = write!(results, "|| serde_json::from_str::<{result}>(text).is_ok()");
        }
    }
    format!(
        "{}
        {DERIVE} #[serde(tag = \"method\", content = \"params\")] pub enum Call {{ {variants} }}
        pub fn echo(text: &str) -> Option<String> {{ serde_json::to_string(&serde_json::from_str::<Call>(text).ok()?).ok() }}
        pub fn is_result(text: &str) -> bool {{ false {results} }}",
        types.source
    )
}

/// Writes a Rust type for each object, union and enum that it is asked about.
struct Types<'a> {
    graph: &'a Graph,
    source: String,
    names: std::collections::HashMap<NodeId, String>,
}

impl Types<'_> {
    fn name(&mut self, node: NodeId) -> String {
        let (graph, node) = (self.graph, self.graph.resolve(node));
        if let Some(known) = self.names.get(&node) {
            // A type that is still being written holds itself.
            let is_written = self.source.contains(&format!(" {known} {{"));
            return if is_written { known.clone() } else { format!("Box<{known}>") };
        }
        if let Some(arms) = graph.node(node).arms() {
            return self.declare(node, "#[serde(untagged)] pub enum", |types| {
                arms.iter()
                    .zip(0..)
                    .map(|(arm, n)| format!("V{n}({}),", types.name(*arm)))
                    .collect()
            });
        }
        match &Vec::from_iter(graph.cases(node).map(|case| &case.rules))[..] {
            [Rules::Text(_)] => "String".into(),
            [Rules::Number(number)] => if number.is_integer { "i64" } else { "f64" }.into(),
            [Rules::Array(array)] => format!("Vec<{}>", self.name(array.item(0))),
            [Rules::Object(object)] if object.members().is_empty() => {
                format!("std::collections::BTreeMap<String, {}>", self.name(object.others))
            }
            [Rules::Object(object)] => self.declare(node, "pub struct", |types| {
                let members = object.members().iter().zip(0..);
                members.map(|(it, n)| types.field(n, &it.name, it.schema, it.is_required)).collect()
            }),
            [values @ Rules::Values(_)] => match values.listed() {
                [only] if only.is_null() => "()".into(),
                [first, ..] if first.as_bool().is_some() => "bool".into(),
                [first, ..] if first.as_number().is_some() => "i64".into(),
                texts => self.declare(node, "pub enum", |_| {
                    texts
                        .iter()
                        .zip(0..)
                        .map(|(it, n)| format!("#[serde(rename = {it})] V{n},"))
                        .collect()
                }),
            },
            _ => "serde_json::Value".into(),
        }
    }

    fn field(&mut self, index: usize, name: &str, schema: NodeId, is_required: bool) -> String {
        let inner = self.name(schema);
        if is_required {
            return format!("#[serde(rename = {name:?})] pub f{index}: {inner},");
        }
        format!(
            "#[serde(rename = {name:?}, skip_serializing_if = \"Option::is_none\")] pub f{index}: Option<{inner}>,"
        )
    }

    fn declare(
        &mut self,
        node: NodeId,
        head: &str,
        body: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let name = format!("T{}", self.names.len());
        self.names.insert(node, name.clone());
        let body = body(self);
        let _ = writeln!(self.source, "{DERIVE} {head} {name} {{ {body} }}");
        name
    }
}
