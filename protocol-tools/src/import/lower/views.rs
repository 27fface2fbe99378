//! An object's schema, seen as its own members and at most one type that is flattened into it.

use std::collections::{BTreeSet, HashSet};

use moltzap_protocol::schema::graph::{
    Case, Constraint, Count, Graph, Kind, Member, NodeId, ObjectRules, Rules,
};

#[derive(Clone)]
pub struct ObjectView<'g> {
    pub members: Vec<&'g Member>,
    /// What it says of the members that it does not name.
    pub rules: &'g ObjectRules,
    pub residue: Vec<&'g Constraint>,
    pub inner: Option<Inner<'g>>,
}

#[derive(Clone, Copy)]
pub enum Inner<'g> {
    Definition(NodeId),
    /// An `anyOf` or a `oneOf`.
    Union(&'g Constraint),
}

/// The last variant of an open tagged union.
pub struct Fallback<'g> {
    pub key: &'g str,
    /// The tags that it leaves to the other variants.
    pub excluded: BTreeSet<&'g str>,
}

/// The residue of `case`, but for an overlap with other cases, which is a matter of their union.
pub fn own_residue(case: &Case) -> impl Iterator<Item = &Constraint> {
    case.residue.iter().filter(|it| !matches!(it, Constraint::OneOf(_)))
}

pub fn asks_nothing(graph: &Graph, node: NodeId) -> bool {
    graph.node(graph.resolve(node)).constraints().is_empty()
}

/// Whether it takes any members beside those that it names.
fn is_plainly_open(graph: &Graph, rules: &ObjectRules) -> bool {
    asks_nothing(graph, rules.others)
        && rules.keys == NodeId::ANY
        && rules.patterned.is_empty()
        && rules.count == Count::ANY
}

/// The members that `constraint` forbids, if that is all that it does to an object.
pub fn forbidden_members<'g>(graph: &'g Graph, constraint: &Constraint) -> Option<Vec<&'g str>> {
    let only_member =
        |member: &'g Member| asks_nothing(graph, member.schema).then_some(&*member.name);
    negated_members(graph, constraint)?.into_iter().map(only_member).collect()
}

/// For a `not` of objects that each require one member and ask nothing else, those members.
fn negated_members<'g>(graph: &'g Graph, constraint: &Constraint) -> Option<Vec<&'g Member>> {
    let Constraint::Not(negated) = constraint else { return None };
    let objects = graph.cases(*negated).filter(|case| case.rules.has_kind(Kind::Object));
    let only_member = |case: &'g Case| match case.rules.as_object()?.members() {
        [only] if only.is_required && case.residue.is_empty() => {
            is_plainly_open(graph, case.rules.as_object()?).then_some(only)
        }
        _ => None,
    };
    objects.map(only_member).collect()
}

fn listed_strings(graph: &Graph, node: NodeId) -> Option<Vec<&str>> {
    let lists =
        graph.cases(node).map(|case| case.rules.kind().is_none().then(|| case.rules.listed()));
    lists.collect::<Option<Vec<_>>>()?.into_iter().flatten().map(|it| it.as_str()).collect()
}

impl<'g> ObjectView<'g> {
    pub fn of_case(case: &'g Case, rules: &'g ObjectRules) -> Self {
        Self {
            members: rules.members().iter().collect(),
            rules,
            residue: own_residue(case).collect(),
            inner: None,
        }
    }

