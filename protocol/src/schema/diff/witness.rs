//! A whole value that proves a break.

use std::collections::{HashMap, HashSet};

use super::findings::Witness;
use super::uses::Use;
use super::versions::{Version, Versions};
use super::walk::{Candidates, PairId, Step, Subject, Walk};
use crate::rpc::Side;
use crate::schema::generate::{Generator, Style, numbers_around};
use crate::schema::graph::{Case, Constraint, Graph, Rules};
use crate::wire::{JsonValue, RawJson};

/// How many uses are tried, and how many candidates in each.
const MOST_TRIES: usize = 8;

/// How many values the search for one witness may make by itself. Past that it draws on what the
/// whole run may make, and no one search may take more than a part of that.
const OWN_BUDGET: u64 = 1_000;
const SHARED_BUDGET: u64 = 4_000_000;
const LARGEST_BUDGET: u64 = 400_000;

/// No witness has more levels than a frame can hold.
const MOST_LEVELS: usize = 126;

/// A pair, with the index of the entry within it and the step to that.
type Holder<'w, 'a> = (PairId, Option<(usize, &'w Step<'a>)>);

pub(super) struct Prover<'w, 'a> {
    walk: &'w Walk<'a>,
    uses_at: HashMap<PairId, Vec<&'w Use<'a>>>,
    shared_budget: u64,
}

impl<'w, 'a> Prover<'w, 'a> {
    pub(super) fn new(walk: &'w Walk<'a>, uses: &'w [Use<'a>]) -> Self {
        let mut uses_at: HashMap<_, Vec<_>> = HashMap::new();
        uses.iter().for_each(|used| uses_at.entry(used.pair).or_default().push(used));
        Self { walk, uses_at, shared_budget: SHARED_BUDGET }
    }

    /// A value that `side` writes in the version `writer`, that holds one of `candidates` at the
    /// start of `trail`, and that the other version refuses.
    pub(super) fn prove(
        &mut self,
        candidates: &Candidates<'a>,
        trail: &[(PairId, Option<&'w Step<'a>>)],
        side: Side,
        writer: Version,
    ) -> Option<Witness> {
        let budget = (OWN_BUDGET + self.shared_budget).min(LARGEST_BUDGET);
        let first_choice = &mut |_| 0;
        let mut generator = Generator::new(self.walk.graphs[writer], Style::Ordinary, first_choice)
            .with_budget(budget);
        let witness = self.search(&mut generator, candidates, trail, side, writer);
        self.shared_budget -= (budget - generator.budget()).saturating_sub(OWN_BUDGET);
        witness
    }

    fn search(
        &self,
        generator: &mut Generator<'_>,
        candidates: &Candidates<'a>,
        trail: &[(PairId, Option<&'w Step<'a>>)],
        side: Side,
        writer: Version,
    ) -> Option<Witness> {
        let subject = self.walk.pairs[trail.first()?.0].subject;
        let proofs =
            candidates(generator).into_iter().filter(|value| self.proves(subject, writer, value));
        let proofs =
            Some(Vec::from_iter(proofs.take(MOST_TRIES))).filter(|proofs| !proofs.is_empty())?;

        let on_trail = trail
            .iter()
            .enumerate()
            .map(|(at, (pair, step))| (*pair, step.map(|step| (at - 1, step))));
        let mut holders: Vec<Holder<'w, 'a>> = on_trail.collect();
        let mut seen = HashSet::new();
        let (mut next, mut tries) = (holders.len() - 1, 0);
        // The nearest uses come first, since they give the smallest witnesses.
        while let Some(&(pair, _)) = holders.get(next).filter(|_| tries < MOST_TRIES) {
            generator.spend(1)?;
            if let Some(used) = self
                .uses_at
                .get(&pair)
                .and_then(|uses| uses.iter().find(|used| used.writer == side))
            {
                tries += 1;
                let mut wholes = proofs
                    .iter()
                    .filter_map(|proof| self.wrap_all(generator, proof, &holders, next, writer));
                if let Some(whole) =
                    wholes.find(|whole| self.proves(Subject::Schemas(used.schemas), writer, whole))
                {
                    let Versions { old: old_schema, new: new_schema } = used.pointers.clone();
                    return Some(Witness {
                        old_schema,
                        new_schema,
                        role: used.role.clone(),
                        writer: side,
                        value: RawJson::of(&whole),
                    });
                }
            }
            let parents =
                self.walk.pairs[pair].parents.iter().filter(|(parent, _)| seen.insert(*parent));
            holders.extend(parents.map(|(parent, step)| (*parent, Some((next, step)))));
            next += 1;
        }
        None
    }

    /// Whether the version `writer` takes `value` and the other refuses it, for certain.
    fn proves(&self, subject: Subject, writer: Version, value: &JsonValue) -> bool {
        let takes = |version: Version| match subject {
            Subject::Schemas(nodes) | Subject::Keys(nodes) => {
                self.walk.graphs[version].takes(nodes[version], value)
            }
            Subject::Cases(cases) => {
                self.walk.graphs[version].fits(self.walk.cases(cases)[version], value)
            }
        };
        value.levels() <= MOST_LEVELS
            && takes(writer.other()) == Some(false)
            && takes(writer) == Some(true)
    }

    /// A value of the holder at `top` that has `innermost` at the end of the way down.
    fn wrap_all(
        &self,
        generator: &mut Generator<'_>,
        innermost: &JsonValue,
        holders: &[Holder<'w, 'a>],
        top: usize,
        writer: Version,
    ) -> Option<JsonValue> {
        let downwards = std::iter::successors(Some(holders[top]), |(_, below)| {
            Some(holders[below.as_ref()?.0])
        });
        let steps = Vec::from_iter(downwards.filter_map(|(pair, below)| Some((pair, below?.1))));
        steps.iter().rev().try_fold(innermost.clone(), |inner, (pair, step)| {
            match self.walk.pairs[*pair].subject {
                Subject::Cases(cases) => {
                    wrap(generator, inner, &self.walk.cases(cases)[writer].rules, step)
                }
                Subject::Schemas(_) | Subject::Keys(_) => Some(inner),
            }
        })
    }
}

