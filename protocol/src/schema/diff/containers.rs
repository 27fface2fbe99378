//! Changes to arrays and objects.

use std::collections::BTreeMap;

use super::equal::patterns;
use super::open_unions::fallback_tag;
use super::scalars::{bound_rule, size_changes};
use super::versions::{Version, Versions};
use super::walk::{Change, Location, Loss, Step, Walk};
use super::witness::spread;
use crate::schema::generate::Generator;
use crate::schema::graph::{ArrayRules, Case, Member, NodeId, ObjectRules};
use crate::wire::JsonValue;

/// What an object's schema makes of a member that it does not name.
#[derive(Clone, Copy, PartialEq)]
enum Unnamed {
    Refused,
    Ignored,
    Typed,
}

impl<'a> Walk<'a> {
    pub(super) fn compare_arrays(
        &mut self,
        cases: Versions<&'a Case>,
        rules: Versions<&'a ArrayRules>,
    ) {
        let counts = [rules.map(|it| it.count.min), rules.map(|it| it.count.max)];
        let meanings = [("is now optional", "is now required"), ("is gone", "is new")];
        for ((change, counts), meanings) in
            size_changes(cases, "Items").into_iter().zip(counts).zip(meanings)
        {
            let Some(mut change) = change else { continue };
            let greater = if counts.old > counts.new { Version::Old } else { Version::New };
            let concerned = rules[greater].prefix.iter().take(counts[greater]);
            for item in concerned.skip(counts[greater.other()]) {
                if let Some(name) = &self.graphs[greater].node(*item).about().title {
                    change.summary +=
                        &format!("; `{name}` {}", greater.pick(meanings.0, meanings.1));
                }
            }
            self.note(change);
        }
        let fixed = rules.old.prefix.len().max(rules.new.prefix.len());
        self.note_moved_items(rules);
        for index in (0..=fixed).take(rules.old.count.max.min(rules.new.count.max)) {
            let step = if index < fixed { Step::Item(index) } else { Step::Items(index) };
            let items = rules.map(|it| it.item(index));
            if index < rules.old.prefix.len().min(rules.new.prefix.len()) {
                self.compare_defaults(items, &step);
            }
            self.descend(items, step);
        }
        if let Some(wider) = rules.map(|it| !it.is_unique).only() {
            let repeated = Loss::of(move |it| {
                Vec::from_iter(it.array(rules[wider], rules[wider].count.min.max(2), None))
            });
            let summary =
                wider.pick("the items must now be unique", "the items need no longer be unique");
            self.note(Change::new(bound_rule(wider), summary, repeated.only_for(wider)));
        }
    }

    /// Params in an array have their names as titles. One that has moved is still valid, if its new
    /// neighbour has the same type, and means something else.
    fn note_moved_items(&mut self, rules: Versions<&'a ArrayRules>) {
        let places = Versions::from_fn(|version| {
            let title = |item: &NodeId| self.graphs[version].node(*item).about().title.as_deref();
            BTreeMap::from_iter(
                rules[version]
                    .prefix
                    .iter()
                    .zip(0_usize..)
                    .filter_map(|(it, at)| Some((title(it)?, at))),
            )
        });
        for (name, old) in &places.old {
            if let Some(new) = places.new.get(name).filter(|new| *new != old) {
                let summary = format!("`{name}` has moved from position {old} to {new}");
                let losses = Versions::from_fn(|_| Loss::Identity);
                let place = Location::Suffix(Step::Item(*old).suffix());
                self.note(Change::new("item-moved", summary, losses).at(place));
            }
        }
    }

