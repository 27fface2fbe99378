//! The paths in each layer's own modules that lead out of its reach.

use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;

use proc_macro2::{Ident, TokenStream};

use super::graph::Graph;
use crate::names::plain;
use crate::report::Report;
use crate::source::{Lost, Mention, Passage, Resolution, Resolver, Scope, Target, visit_mentions};
use crate::syntax::Keys;

/// So many are reported for each layer. More would only bury the first.
const MOST_REPORTED: usize = 20;

const EXCEPTION: &str =
    "for a deliberate exception, import it under `#[allow_upward(reason = \"..\")]`";

/// What the source alone cannot settle.
#[derive(Default)]
pub struct Undecided {
    pub foreign_paths: Vec<ForeignPath>,
    /// The file of a `layers!` whose modules could not be found.
    pub lost_in: Option<PathBuf>,
}

/// A path out of the graph. Only the compiler knows whether another has a layer there.
pub struct ForeignPath {
    pub layer: Ident,
    /// It starts with a crate's name, or with `crate`.
    pub segments: Vec<String>,
    /// The start of the message: the place, the layer and the path.
    pub complaint: String,
}

/// Reports each path that leads into a layer of `graph` that is out of reach.
pub fn check(graph: &Graph, report: &mut Report) -> Undecided {
    match graph.layers.first().map(|layer| Scope::around(layer.name.span())) {
        Some(Ok(home)) => {
            Undecided { foreign_paths: check_in(graph, &home, report), lost_in: None }
        }
        Some(Err(Lost::NoWayTo(file))) => Undecided { lost_in: Some(file), ..Undecided::default() },
        Some(Err(Lost::NoFile)) | None => Undecided::default(),
    }
}

/// `home` is the module in which the graph stands.
pub fn check_in(graph: &Graph, home: &Rc<Scope>, report: &mut Report) -> Vec<ForeignPath> {
    let names = Vec::from_iter(graph.layers.iter().map(|layer| plain(&layer.name)));
    // A graph in a file of its own has its layers' modules beside that file.
    let count_in = |scope: &Scope| {
        scope.submodule_names().iter().filter(|it| names.iter().any(|name| name == *it)).count()
    };
    let home = &home
        .parent_module()
        .filter(|parent| count_in(home) == 0 && count_in(parent) > 1)
        .unwrap_or_else(|| Rc::clone(home));
    let layers = Layers { graph, names, home: &home.path };
    let (mut resolver, mut foreign_paths) = (Resolver::default(), Vec::new());
    for (user, layer) in graph.layers.iter().enumerate() {
        let reach = graph.reach(user);
        let may_use = |used: usize| used == user || reach.contains(&&graph.layers[used].name);
        if graph.above.is_empty() && (0..graph.layers.len()).all(may_use) {
            continue;
        }
        let (mut complaints, mut foreign_modules) = (Vec::new(), HashSet::new());
        let mut visit = |mention: Mention<'_>| {
            if let Some(used) = layers.trespassed(&mention, may_use) {
                complaints.push(layers.complaint(&mention, user, used));
            } else if let Some(segments) =
                layers.outside_module(&mention).filter(|_| !graph.above.is_empty())
                && foreign_modules.insert(segments.clone())
            {
                let complaint = opening(&mention, &layers.names[user]);
                foreign_paths.push(ForeignPath { layer: layer.name.clone(), segments, complaint });
            }
        };
        for module in resolver.submodules(home, &layers.names[user]) {
            visit_mentions(&mut resolver, &module, &mut visit);
        }
        complaints.iter().take(MOST_REPORTED).for_each(|it| report.error(&layer.name, it));
    }
    foreign_paths
}

/// Checks the arguments of `#[allow_upward]`.
pub fn check_reason(arguments: TokenStream, report: &mut Report) {
    let mut keys = Keys::parse("#[allow_upward]", arguments, &["reason"], report);
    let reason = keys.require("reason = \"why this cannot be avoided\"", report);
    if let Some(reason) =
        reason.and_then(|it| it.string(report)).filter(|it| it.value().trim().is_empty())
    {
        report.error(reason, "the reason is empty; say why this use cannot be avoided");
    }
}

struct Layers<'a> {
    graph: &'a Graph,
    names: Vec<String>,
    home: &'a [String],
}

impl Layers<'_> {
    fn owner_of(&self, module: &[String]) -> Option<usize> {
        let top = module.strip_prefix(self.home)?.first()?;
        self.names.iter().position(|name| name == top)
    }

    /// The layer that `mention` may not use, unless the mistake is reported elsewhere.
    fn trespassed(&self, mention: &Mention<'_>, may_use: impl Fn(usize) -> bool) -> Option<usize> {
        let (used, Passage { importer, .. }) =
            mention.resolution.way.iter().find_map(|passage| {
                Some((self.owner_of(&passage.module).filter(|used| !may_use(*used))?, passage))
            })?;
        let is_reported_at_its_import =
            importer.as_ref().is_some_and(|it| self.owner_of(it).is_some());
        let is_checked_as_a_type =
            mention.is_in_declaration && matches!(mention.resolution.target, Target::Declared);
        (!is_reported_at_its_import && !is_checked_as_a_type).then_some(used)
    }

    /// The module that `mention` leads to, if that may be a layer's of another graph.
    fn outside_module(&self, mention: &Mention<'_>) -> Option<Vec<String>> {
        let Resolution { target, way } = &mention.resolution;
        if matches!(target, Target::Foreign(_)) {
            return foreign_module(mention).map(<[_]>::to_vec);
        }
        let is_checked_as_a_type = mention.is_in_declaration && matches!(target, Target::Declared);
        let last = way.last().filter(|it| {
            it.importer.is_none() && self.owner_of(&it.module).is_none() && !is_checked_as_a_type
        })?;
        Some(["crate".to_owned()].into_iter().chain(last.module.iter().cloned()).collect())
    }

    fn complaint(&self, mention: &Mention<'_>, user: usize, used: usize) -> String {
        let is_above = self.graph.reach(used).contains(&&self.graph.layers[user].name);
        let (user, used) = (&self.names[user], &self.names[used]);
        let advice = match is_above {
            true => format!(
                "`{used}` lies above `{user}`: move the item down, or let `{user}` declare a trait that `{used}` implements"
            ),
            false => format!(
                "`{used}` lies beside `{user}`: move the item to a layer beneath both, or let `{user}` use `{used}` in `layers!`"
            ),
        };
        format!("{} from layer `{used}`\n{advice}\n{EXCEPTION}", opening(mention, user))
    }
}

fn opening(
    Mention { scope, position: (line, column), text, .. }: &Mention<'_>,
    layer: &str,
) -> String {
    format!("{}:{line}:{column}: layer `{layer}` may not use `{text}`", scope.file.display())
}

/// As much of a path into another crate as may name modules.
fn foreign_module<'a>(mention: &'a Mention<'_>) -> Option<&'a [String]> {
    let Target::Foreign(path) = &mention.resolution.target else { return None };
    let is_module = |segment: &&String| !segment.starts_with(char::is_uppercase);
    let modules = &path[..path.iter().take_while(is_module).count()];
    let is_checked_as_a_type = mention.is_in_declaration
        && matches!(&path[modules.len()..], [name] if name.contains(char::is_lowercase));
    let is_standard = ["std", "core", "alloc"].contains(&modules.first()?.as_str());
    (modules.len() > 1 && !is_standard && !is_checked_as_a_type).then_some(modules)
}