/// A value that follows `rules` and has `inner` at `step`.
fn wrap(
    generator: &mut Generator<'_>,
    inner: JsonValue,
    rules: &Rules,
    step: &Step<'_>,
) -> Option<JsonValue> {
    let member = match step {
        Step::Case(_) => return Some(inner),
        Step::Item(index) | Step::Items(index) => {
            let Rules::Array(array) = rules else { return None };
            return generator.array(array, array.count.min.max(index + 1), Some((*index, inner)));
        }
        Step::Member(name) => ((*name).to_owned(), inner),
        Step::PatternedMember => (generator.free_key(rules.as_object()?)?, inner),
        Step::OtherMember => (generator.other_key(rules.as_object()?)?, inner),
        Step::Key => (
            inner.as_str()?.to_owned(),
            generator.value(rules.as_object()?.schema_of(inner.as_str()?))?,
        ),
    };
    generator.object(rules.as_object()?, 0, Some(member))
}

/// Several values of one case, its smallest and its fullest among them.
pub(super) fn spread(generator: &mut Generator<'_>, case: &Case) -> Vec<JsonValue> {
    let mut values = Vec::from_iter(
        (0..4).filter_map(|variant| generator.varied(variant, |it| it.of_case(case))),
    );
    let count = case.rules.count();
    let fullest = match &case.rules {
        Rules::Values(listed) => return listed.as_slice().iter().take(64).cloned().collect(),
        Rules::Number(rules) => {
            let points = Vec::from_iter(
                rules
                    .minimum
                    .iter()
                    .chain(&rules.maximum)
                    .map(|it| it.value.clone())
                    .chain([0.into()]),
            );
            values.extend(
                points.iter().flat_map(|point| numbers_around(point, rules)).map(JsonValue::from),
            );
            return values;
        }
        Rules::Text(_) => count.min.saturating_add(40),
        Rules::Array(_) => count.min.saturating_add(4),
        Rules::Object(object) => object.members().len().max(1),
    };
    values.extend(
        [count.min, count.nearest(fullest)]
            .into_iter()
            .filter_map(|size| generator.sized(&case.rules, size)),
    );
    values
}

/// Values of the writer's case, and values of what either version's residue speaks of.
pub(super) fn assortment(
    generator: &mut Generator<'_>,
    graphs: Versions<&Graph>,
    cases: Versions<&Case>,
    writer: Version,
) -> Vec<JsonValue> {
    let mut values = spread(generator, cases[writer]);
    for version in Version::BOTH {
        let first_choice = &mut |_| 0;
        let mut own = Generator::new(graphs[version], Style::Ordinary, first_choice)
            .with_budget(generator.budget() / 4);
        let before = own.budget();
        let mentioned = cases[version]
            .residue
            .iter()
            .flat_map(Constraint::peers)
            .flat_map(|node| graphs[version].cases(node));
        values.extend(mentioned.take(MOST_TRIES * 4).flat_map(|case| spread(&mut own, case)));
        generator.spend(before - own.budget());
    }
    values
}
