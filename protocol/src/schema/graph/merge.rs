//! Merges two cases into the one that takes what both take, as `allOf` and the keywords beside a
//! union ask for.

use std::cmp::Ordering;
use std::sync::Arc;

use super::cases::CaseMaker;
use super::{
    ArrayRules, Bound, CaseId, Constraint, Count, Home, Member, NodeId, NumberRules, ObjectRules,
    Rules, TextRules, Types,
};

impl CaseMaker<'_> {
    /// Brings a node's own `rules` into the form that a case has. What does not fit it is the residue.
    pub(super) fn simplify(&mut self, rules: Rules, types: Types) -> (Rules, Option<Constraint>) {
        match &rules {
            Rules::Number(number) if types.needs_integers() => (
                Rules::Number(Arc::new(with_whole_bounds(NumberRules {
                    is_integer: true,
                    ..(**number).clone()
                }))),
                None,
            ),
            Rules::Object(object) if !object.patterned.is_empty() => match &object.patterned[..] {
                [(pattern, schema)] if pattern.compiled().is_ok() => {
                    let mut members = object.members().to_vec();
                    for member in
                        members.iter_mut().filter(|it| pattern.is_match(&it.name) == Some(true))
                    {
                        member.schema = self.intersection(member.schema, *schema);
                    }
                    (Rules::Object(Arc::new(with_members(object, members))), None)
                }
                _ => {
                    let mut open = (**object).clone();
                    (open.patterned, open.others) = (Vec::new(), NodeId::ANY);
                    (Rules::Object(Arc::new(open)), Some(Constraint::Rules(rules)))
                }
            },
            Rules::Values(_)
            | Rules::Number(_)
            | Rules::Text(_)
            | Rules::Array(_)
            | Rules::Object(_) => (rules, None),
        }
    }

    /// The case for the values of both, unless it is plain that there are none.
    pub(super) fn merge_cases(&mut self, a: CaseId, b: CaseId, origin: NodeId) -> Option<CaseId> {
        let (ours, theirs) = (self.graph.case(a).clone(), self.graph.case(b).clone());
        // A list is filtered once the node's cases are complete.
        match (ours.rules.kind(), theirs.rules.kind()) {
            (None, kind) => return kind.is_none_or(|kind| ours.rules.has_kind(kind)).then_some(a),
            (Some(kind), None) => return theirs.rules.has_kind(kind).then_some(b),
            (Some(kind), Some(other)) if kind != other => return None,
            _ if ours.residue.is_empty() && asks_nothing(&ours.rules) => return Some(b),
            _ if a == b || theirs.residue.is_empty() && asks_nothing(&theirs.rules) => {
                return Some(a);
            }
            (Some(_), Some(_)) => {}
        }
        let mut residue = [ours.residue, theirs.residue].concat();
        self.merging_budget = self.merging_budget.saturating_sub(1 + residue.len());
        let rules = if let (Rules::Number(a), Rules::Number(b)) = (&ours.rules, &theirs.rules) {
            Rules::Number(Arc::new(merge_numbers(a, b)))
        } else if let (Rules::Text(a), Rules::Text(b)) = (&ours.rules, &theirs.rules) {
            let (patterns, formats) =
                (joined(&a.patterns, &b.patterns), joined(&a.formats, &b.formats));
            Rules::Text(Arc::new(TextRules { length: both(a.length, b.length), patterns, formats }))
        } else if let (Rules::Array(a), Rules::Array(b)) = (&ours.rules, &theirs.rules) {
            Rules::Array(Arc::new(self.merge_arrays(a, b)))
        } else if let (Rules::Object(a), Rules::Object(b)) = (&ours.rules, &theirs.rules)
            && a.patterned.is_empty()
            && b.patterned.is_empty()
            && self.merging_budget > 0
        {
            Rules::Object(Arc::new(self.merge_objects(a, b)))
        } else {
            residue.push(Constraint::Rules(theirs.rules));
            ours.rules
        };
        Some(self.add_case(rules, origin, residue))
    }

    fn merge_arrays(&mut self, a: &ArrayRules, b: &ArrayRules) -> ArrayRules {
        let fixed = a.prefix.len().max(b.prefix.len());
        self.merging_budget = self.merging_budget.saturating_sub(fixed);
        ArrayRules {
            prefix: (0..fixed)
                .map(|index| self.intersection(a.item(index), b.item(index)))
                .collect(),
            rest: self.intersection(a.rest, b.rest),
            count: both(a.count, b.count),
            is_unique: a.is_unique || b.is_unique,
        }
    }

    fn merge_objects(&mut self, a: &ObjectRules, b: &ObjectRules) -> ObjectRules {
        let only_theirs = b.members().iter().filter(|member| a.member(&member.name).is_none());
        let merge = |Member { name, .. }: &Member| Member {
            name: name.clone(),
            schema: self.intersection(a.schema_of(name), b.schema_of(name)),
            is_required: [a, b]
                .iter()
                .any(|object| object.member(name).is_some_and(|it| it.is_required)),
        };
        let mut merged =
            ObjectRules::new(a.members().iter().chain(only_theirs).map(merge).collect());
        self.merging_budget = self.merging_budget.saturating_sub(merged.members().len());
        merged.others = self.intersection(a.others, b.others);
        merged.keys = self.intersection(a.keys, b.keys);
        merged.count = both(a.count, b.count);
        merged
    }

    /// A node that takes what both take. The same parts always give the same node, so that merging
    /// recursive types comes to an end.
    fn intersection(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let asks_nothing = |id| self.graph.node(self.graph.resolve(id)).constraints.is_empty();
        if asks_nothing(b) || self.graph.resolve(a) == self.graph.resolve(b) || a == NodeId::NEVER {
            return a;
        }
        if asks_nothing(a) || b == NodeId::NEVER {
            return b;
        }
        let parts_of =
            |id: NodeId| match (&self.graph.node(id).home, &*self.graph.node(id).constraints) {
                (Home::Made, [Constraint::AllOf(parts)]) => parts.to_vec(),
                _ => vec![id],
            };
        let mut parts = [parts_of(a), parts_of(b)].concat();
        parts.sort_unstable();
        parts.dedup();
        self.merging_budget = self.merging_budget.saturating_sub(parts.len());
        let make = |parts: &Vec<NodeId>| {
            self.graph.add_node(Home::Made, vec![Constraint::AllOf(parts[..].into())])
        };
        *self.intersections.entry(parts).or_insert_with_key(make)
    }
}

