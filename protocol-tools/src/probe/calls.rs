//! Makes up the params of calls.

use fastrand::Rng;
use moltzap_protocol::schema::generate::{Generator, Style};
use moltzap_protocol::schema::graph::Kind;
use moltzap_protocol::schema::{Bundle, MethodEntry};
use moltzap_protocol::wire::JsonValue;

use super::identifiers::Identifiers;
use super::shrink::without;
use crate::plausible;
use crate::values::with_leaves;

/// The first rounds have ordinary params, which make the things that later calls can name.
const ORDINARY_ROUNDS: usize = 3;

/// The generator has at most so many ways to make a number or a size. The next rounds take each of them
/// in turn for every part of the params, so no bound is left to chance.
const SWEEPS: usize = 12;

/// After the sweeps, one round has long texts wherever the schema takes them. Their length is past the
/// 255 characters that a server's own column often has.
const LONG_ROUND: usize = ORDINARY_ROUNDS + SWEEPS + 1;
const LONG_TEXT: usize = 300;

/// How many values one call's params may have. It keeps a frame well below any server's limit.
const BUDGET: u64 = 4000;

/// How many of the ids in one call's params are taken from earlier results.
const MOST_REUSED: usize = 16;

pub(super) struct Maker<'a> {
    bundle: &'a Bundle,
    pub(super) random: Rng,
    pub(super) identifiers: Identifiers,
}

impl<'a> Maker<'a> {
    pub(super) fn new(bundle: &'a Bundle, seed: u64) -> Self {
        Self { bundle, random: Rng::with_seed(seed), identifiers: Identifiers::default() }
    }

    /// Valid params for that round of the run.
    pub(super) fn valid(&mut self, method: &MethodEntry, round: usize) -> Option<JsonValue> {
        let (graph, random) = (self.bundle.graph(), &mut self.random);
        let sweep = round.checked_sub(ORDINARY_ROUNDS).filter(|it| *it < SWEEPS);
        let style = if round < ORDINARY_ROUNDS || sweep.is_none() && round.is_multiple_of(4) {
            Style::Ordinary
        } else {
            Style::Awkward
        };
        // OpenRPC takes params both ways if it does not say which, but such a server mostly wants an array.
        let mut cases = Vec::from_iter(graph.cases(method.params));
        if self.bundle.origin().is_some() && cases.iter().any(|it| it.rules.has_kind(Kind::Array)) {
            cases.retain(|it| it.rules.has_kind(Kind::Array));
        }
        let case = cases.get(round.checked_rem(cases.len())?)?;
        let mut choose = |options: usize| match sweep {
            // A choice of two is mostly whether a member is there.
            Some(way) if options > 2 => way % options,
            Some(way) => way.min(1),
            None => random.usize(..options),
        };
        let params = Generator::new(graph, style, &mut choose).with_budget(BUDGET).of_case(case)?;

        let reuses = round < ORDINARY_ROUNDS + SWEEPS || random.u8(..4) > 0;
        let mut ids_left = if reuses { MOST_REUSED } else { 0 };
        let params = with_leaves(graph, method.params, &params, &mut |leaf| {
            let id = (ids_left > 0)
                .then(|| self.identifiers.suggest(graph, &method.name, leaf, random))
                .flatten();
            ids_left -= usize::from(id.is_some());
            let is_long = round == LONG_ROUND && leaf.value.as_str().is_some();
            let long = is_long.then(|| "a".repeat(LONG_TEXT).into());
            id.into_iter()
                .chain(plausible::of_its_format(graph, leaf, random))
                .chain(long)
                .collect()
        });
        Some(params).filter(|it| it.levels() > 0 && graph.takes(method.params, it) == Some(true))
    }

    /// Params with one fault.
    pub(super) fn invalid(&mut self, method: &MethodEntry) -> Option<JsonValue> {
        // The second sweep has every optional member, and small values.
        let round =
            if self.random.bool() { ORDINARY_ROUNDS + 1 } else { 4 * self.random.usize(4..12) };
        let (valid, graph) = (self.valid(method, round)?, self.bundle.graph());
        let mut choose = |options: usize| self.random.usize(..options);
        let generator = Generator::new(graph, Style::Ordinary, &mut choose);
        let miss = generator.with_budget(BUDGET).near_miss(method.params, &valid)?;
        // Many servers read `null` as a member that is left out, and readers differ on whether they may.
        let may_be_left_out = || {
            without(&miss.json, &miss.path)
                .is_some_and(|it| graph.takes(method.params, &it) == Some(true))
        };
        let is_debatable = miss.fault == "null" && may_be_left_out();
        Some(miss.json.clone()).filter(|it| it.levels() > 0 && !is_debatable)
    }
}
