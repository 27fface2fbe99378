//! Changes to numbers and strings, and to the size of anything.

use serde_json::Value;

use super::values::{Loss, Walk, only};
use super::{NEW, OLD};
use crate::schema::draft07::{Case, Kind, number_range, size_range};
use crate::wire::bridge::number_value;

/// A rule, a summary, and the loss by the writer's version.
pub(super) type Noted = (&'static str, String, [Loss; 2]);

/// By the version that has the wider bound.
const BOUND_RULES: [&str; 2] = ["bound-tightened", "bound-loosened"];

/// Without `urn:uuid:`, and with it.
const UUID_LENGTHS: [usize; 2] = [36, 45];

/// "was 1 and is none".
fn was_and_is(what: &str, [old, new]: [Option<String>; 2]) -> String {
    let none = || "none".to_owned();
    format!("the {what} was {} and is {}", old.unwrap_or_else(none), new.unwrap_or_else(none))
}

impl<'a> Walk<'_, 'a> {
    pub(super) fn scalars(&self, cases: &[Case<'a>; 2]) -> Vec<Noted> {
        if cases[OLD].kind == Kind::Number {
            [
                self.wholeness(cases),
                self.steps(cases),
                self.bound(cases, false),
                self.bound(cases, true),
            ]
            .into_iter()
            .flatten()
            .collect()
        } else {
            let grammars = [
                ("pattern", ["pattern-added", "pattern-removed", "pattern-changed"]),
                ("format", ["format-added", "format-removed", "format-changed"]),
            ];
            self.sizes(cases)
                .into_iter()
                .chain(
                    grammars
                        .into_iter()
                        .filter_map(|(keyword, rules)| self.grammar(cases, keyword, rules)),
                )
                .collect()
        }
    }

    pub(super) fn sizes(&self, cases: &[Case<'a>; 2]) -> Vec<Noted> {
        let kind = cases[OLD].kind;
        let ranges = cases.each_ref().map(|case| size_range(case.site.schema, kind));
        let change = |prefix: &str,
                      bounds: [usize; 2],
                      unbounded: usize,
                      wider: usize,
                      sizes: [usize; 2]| {
            let samples = sizes
                .into_iter()
                .filter_map(|size| self.sampler(wider).sized(&cases[wider], size, 0));
            let (least, most) = ranges[1 - wider];
            let is_implied = kind == Kind::String
                && cases[wider].site.schema["format"] == "uuid"
                && UUID_LENGTHS.iter().all(|length| (least..=most).contains(length));
            let shown = bounds.map(|bound| (bound != unbounded).then(|| bound.to_string()));
            (
                BOUND_RULES[wider],
                was_and_is(&format!("{prefix}{}", kind.size_keyword()), shown),
                if is_implied { [Loss::None, Loss::None] } else { only(wider, samples.collect()) },
            )
        };
        let (least, most) = (ranges.map(|it| it.0), ranges.map(|it| it.1));
        let lower = (least[OLD] != least[NEW]).then(|| {
            let wider = usize::from(least[NEW] < least[OLD]);
            change("min", least, 0, wider, [(least[1 - wider] - 1).min(most[wider]), least[wider]])
        });
        let upper = (most[OLD] != most[NEW]).then(|| {
            let wider = usize::from(most[NEW] > most[OLD]);
            let past = (most[1 - wider] + 1).max(least[wider]);
            change("max", most, usize::MAX, wider, [past, past.saturating_add(20).min(most[wider])])
        });
        lower.into_iter().chain(upper).collect()
    }

    fn grammar(
        &self,
        cases: &[Case<'a>; 2],
        keyword: &str,
        [added, removed, changed]: [&'static str; 3],
    ) -> Option<Noted> {
        let grammars = cases.each_ref().map(|case| case.site.schema.get(keyword));
        let loss = |version: usize| match grammars[1 - version] {
            Some(_) => Loss::Values(self.strings(version, &cases[version])),
            None => Loss::None,
        };
        let rule = match grammars {
            [old, new] if old == new => return None,
            [None, _] => added,
            [_, None] => removed,
            _ => changed,
        };
        Some((
            rule,
            was_and_is(keyword, grammars.map(|it| it.map(Value::to_string))),
            [OLD, NEW].map(loss),
        ))
    }

    /// Strings of many lengths and makes.
    fn strings(&self, version: usize, case: &Case<'a>) -> Vec<Value> {
        let (least, most) = size_range(case.site.schema, Kind::String);
        let mut sampler = self.sampler(version);
        let mut strings = sampler.spread(case);
        for length in (least..=most).take(70).chain([most.min(300)]) {
            let variants = if length - least.min(length) < 6 { 0..24 } else { 0..1 };
            strings.extend(variants.filter_map(|variant| sampler.sized(case, length, variant)));
        }
        strings.extend(
            ["!", "A", "0", " ", "\n", "é"].map(|odd| odd.repeat(least.clamp(1, 1000)).into()),
        );
        strings
    }

    /// A change between `integer` and `number`.
    fn wholeness(&self, cases: &[Case<'a>; 2]) -> Option<Noted> {
        let is_whole = cases
            .each_ref()
            .map(|case| case.is_integer() || step(case).is_some_and(|step| step.fract() == 0.0));
        let wider = is_whole
            .iter()
            .position(|is_whole| !is_whole)
            .filter(|wider| cases[1 - wider].is_integer())?;
        let (least, most) = number_range(&cases[wider]);
        let fractions = [
            0.5,
            least + 0.5,
            most - 0.5,
            least.midpoint(most),
            least,
            most,
            step(&cases[wider]).unwrap_or(0.25),
        ];
        let summary = format!("{} takes fractions", ["no longer", "now"][wider]);
        Some((["type-narrowed", "type-widened"][wider], summary, only(wider, numbers(fractions))))
    }

    fn steps(&self, cases: &[Case<'a>; 2]) -> Option<Noted> {
        let steps = cases.each_ref().map(step);
        let loss = |version: usize| {
            let own = steps[version].or(cases[version].is_integer().then_some(1.0));
            match (own, steps[1 - version]) {
                (_, None) => Loss::None,
                (Some(own), Some(theirs)) if (own / theirs).fract() == 0.0 => Loss::None,
                (_, Some(theirs)) => {
                    let own = own.unwrap_or(theirs / 2.0);
                    let start = (0_f64
                        .max(number_range(&cases[version]).0)
                        .min(number_range(&cases[version]).1)
                        / own)
                        .round();
                    Loss::Values(numbers(
                        [0.0, 1.0, -1.0, 2.0, -2.0, 3.0].map(|offset| (start + offset) * own),
                    ))
                }
            }
        };
        let summary = was_and_is("multipleOf", steps.map(|step| step.map(|it| it.to_string())));
        (steps[OLD] != steps[NEW]).then(|| ("multiple-changed", summary, [OLD, NEW].map(loss)))
    }

    fn bound(&self, cases: &[Case<'a>; 2], is_upper: bool) -> Option<Noted> {
        // An upper bound is compared as the lower bound of the negated numbers.
        let sign = if is_upper { -1.0 } else { 1.0 };
        let bounds = cases
            .each_ref()
            .map(number_range)
            .map(|(least, most)| if is_upper { -most } else { least });
        let wider = usize::from(bounds[NEW] < bounds[OLD]);
        let (wide, narrow) = (bounds[wider], bounds[1 - wider]);
        let grain = step(&cases[wider]).unwrap_or(1.0);
        let outside = [
            ((narrow / grain).ceil() - 1.0) * grain,
            (wide / grain).ceil() * grain,
            wide,
            narrow - narrow.abs() - grain,
        ];
        let shown =
            bounds.map(|bound| (bound != f64::MIN).then(|| number_value(bound * sign).to_string()));
        let summary = was_and_is(if is_upper { "maximum" } else { "minimum" }, shown);
        (wide != narrow).then(|| {
            (BOUND_RULES[wider], summary, only(wider, numbers(outside.map(|it| it * sign))))
        })
    }
}

fn step(case: &Case<'_>) -> Option<f64> {
    case.site.schema["multipleOf"].as_f64()
}

fn numbers(floats: impl IntoIterator<Item = f64>) -> Vec<Value> {
    floats.into_iter().filter(|it| it.is_finite()).map(number_value).collect()
}
