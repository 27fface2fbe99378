//! Walks two versions of the schemas in pairs, each pair once, and notes what differs.
//!
//! A schema takes all that another does if each of the other's cases has a partner that does. So
//! where no pair has a loss, no value is lost, in recursive types too.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::{NEW, OLD, partners};
use crate::schema::draft07::{Case, Cases, Kind, Sampler, Schemas, Site, equal, equal_keywords};
use crate::schema::print::compact;
use crate::wire::invalid::shorten;

/// An index into [`Walk::pairs`].
pub(super) type PairId = usize;

/// An old schema and the new one in its place: whole, or only their values of one kind.
pub(super) struct Pair<'a> {
    pub(super) sites: [Site<'a>; 2],
    part: Part,
    /// The pairs that hold this one.
    pub(super) parents: Vec<(PairId, Step)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Whole,
    /// The schemas of a map's keys, of which only strings count.
    Keys,
    Only(Kind),
}

/// Where a pair's value stands in its parent's.
#[derive(Clone)]
pub(super) enum Step {
    Same,
    Member(String),
    FreeMember,
    Key,
    Item(usize),
}

/// What a reader of one version makes of the values of a writer of the other.
pub(super) enum Loss {
    None,
    /// It takes them, but ignores or misreads something.
    Meaning,
    /// It may refuse some, such as these.
    Values(Vec<Value>),
}

pub(super) struct Change {
    pub(super) summary: String,
    /// Each pair where it was seen, with the loss by the writer's version.
    pub(super) sightings: Vec<(PairId, [Loss; 2])>,
}

pub(super) struct Walk<'s, 'a> {
    pub(super) schemas: [&'s Schemas<'a>; 2],
    pub(super) pairs: Vec<Pair<'a>>,
    known: HashMap<([*const Value; 2], Part), PairId>,
    /// By place, rule and summary, so that a shared type is reported once.
    pub(super) changes: BTreeMap<(String, &'static str, String), Change>,
    /// The pair that is being compared.
    current: PairId,
}

impl<'s, 'a> Walk<'s, 'a> {
    pub(super) fn new(schemas: [&'s Schemas<'a>; 2]) -> Self {
        Self {
            schemas,
            pairs: Vec::new(),
            known: HashMap::new(),
            changes: BTreeMap::new(),
            current: 0,
        }
    }

