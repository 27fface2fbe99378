//! `mod.rs`, and the file of each group.

use std::collections::{BTreeMap, BTreeSet};

use moltzap_protocol::schema::{Bundle, doc_comment};

use super::catalogs::Catalogs;
use super::layout::{Item, in_one_line, indented, list};
use crate::import::literals::string_literal;
use crate::import::model::{Api, Body, DeclarationId, Type};
use crate::import::placement::{Group, GroupId, Placement};

/// If rustfmt changed a file, the next `import --check` would call it stale.
const NO_FORMATTING: &str = "#![cfg_attr(rustfmt, rustfmt_skip)]";

/// What goes into the file of one group.
#[derive(Default)]
struct Contents {
    lines: Vec<Item>,
    aliases: Vec<Item>,
    /// The groups whose items it names.
    used: BTreeSet<GroupId>,
}

/// The text of each file, by its name.
pub fn files(
    bundle: &Bundle,
    api: &Api<'_>,
    placement: &Placement,
    has_optional_handlers: bool,
) -> BTreeMap<String, String> {
    let (groups, catalogs) = (&placement.groups, Catalogs::new(bundle));
    let layer = |group: GroupId| groups[group].is_layer.then_some(groups[group].module.as_str());
    let homes = |ids: Vec<DeclarationId>| ids.into_iter().map(|id| placement.of_declarations[id]);
    let mut contents = BTreeMap::<GroupId, Contents>::new();
    for (method, &group) in api.methods.iter().zip(&placement.of_methods) {
        let file = contents.entry(group).or_default();
        file.lines.push(api.method(method, layer(group), catalogs.caller(method.entry)));
        file.used.extend(
            homes(method.mentions()).chain(method.errors.iter().map(|it| placement.of_errors[*it])),
        );
    }
    for (error, &group) in api.errors.iter().zip(&placement.of_errors) {
        let file = contents.entry(group).or_default();
        file.lines.push(api.error(error, layer(group)));
        file.used.extend(homes(error.data.iter().flat_map(Type::mentions).collect()));
    }
    let mut declarations = Vec::from_iter(api.declarations.iter().zip(&placement.of_declarations));
    declarations.sort_by_key(|(declaration, _)| &declaration.name);
    for (declaration, &group) in declarations {
        let file = contents.entry(group).or_default();
        let items = if matches!(declaration.body, Body::Alias(_)) {
            &mut file.aliases
        } else {
            &mut file.lines
        };
        items.push(api.declaration(declaration, layer(group)));
        file.used.extend(homes(declaration.body.mentions()));
    }
    let root = (
        "mod.rs".to_owned(),
        root_file(bundle, groups, &contents, &catalogs, has_optional_handlers),
    );
    let others = contents
        .iter()
        .map(|(id, it)| (format!("{}.rs", groups[*id].module), group_file(*id, it, groups)));
    others.chain([root]).collect()
}

fn paragraphs(items: &[Item]) -> String {
    Vec::from_iter(items.iter().map(Item::stacked)).join("\n\n")
}

fn joined(blocks: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(blocks.into_iter().filter(|block| !block.is_empty())).join("\n\n") + "\n"
}

fn group_file(id: GroupId, contents: &Contents, groups: &[Group]) -> String {
    let Group { module, is_layer, .. } = &groups[id];
    let title = match id {
        _ if *is_layer => format!("The layer `{module}`."),
        0 => "The types and errors that belong to no one group of methods.".to_owned(),
        _ => format!("The group `{module}`: its methods, and what only they use."),
    };
    let used = contents.used.iter().filter(|it| **it != id).map(|it| groups[*it].module.as_str());
    let used = BTreeSet::from_iter(used.chain(is_layer.then_some("layer")));
    let imports = String::from_iter(used.iter().map(|module| format!("\nuse super::{module}::*;")));
    let block = (!contents.lines.is_empty())
        .then(|| format!("declare! {{\n{}\n}}", indented(&paragraphs(&contents.lines))));
    joined([
        format!("//! {title}\n{NO_FORMATTING}"),
        format!("use moltzap_protocol::dsl::*;{imports}"),
        block.unwrap_or_default(),
        paragraphs(&contents.aliases),
    ])
}

fn root_file(
    bundle: &Bundle,
    groups: &[Group],
    contents: &BTreeMap<GroupId, Contents>,
    catalogs: &Catalogs<'_>,
    has_optional_handlers: bool,
) -> String {
    let title = doc_comment(&format!("The protocol {}.", bundle.name()));
    let title = String::from_iter(
        title.iter().map(|line| format!("//! {line}").trim_end().to_owned() + "\n"),
    );
    let allowed = "#![allow(dead_code, deprecated, unused_imports, reason = \"a program needs only a part of a protocol\")]";
    let modules = BTreeMap::from_iter(contents.iter().map(|(id, it)| (&groups[*id].module, it)));
    let each =
        |line: fn(&str) -> String| Vec::from_iter(modules.keys().map(|it| line(it))).join("\n");

    let listed =
        modules.iter().filter(|(_, it)| !it.lines.is_empty()).map(|(name, _)| Item::plain(*name));
    let dialect = bundle.dialect();
    let departures = Vec::from_iter(dialect.departures().map(|it| Item::plain(it.to_string())));
    let version = Some(bundle.protocol_version()).filter(|it| !it.is_empty());
    let keys = [
        Some(format!("name = {}", string_literal(bundle.name()))),
        version.map(|it| format!("version = {}", string_literal(it))),
        (!dialect.takes_numeric_ids()).then(|| "ids = strings".to_owned()),
        (!departures.is_empty())
            .then(|| format!("departures = {}", in_one_line(["[", "]"], &departures))),
        has_optional_handlers.then(|| "optional_handlers".to_owned()),
        Some(format!("modules = {}", list(["[", "]"], &Vec::from_iter(listed)))),
        catalogs.entries().map(|entries| format!("catalogs = {}", list(["{", "}"], &entries))),
    ];
    let keys = String::from_iter(keys.into_iter().flatten().map(|key| indented(&key) + ",\n"));
    joined([
        format!("{title}{NO_FORMATTING}\n{allowed}"),
        layers(groups),
        each(|module| format!("pub mod {module};")),
        each(|module| format!("pub use self::{module}::*;")),
        format!("moltzap_protocol::protocol! {{\n{keys}}}"),
    ])
}

/// The `layers!` of a protocol that has them. Each lists only those that it reaches through no other.
fn layers(groups: &[Group]) -> String {
    let layer = |group: &Group| {
        let is_direct =
            |it: &&GroupId| !group.may_use.iter().any(|other| groups[*other].may_use.contains(it));
        match Vec::from_iter(
            group.may_use.iter().filter(is_direct).map(|it| Item::plain(&groups[*it].module)),
        ) {
            used if used.is_empty() => Item::plain(&group.module),
            used => Item::plain(format!("{}: {}", group.module, in_one_line(["[", "]"], &used))),
        }
    };
    match Vec::from_iter(groups.iter().filter(|it| it.is_layer).map(layer)) {
        layers if layers.is_empty() => String::new(),
        layers => format!("moltzap_protocol::layers! {}", list(["{", "}"], &layers)),
    }
}
