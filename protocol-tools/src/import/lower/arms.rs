//! A schema as a list of alternatives, as close to how it is written as its meaning allows.

use moltzap_protocol::schema::graph::{About, Case, Constraint, Graph, Kind, NodeId, Rules, Types};
use moltzap_protocol::wire::JsonValue;

use super::views::{ObjectView, asks_nothing};

#[derive(Clone)]
pub struct Arm<'g> {
    pub form: Form<'g>,
    /// The schema that it was written as.
    pub node: NodeId,
    /// Its own annotations, if it was written as an arm of a union.
    pub about: Option<&'g About>,
}

#[derive(Clone)]
pub enum Form<'g> {
    Definition(NodeId),
    /// One value of an `enum`, a `const`, or the types `null` and `boolean`.
    Value(&'g JsonValue),
    Object(ObjectView<'g>),
    /// A string, a number or an array.
    Case(&'g Case),
    /// Every value of every other kind, which a schema takes if it leaves out `type`.
    AllBut(Kind),
    Anything,
}

/// The arms of a schema, and what they leave out.
pub struct Arms<'g> {
    graph: &'g Graph,
    pub list: Vec<Arm<'g>>,
    pub residue: Vec<&'g Constraint>,
}

impl<'g> Arms<'g> {
    /// If `node` is a definition, these are the arms of its body.
    pub fn of(graph: &'g Graph, node: NodeId) -> Self {
        let mut arms = Self { graph, list: Vec::new(), residue: Vec::new() };
        arms.add(node, None);
        arms
    }

    /// The arms of an `anyOf` or a `oneOf`.
    pub fn of_union(graph: &'g Graph, union: &Constraint) -> Self {
        let mut arms = Self { graph, list: Vec::new(), residue: Vec::new() };
        arms.add_each(union);
        arms
    }

    fn add_each(&mut self, union: &Constraint) {
        for arm in union.peers() {
            self.add(arm, Some(self.graph.node(arm).about()));
        }
    }

    fn add(&mut self, node: NodeId, about: Option<&'g About>) {
        let graph = self.graph;
        let arm = |form| Arm { form, node, about };
        let resolved = graph.resolve(node);
        let is_named = |id: &NodeId| graph.node(*id).name().is_some();
        // `type: object` beside a reference to an object adds nothing to it.
        let parts = graph
            .node(resolved)
            .constraints()
            .iter()
            .filter(|it| matches!(it, Constraint::AllOf(_)));
        let parts = parts.flat_map(Constraint::peers).flat_map(|part| graph.chain(part));
        let equal_parts = parts.filter(|part| graph.case_ids(*part) == graph.case_ids(node));
        if graph.case_ids(node).is_empty() {
            return;
        }
        if let Some(definition) = graph.chain(node).skip(1).chain(equal_parts).find(is_named) {
            self.list.push(arm(Form::Definition(definition)));
        } else if takes_everything(graph, resolved) {
            self.list.push(arm(Form::Anything));
        } else if let Some(union) = plain_union(graph, resolved) {
            let is_exclusive =
                |it: &&Constraint| matches!(it, Constraint::OneOf(own) if **own == *union.peers());
            self.residue
                .extend(graph.cases(node).flat_map(|case| &case.residue).find(is_exclusive));
            self.add_each(union);
        } else if let Some(view) = ObjectView::split(graph, resolved) {
            self.list.push(arm(Form::Object(view)));
        } else {
            self.add_cases(node, about);
        }
    }

    fn add_cases(&mut self, node: NodeId, about: Option<&'g About>) {
        let graph = self.graph;
        let residues = graph.cases(node).flat_map(|case| &case.residue);
        self.residue.extend(residues.filter(|it| matches!(it, Constraint::OneOf(_))));
        let is_narrowed = |kind: &Kind| !takes_all_of(graph, node, *kind);
        let narrowed = match Vec::from_iter(Kind::ALL.into_iter().filter(is_narrowed))[..] {
            [only] if !matches!(only, Kind::Null | Kind::Boolean) => Some(only),
            _ => None,
        };
        for case in
            graph.cases(node).filter(|it| narrowed.is_none_or(|kind| it.rules.has_kind(kind)))
        {
            let arm = |form| Arm { form, node, about };
            match &case.rules {
                Rules::Values(values) => {
                    self.list.extend(values.as_slice().iter().map(Form::Value).map(arm));
                }
                Rules::Object(rules) => {
                    self.list.push(arm(Form::Object(ObjectView::of_case(case, rules))));
                }
                Rules::Number(_) | Rules::Text(_) | Rules::Array(_) => {
                    self.list.push(arm(Form::Case(case)));
                }
            }
        }
        self.list.extend(narrowed.map(|kind| Arm { form: Form::AllBut(kind), node, about: None }));
    }
}

/// The `anyOf` or `oneOf` of `node`, if all that stands beside it is a `type` that its arms have anyway.
fn plain_union(graph: &Graph, node: NodeId) -> Option<&Constraint> {
    let has_type = |types: &Types, case: &Case| match &case.rules {
        Rules::Values(values) => values.as_slice().iter().all(|value| types.takes(value)),
        Rules::Number(number) => {
            types.has(Kind::Number) && (number.is_integer || !types.needs_integers())
        }
        rules => rules.kind().is_some_and(|kind| types.has(kind)),
    };
    match graph.node(node).constraints() {
        [union @ (Constraint::AnyOf(_) | Constraint::OneOf(_))] => Some(union),
        [Constraint::Types(types), union @ (Constraint::AnyOf(arms) | Constraint::OneOf(arms))] => {
            arms.iter()
                .flat_map(|arm| graph.cases(*arm))
                .all(|case| has_type(types, case))
                .then_some(union)
        }
        _ => None,
    }
}

/// Some specifications spell out "any JSON" as a union that holds itself.
fn takes_everything(graph: &Graph, node: NodeId) -> bool {
    let is_free = |child| asks_nothing(graph, child) || graph.resolve(child) == node;
    Kind::ALL.into_iter().all(|kind| takes_all_with(graph, node, kind, &is_free))
}

fn takes_all_of(graph: &Graph, node: NodeId, kind: Kind) -> bool {
    takes_all_with(graph, node, kind, &|child| asks_nothing(graph, child))
}

/// Whether `node` takes every value of `kind`, given which schemas of items and members take anything.
fn takes_all_with(
    graph: &Graph,
    node: NodeId,
    kind: Kind,
    is_free: &dyn Fn(NodeId) -> bool,
) -> bool {
    let lists =
        |value: JsonValue| graph.cases(node).any(|case| case.rules.listed().contains(&value));
    let takes_all = |case: &Case| match &case.rules {
        Rules::Values(_) => false,
        Rules::Number(number) => **number == Default::default(),
        Rules::Text(text) => **text == Default::default(),
        Rules::Array(array) => array.prefix.is_empty() && !array.is_unique && is_free(array.rest),
        Rules::Object(object) => {
            let takes_any_key = asks_nothing(graph, object.keys)
                || takes_all_with(graph, object.keys, Kind::String, &|_| false);
            object.members().is_empty()
                && object.patterned.is_empty()
                && takes_any_key
                && is_free(object.others)
        }
    };
    let is_unbounded =
        |case: &&Case| case.residue.is_empty() && case.rules.count() == Default::default();
    match kind {
        Kind::Null => lists(JsonValue::NULL),
        Kind::Boolean => lists(true.into()) && lists(false.into()),
        _ => graph
            .cases(node)
            .filter(|it| it.rules.kind() == Some(kind))
            .filter(is_unbounded)
            .any(takes_all),
    }
}