    /// Adds a pair unless it is known. `places` are its names if it is no definition.
    pub(super) fn pair(
        &mut self,
        schemas: [&'a Value; 2],
        places: [String; 2],
        part: Part,
    ) -> PairId {
        let [old, new] = places;
        let sites =
            [self.schemas[OLD].site(schemas[OLD], old), self.schemas[NEW].site(schemas[NEW], new)];
        *self.known.entry(([sites[OLD].schema, sites[NEW].schema], part)).or_insert_with(|| {
            self.pairs.push(Pair { sites, part, parents: Vec::new() });
            self.pairs.len() - 1
        })
    }

    /// Adds a pair within the current one, whose place has `suffix` after that one's.
    pub(super) fn descend(&mut self, schemas: [&'a Value; 2], suffix: &str, step: Step) {
        let part = if matches!(step, Step::Key) { Part::Keys } else { Part::Whole };
        let places =
            self.pairs[self.current].sites.each_ref().map(|site| format!("{}{suffix}", site.place));
        let child = self.pair(schemas, places, part);
        self.pairs[child].parents.push((self.current, step));
    }

    /// Compares every pair, and those that it leads to.
    pub(super) fn finish(&mut self) {
        while let Some(Pair { sites, part, .. }) = self.pairs.get(self.current) {
            let (sites, part) = (sites.clone(), *part);
            self.opaque_keywords(&sites);
            match part {
                Part::Only(kind) => self.cases(&sites.map(|site| Case { kind, site })),
                _ => self.unions(&sites, part == Part::Keys),
            }
            self.current += 1;
        }
    }

    pub(super) fn note(
        &mut self,
        rule: &'static str,
        place: &str,
        summary: String,
        losses: [Loss; 2],
    ) {
        let change = self.changes.entry((place.to_owned(), rule, summary.clone()));
        change
            .or_insert(Change { summary, sightings: Vec::new() })
            .sightings
            .push((self.current, losses));
    }

    pub(super) fn sampler(&self, version: usize) -> Sampler<'s, 'a> {
        Sampler::new(self.schemas[version])
    }

    fn cases(&mut self, cases: &[Case<'a>; 2]) {
        match cases[OLD].kind {
            Kind::Number | Kind::String => {
                for (rule, summary, losses) in self.scalars(cases) {
                    self.note(rule, &cases[NEW].site.place, summary, losses);
                }
            }
            Kind::Array => self.arrays(cases),
            Kind::Object => self.objects(cases),
        }
    }

    fn opaque_keywords(&mut self, sites: &[Site<'a>; 2]) {
        let keywords =
            [OLD, NEW].map(|version| self.schemas[version].opaque(sites[version].schema));
        let mut names: Vec<_> =
            keywords.iter().flatten().map(|(name, _)| format!("`{name}`")).collect();
        if !equal_keywords(self.schemas, keywords) {
            names.sort();
            names.dedup();
            let values = [OLD, NEW]
                .map(|version| self.sampler(version).assortment(sites[version].schema))
                .concat();
            let summary = format!("a change to {} can be judged only by example", names.join(", "));
            self.note(
                "keyword-changed",
                &sites[NEW].place,
                summary,
                [Loss::Values(values.clone()), Loss::Values(values)],
            );
        }
    }

    /// Pairs the cases of two schemas, and notes those that only one has.
    fn unions(&mut self, sites: &[Site<'a>; 2], only_strings: bool) {
        let mut cases = [OLD, NEW].map(|version| self.schemas[version].cases(&sites[version]));
        for Cases { listed, endless } in cases.iter_mut().filter(|_| only_strings) {
            listed.retain(|(value, _)| value.is_string());
            endless.retain(|case| case.kind == Kind::String);
        }
        let (partners, alone) =
            partners::pair(self.schemas, [&cases[OLD].endless, &cases[NEW].endless]);
        for [old, new] in partners {
            let child = self.pair(
                [old.site.schema, new.site.schema],
                [old.site.place, new.site.place],
                Part::Only(old.kind),
            );
            self.pairs[child].parents.push((self.current, Step::Same));
        }
        let mut types: [Vec<(String, Vec<Value>)>; 2] = Default::default();
        let mut values: [BTreeMap<String, Vec<Value>>; 2] = Default::default();
        for version in [OLD, NEW] {
            let theirs = &cases[1 - version];
            for (value, place) in self.unlisted(version, &cases, sites) {
                match Kind::of(&value) {
                    Some(_) => values[version].entry(place).or_default().push(value),
                    None => types[version].push((value.to_string(), vec![value])),
                }
            }
            for case in alone[version]
                .iter()
                .filter(|case| !self.is_covered(version, case, theirs))
                .collect::<Vec<_>>()
            {
                let samples = self.sampler(version).spread(case);
                let is_arm = case.kind == Kind::Object
                    && cases.iter().all(|it| it.endless.iter().any(|it| it.kind == Kind::Object));
                let is_enum =
                    theirs.listed.iter().any(|(value, _)| Kind::of(value) == Some(case.kind));
                let (rule, place, summary) = match (is_arm, is_enum) {
                    (true, _) => (
                        ["variant-removed", "variant-added"],
                        &case.site.place,
                        ["this variant is gone", "this variant is new"],
                    ),
                    (_, true) => (
                        ["enum-introduced", "enum-dropped"],
                        &sites[NEW].place,
                        ["now takes only listed values", "no longer takes only listed values"],
                    ),
                    _ => {
                        types[version].push((format!("{}s", case.type_name()), samples));
                        continue;
                    }
                };
                self.note(
                    rule[version],
                    place,
                    summary[version].to_owned(),
                    only(version, samples),
                );
            }
        }
        self.note_values(values, &cases);
        self.note_types(types, &sites[NEW].place);
    }

    /// The listed values of one version that the other does not take.
    fn unlisted(
        &self,
        version: usize,
        cases: &[Cases<'a>; 2],
        sites: &[Site<'a>; 2],
    ) -> Vec<(Value, String)> {
        let other = 1 - version;
        let also_listed: HashSet<_> =
            cases[other].listed.iter().map(|(value, _)| compact(value)).collect();
        let is_large =
            also_listed.len() > 64 && self.schemas[other].opaque(sites[other].schema).is_empty();
        let is_taken = |value: &Value| match is_large && also_listed.contains(&compact(value)) {
            true => true,
            false => (self.schemas[other].takes(sites[other].schema, value))
                .unwrap_or_else(|| equal(self.schemas, [sites[OLD].schema, sites[NEW].schema])),
        };
        cases[version].listed.iter().filter(|(value, _)| !is_taken(value)).cloned().collect()
    }

    fn note_values(
        &mut self,
        mut values: [BTreeMap<String, Vec<Value>>; 2],
        cases: &[Cases<'a>; 2],
    ) {
        let shown = |values: &[Value]| {
            shorten(&values.iter().map(compact).collect::<Vec<_>>().join(", "), 200).into_owned()
        };
        let is_constant = cases.iter().all(|it| it.listed.len() == 1 && it.endless.is_empty());
        if is_constant
            && values.iter().all(|it| !it.is_empty())
            && let [Some((_, old)), Some((place, new))] = values.each_mut().map(BTreeMap::pop_first)
        {
            let summary = format!("was {} and is {}", shown(&old), shown(&new));
            return self.note(
                "const-changed",
                &place,
                summary,
                [Loss::Values(old), Loss::Values(new)],
            );
        }
        for (version, by_place) in values.into_iter().enumerate() {
            for (place, values) in by_place {
                let summary = format!("{} takes {}", ["no longer", "now"][version], shown(&values));
                self.note(
                    ["enum-value-removed", "enum-value-added"][version],
                    &place,
                    summary,
                    only(version, values),
                );
            }
        }
    }

    fn note_types(&mut self, types: [Vec<(String, Vec<Value>)>; 2], place: &str) {
        let [gone, new] = types
            .each_ref()
            .map(|it| it.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", "));
        let (rule, summary) = match (gone.is_empty(), new.is_empty()) {
            (true, true) => return,
            (false, true) => ("type-narrowed", format!("no longer takes {gone}")),
            (true, false) => ("type-widened", format!("now takes {new}")),
            (false, false) => ("type-changed", format!("takes {new} in place of {gone}")),
        };
        let loss = |types: Vec<(_, Vec<Value>)>| match types.is_empty() {
            true => Loss::None,
            false => Loss::Values(types.into_iter().flat_map(|(_, values)| values).collect()),
        };
        self.note(rule, place, summary, types.map(loss));
    }

    /// Whether one of the other version's cases takes all of a string's or a number's.
    fn is_covered(&self, version: usize, case: &Case<'a>, theirs: &Cases<'a>) -> bool {
        let covers = |other: &Case<'a>| {
            let mut pair = [case.clone(), other.clone()];
            pair.rotate_left(version);
            equal(self.schemas, pair.each_ref().map(|it| it.site.schema))
                || matches!(case.kind, Kind::String | Kind::Number)
                    && self.schemas[1 - version].opaque(other.site.schema).is_empty()
                    && self
                        .scalars(&pair)
                        .iter()
                        .all(|(.., losses)| matches!(losses[version], Loss::None))
        };
        theirs.endless.iter().filter(|other| other.kind == case.kind).any(covers)
    }
}

/// The losses where only the values of `version` may be refused.
pub(super) fn only(version: usize, values: Vec<Value>) -> [Loss; 2] {
    let mut losses = [Loss::Values(values), Loss::None];
    losses.rotate_left(version);
    losses
}
