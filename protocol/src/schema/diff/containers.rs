//! Changes to arrays and objects.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use super::values::{Loss, Step, Walk, only};
use super::{NEW, OLD};
use crate::schema::draft07::{
    Case, Kind, additional, constraints, item, member, member_names, prefix, required, size_range,
};
use crate::schema::print::compact;

static ANY_KEY: LazyLock<Value> = LazyLock::new(|| json!({ "type": "string" }));

/// What an object's schema makes of a member that it does not name.
#[derive(Clone, Copy, PartialEq)]
enum Others {
    Refused,
    Ignored,
    Typed,
}

impl<'a> Walk<'_, 'a> {
    fn note_sizes(&mut self, cases: &[Case<'a>; 2]) {
        for (rule, summary, losses) in self.sizes(cases) {
            self.note(rule, &cases[NEW].site.place, summary, losses);
        }
    }

    pub(super) fn arrays(&mut self, cases: &[Case<'a>; 2]) {
        self.note_sizes(cases);
        let schemas = cases.each_ref().map(|case| case.site.schema);
        let fixed = prefix(schemas[OLD]).len().max(prefix(schemas[NEW]).len());
        let shared =
            size_range(schemas[OLD], Kind::Array).1.min(size_range(schemas[NEW], Kind::Array).1);
        for index in (0..=fixed).take(shared) {
            let suffix = if index < fixed { format!("[{index}]") } else { "[]".to_owned() };
            self.descend(schemas.map(|schema| item(schema, index)), &suffix, Step::Item(index));
        }
        let unique = schemas.map(|schema| schema["uniqueItems"] == true);
        if unique[OLD] != unique[NEW] {
            let wider = usize::from(unique[OLD]);
            let length = size_range(schemas[wider], Kind::Array).0.max(2);
            let repeated = Vec::from_iter(self.sampler(wider).sized(&cases[wider], length, 0));
            let summary =
                ["the items must now be unique", "the items need no longer be unique"][wider];
            self.note(
                ["bound-tightened", "bound-loosened"][wider],
                &cases[NEW].site.place,
                summary.into(),
                only(wider, repeated),
            );
        }
    }

    pub(super) fn objects(&mut self, cases: &[Case<'a>; 2]) {
        self.note_sizes(cases);
        let schemas = cases.each_ref().map(|case| case.site.schema);
        if schemas.iter().any(|schema| schema.get("propertyNames").is_some()) {
            self.descend(
                schemas.map(|schema| schema.get("propertyNames").unwrap_or(&ANY_KEY)),
                "{key}",
                Step::Key,
            );
        }
        let others = [OLD, NEW].map(|version| {
            match self.schemas[version].resolve(additional(schemas[version])) {
                Value::Bool(false) => Others::Refused,
                schema if constraints(schema).is_empty() => Others::Ignored,
                _ => Others::Typed,
            }
        });
        let required = schemas.map(|schema| BTreeSet::from_iter(required(schema)));
        for name in BTreeSet::from_iter(schemas.into_iter().flat_map(member_names)) {
            self.member(cases, name, others, required.each_ref().map(|it| it.contains(name)));
        }
        match others.map(|it| it == Others::Refused) {
            [true, true] => {}
            [false, false] => self.descend(schemas.map(additional), "{}", Step::FreeMember),
            [is_opened, _] => {
                let wider = usize::from(is_opened);
                let keys = (0..3)
                    .filter_map(|variant| self.sampler(wider).free_key(schemas[wider], variant));
                let samples =
                    keys.filter_map(|key| self.having(wider, schemas[wider], &key)).collect();
                let summary = ["now refuses unknown members", "now takes unknown members"][wider];
                self.note(
                    ["object-closed", "object-opened"][wider],
                    &cases[NEW].site.place,
                    summary.into(),
                    only(wider, samples),
                );
            }
        }
    }

    fn member(
        &mut self,
        cases: &[Case<'a>; 2],
        name: &str,
        others: [Others; 2],
        required: [bool; 2],
    ) {
        let schemas = cases.each_ref().map(|case| case.site.schema);
        let (suffix, members) = (format!(".{name}"), schemas.map(|schema| member(schema, name)));
        let place = format!("{}{suffix}", cases[NEW].site.place);
        let is_named =
            [OLD, NEW].map(|it| required[it] || schemas[it]["properties"].get(name).is_some());
        let lacking =
            |walk: &Self, version| Vec::from_iter(walk.sampler(version).case(&cases[version], 0));

        // Writers are taken to send no member that their schema does not name, unless it is a map.
        if let Some(without) =
            [OLD, NEW].into_iter().find(|&it| !is_named[it] && others[it] != Others::Typed)
        {
            let with = 1 - without;
            let mut losses = [Loss::None, Loss::None];
            if required[with] {
                losses[without] = Loss::Values(lacking(self, without));
            }
            losses[with] = match others[without] {
                Others::Refused => {
                    Loss::Values(Vec::from_iter(self.having(with, schemas[with], name)))
                }
                _ if with == OLD => Loss::Meaning,
                _ => Loss::None,
            };
            let rule = match (with, required[with]) {
                (OLD, true) => "required-property-removed",
                (OLD, false) => "optional-property-removed",
                (_, true) => "required-property-added",
                (_, false) => "optional-property-added",
            };
            let mut summary = format!(
                "this {} member is {}",
                if required[with] { "required" } else { "optional" },
                ["gone", "new"][with]
            );
            if others[without] == Others::Ignored {
                summary += "; the object is open, and writers are taken to send only the members that it names";
            }
            return self.note(rule, &place, summary, losses);
        }
        self.descend(members, &suffix, Step::Member(name.to_owned()));
        if required[OLD] != required[NEW] {
            let wider = usize::from(required[OLD]);
            let summary = ["this member is now required", "this member is now optional"][wider];
            self.note(
                ["property-now-required", "property-now-optional"][wider],
                &place,
                summary.into(),
                only(wider, lacking(self, wider)),
            );
        }
        let defaults = [OLD, NEW].map(|it| {
            self.schemas[it].annotation(members[it], "default").map_or("none".into(), compact)
        });
        if defaults[OLD] != defaults[NEW] {
            let summary = format!("the default was {} and is {}", defaults[OLD], defaults[NEW]);
            self.note("default-changed", &place, summary, [Loss::Meaning, Loss::Meaning]);
        }
    }

    /// An object that has the member `name`.
    fn having(&self, version: usize, schema: &'a Value, name: &str) -> Option<Value> {
        let mut sampler = self.sampler(version);
        let value = sampler.value(member(schema, name), 0)?;
        sampler.object(schema, 0, 0, Map::from_iter([(name.to_owned(), value)]))
    }
}