fn asks_nothing(rules: &Rules) -> bool {
    match rules {
        Rules::Values(_) => false,
        Rules::Number(number) => **number == NumberRules::default(),
        Rules::Text(text) => **text == TextRules::default(),
        Rules::Array(array) => **array == ArrayRules::default(),
        Rules::Object(object) => **object == ObjectRules::default(),
    }
}

fn with_members(object: &ObjectRules, members: Vec<Member>) -> ObjectRules {
    let mut changed = ObjectRules::new(members);
    changed.patterned.clone_from(&object.patterned);
    (changed.others, changed.keys, changed.count) = (object.others, object.keys, object.count);
    changed
}

fn both(a: Count, b: Count) -> Count {
    Count { min: a.min.max(b.min), max: a.max.min(b.max) }
}

fn joined<T: Clone + PartialEq>(a: &[T], b: &[T]) -> Vec<T> {
    a.iter().chain(b.iter().filter(|item| !a.contains(item))).cloned().collect()
}

fn merge_numbers(a: &NumberRules, b: &NumberRules) -> NumberRules {
    let tighter = |outside| {
        let theirs =
            b.bound(outside).filter(|bound| bound.is_tighter_than(a.bound(outside), outside));
        theirs.or(a.bound(outside)).cloned()
    };
    with_whole_bounds(NumberRules {
        is_integer: a.is_integer || b.is_integer,
        minimum: tighter(Ordering::Less),
        maximum: tighter(Ordering::Greater),
        steps: joined(&a.steps, &b.steps),
    })
}

/// For integers "above 0.5" and "at least 1" are the same bound, and this gives both one form.
fn with_whole_bounds(mut rules: NumberRules) -> NumberRules {
    let sides = [(&mut rules.minimum, Ordering::Less), (&mut rules.maximum, Ordering::Greater)];
    for (bound, outside) in sides.into_iter().filter(|_| rules.is_integer) {
        let nearest_within = |bound: &Bound| {
            let floor = bound.value.decimal().floor()?;
            let inwards = if outside.is_lt() { floor.checked_add(1) } else { floor.checked_sub(1) };
            let value = if bound.admits(&floor.into(), outside) { floor } else { inwards? };
            Some(Bound { value: value.into(), is_exclusive: false })
        };
        *bound = bound.as_ref().and_then(nearest_within).or(bound.take());
    }
    rules
}