    /// `node` as some members beside a union, or as a tag beside a definition, if that says just the
    /// same. Any other intersection is better written out.
    pub fn split(graph: &'g Graph, node: NodeId) -> Option<Self> {
        let mut parts = Parts::default();
        parts.add(graph, node);
        // Beside a union, a definition that is one object only lends its members.
        let is_one_object = |inner: &mut Inner<'_>| matches!(*inner, Inner::Definition(it) if graph.cases(it).filter(|case| case.rules.has_kind(Kind::Object)).count() == 1);
        if parts.inner.len() > 1 {
            for lender in parts.inner.extract_if(.., is_one_object) {
                let Inner::Definition(lender) = lender else { continue };
                for case in graph.cases(lender).filter(|case| case.rules.has_kind(Kind::Object)) {
                    parts.keys.extend(case.rules.as_object()?.members().iter().map(|it| &*it.name));
                    parts.residue.extend(&case.residue);
                }
            }
        }
        let [inner] = parts.inner[..] else { return None };
        let objects =
            graph.cases(node).map(|case| case.rules.as_object()).collect::<Option<Vec<_>>>()?;
        let rules =
            *objects.first().filter(|_| objects.iter().all(|it| is_plainly_open(graph, it)))?;
        let forbidden =
            parts.residue.iter().filter_map(|it| forbidden_members(graph, it)).flatten();
        let own_keys = HashSet::<&str>::from_iter(parts.keys.iter().copied().chain(forbidden));

        let arms = match inner {
            Inner::Definition(definition) => vec![definition],
            Inner::Union(union) => union.peers(),
        };
        let stands_apart = |case: &Case| {
            let forbidden =
                case.residue.iter().filter_map(|it| forbidden_members(graph, it)).flatten();
            case.rules.as_object().is_some_and(|it| {
                let mut keys = it.members().iter().map(|member| &*member.name).chain(forbidden);
                !it.members().is_empty()
                    && is_plainly_open(graph, it)
                    && keys.all(|key| !own_keys.contains(key))
            })
        };
        let members =
            Vec::from_iter(rules.members().iter().filter(|it| parts.keys.contains(&*it.name)));
        let is_union = arms.iter().map(|arm| graph.case_ids(*arm).len()).sum::<usize>() > 1;
        let is_tag =
            |member: &&Member| member.is_required && graph.only_value(member.schema).is_some();
        let is_worthwhile = !members.is_empty() && (is_union || members.iter().all(is_tag));
        (is_worthwhile && arms.iter().flat_map(|arm| graph.cases(*arm)).all(stands_apart))
            .then_some(Self { members, rules, residue: parts.residue, inner: Some(inner) })
    }

    /// Its required members that can have only one string.
    pub fn tags(&self, graph: &'g Graph) -> Vec<(&'g str, &'g str)> {
        let tag =
            |member: &&'g Member| Some((&*member.name, graph.only_value(member.schema)?.as_str()?));
        self.members.iter().filter(|it| it.is_required).filter_map(tag).collect()
    }

    /// Whether it has a tag that is any string but some. That is said with a `not`, either on the tag
    /// or on the whole object.
    pub fn as_fallback(&self, graph: &'g Graph) -> Option<Fallback<'g>> {
        self.members.iter().filter(|it| it.is_required).find_map(|member| {
            let [string] = graph.case_ids(member.schema) else { return None };
            let string = graph.case(*string);
            let is_any_string =
                matches!(&string.rules, Rules::Text(it) if **it == Default::default());
            let excluded = match (&string.residue[..], &self.residue[..]) {
                ([Constraint::Not(tags)], []) => listed_strings(graph, *tags)?,
                ([], [not]) => {
                    let tags = negated_members(graph, not)?.into_iter().map(|negated| {
                        listed_strings(graph, negated.schema)
                            .filter(|_| negated.name == member.name)
                    });
                    tags.collect::<Option<Vec<_>>>()?.concat()
                }
                _ => return None,
            };
            is_any_string
                .then(|| Fallback { key: &member.name, excluded: excluded.into_iter().collect() })
        })
    }
}

/// What the parts of an intersection come to.
#[derive(Default)]
struct Parts<'g> {
    keys: HashSet<&'g str>,
    inner: Vec<Inner<'g>>,
    residue: Vec<&'g Constraint>,
}

impl<'g> Parts<'g> {
    fn add(&mut self, graph: &'g Graph, node: NodeId) {
        for constraint in graph.node(node).constraints() {
            match constraint {
                Constraint::Types(_) => {}
                Constraint::Rules(rules) => {
                    let members = rules.as_object().map(ObjectRules::members).unwrap_or_default();
                    self.keys.extend(members.iter().map(|member| &*member.name));
                }
                Constraint::AnyOf(_) | Constraint::OneOf(_) => {
                    self.inner.push(Inner::Union(constraint));
                }
                Constraint::Reference(_) | Constraint::AllOf(_) => {
                    constraint.peers().into_iter().for_each(|part| self.add_part(graph, part));
                }
                other => self.residue.push(other),
            }
        }
    }

    fn add_part(&mut self, graph: &'g Graph, part: NodeId) {
        if graph.node(part).name().is_some() {
            self.inner.push(Inner::Definition(part));
        } else {
            self.add(graph, part);
        }
    }
}