    pub(super) fn compare_objects(
        &mut self,
        cases: Versions<&'a Case>,
        rules: Versions<&'a ObjectRules>,
    ) {
        size_changes(cases, "Properties")
            .into_iter()
            .flatten()
            .for_each(|change| self.note(change));
        if rules.old.keys != NodeId::ANY || rules.new.keys != NodeId::ANY {
            self.descend(rules.map(|it| it.keys), Step::Key);
        }
        for (name, members) in namesakes(rules) {
            self.compare_member(cases, rules, name, members);
        }
        if !patterns(rules.old).eq(patterns(rules.new)) {
            let summary = "a change to `patternProperties` can be judged only by example";
            let losses = cases.map(|case| Loss::of(move |generator| spread(generator, case)));
            return self.note(Change::new("keyword-changed", summary, losses));
        }
        if let ([(_, old)], [(_, new)]) = (&rules.old.patterned[..], &rules.new.patterned[..]) {
            self.descend(Versions { old: *old, new: *new }, Step::PatternedMember);
        }
        let takes_others =
            Versions::from_fn(|it| self.unnamed(it, rules[it].others) != Unnamed::Refused);
        if let Some(wider) = takes_others.only() {
            let with_another = Loss::of(move |generator| {
                let having_another = |it: &mut Generator<'_>| {
                    let key = it.other_key(rules[wider])?;
                    having(it, rules[wider], &key)
                };
                (0..3).filter_map(|variant| generator.varied(variant, having_another)).collect()
            });
            let (rule, summary) = wider.pick(
                ("object-closed", "now refuses unknown members"),
                ("object-opened", "now takes unknown members"),
            );
            self.note(Change::new(rule, summary, with_another.only_for(wider)));
        } else if takes_others.old {
            self.descend(rules.map(|it| it.others), Step::OtherMember);
        }
    }

    fn unnamed(&self, version: Version, schema: NodeId) -> Unnamed {
        let graph = self.graphs[version];
        if graph.case_ids(schema).is_empty() {
            Unnamed::Refused
        } else if graph.node(graph.resolve(schema)).constraints().is_empty() {
            Unnamed::Ignored
        } else {
            Unnamed::Typed
        }
    }

    fn compare_member(
        &mut self,
        cases: Versions<&'a Case>,
        rules: Versions<&'a ObjectRules>,
        name: &'a str,
        members: Versions<Option<&'a Member>>,
    ) {
        let schemas = Versions::from_fn(|it| {
            members[it].map_or_else(|| rules[it].schema_of(name), |member| member.schema)
        });
        let is_required = members.map(|member| member.is_some_and(|it| it.is_required));
        let here = || Location::Suffix(Step::Member(name).suffix());
        let lacking = |version: Version| {
            Loss::of(move |generator| Vec::from_iter(generator.of_case(cases[version])))
        };

        // Writers are taken to send no member that their schema does not name, unless it is a map.
        if let Some(without) = members.map(|it| it.is_none()).only()
            && let unnamed @ (Unnamed::Refused | Unnamed::Ignored) =
                self.unnamed(without, schemas[without])
        {
            let with = without.other();
            let own = match (unnamed, with) {
                _ if self.graphs[with].case_ids(schemas[with]).is_empty() => Loss::None,
                (Unnamed::Refused, _) => {
                    Loss::of(move |it| Vec::from_iter(having(it, rules[with], name)))
                }
                (_, Version::Old) => Loss::Meaning,
                (_, Version::New) => Loss::None,
            };
            let losses = Versions::with(
                with,
                own,
                if is_required[with] { lacking(without) } else { Loss::None },
            );
            let (rule, presence) = match is_required[with] {
                true => {
                    (with.pick("required-property-removed", "required-property-added"), "required")
                }
                false => {
                    (with.pick("optional-property-removed", "optional-property-added"), "optional")
                }
            };
            let mut summary = format!("this {presence} member is {}", with.pick("gone", "new"));
            if unnamed == Unnamed::Ignored {
                summary += "; the object is open, and writers are taken to send only the members that it names";
            }
            return self.note(Change::new(rule, summary, losses).at(here()));
        }
        // The tags that a fallback leaves to the other arms are compared as those arms.
        if Version::BOTH.iter().all(|it| fallback_tag(self.graphs[*it], cases[*it]) == Some(name)) {
            return;
        }
        self.descend(schemas, Step::Member(name));
        if let Some(wider) = is_required.map(|is_required| !is_required).only() {
            let (rule, summary) = wider.pick(
                ("property-now-required", "this member is now required"),
                ("property-now-optional", "this member is now optional"),
            );
            self.note(Change::new(rule, summary, lacking(wider).only_for(wider)).at(here()));
        }
        self.compare_defaults(schemas, &Step::Member(name));
    }

    /// A writer that leaves a value out means its own default, and the reader fills in another.
    fn compare_defaults(&mut self, schemas: Versions<NodeId>, step: &Step<'_>) {
        let defaults = Versions::from_fn(|it| {
            self.graphs[it].annotations(schemas[it]).find_map(|about| about.default.as_ref())
        });
        if defaults.old != defaults.new {
            let Versions { old, new } =
                defaults.map(|it| it.map_or("none".to_owned(), JsonValue::to_string));
            let summary = format!("the default was {old} and is {new}");
            let losses = Versions::from_fn(|_| Loss::Meaning);
            self.note(
                Change::new("default-changed", summary, losses).at(Location::Suffix(step.suffix())),
            );
        }
    }
}

/// Each name that either version gives to a member, in order, with the members of that name.
fn namesakes(
    rules: Versions<&ObjectRules>,
) -> impl Iterator<Item = (&str, Versions<Option<&Member>>)> {
    let Versions { mut old, mut new } = rules.map(|it| it.sorted().peekable());
    std::iter::from_fn(move || {
        let name = [old.peek(), new.peek()].into_iter().flatten().map(|it| &*it.name).min()?;
        let has_name = |member: &&Member| *member.name == *name;
        Some((name, Versions { old: old.next_if(has_name), new: new.next_if(has_name) }))
    })
}

/// An object that has the member `name`.
fn having(generator: &mut Generator<'_>, rules: &ObjectRules, name: &str) -> Option<JsonValue> {
    let value = generator.value(rules.schema_of(name))?;
    generator.object(rules, 0, Some((name.to_owned(), value)))
}
