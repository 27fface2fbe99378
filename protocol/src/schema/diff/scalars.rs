//! Changes to numbers and strings, and to the size of anything.

use std::cmp::Ordering;

use super::versions::{Version, Versions};
use super::walk::{Change, Loss, Walk};
use super::witness::spread;
use crate::schema::generate::{Generator, numbers_around};
use crate::schema::graph::{Case, Count, NumberRules, Rules, TextRules};
use crate::wire::{Float, Format, JsonNumber, JsonValue};

/// Without `urn:uuid:`, and with it.
const UUID_LENGTHS: [usize; 2] = [36, 45];

/// The rule for a bound that is wider in `wider`.
pub(super) const fn bound_rule(wider: Version) -> &'static str {
    wider.pick("bound-tightened", "bound-loosened")
}

/// "the maximum was 1 and is none".
fn was_and_is(what: &str, shown: Versions<Option<String>>) -> String {
    let Versions { old, new } = shown.map(|shown| shown.unwrap_or_else(|| "none".to_owned()));
    format!("the {what} was {old} and is {new}")
}

impl<'a> Walk<'a> {
    pub(super) fn scalar_changes(&self, cases: Versions<&'a Case>) -> Vec<Change<'a>> {
        let changes = if let (Rules::Number(old), Rules::Number(new)) =
            (&cases.old.rules, &cases.new.rules)
        {
            let rules = Versions { old: &**old, new: &**new };
            vec![
                wholeness(rules),
                steps(rules),
                bound(rules, Ordering::Less),
                bound(rules, Ordering::Greater),
            ]
        } else if let (Rules::Text(old), Rules::Text(new)) = (&cases.old.rules, &cases.new.rules) {
            let rules = Versions { old: &**old, new: &**new };
            let mut changes = size_changes(cases, "Length");
            changes.push(grammar(
                cases,
                "pattern",
                rules.map(|it| &it.patterns[..]),
                |pattern| pattern.source(),
                ["pattern-added", "pattern-removed", "pattern-changed"],
            ));
            changes.push(grammar(
                cases,
                "format",
                rules.map(|it| &it.formats[..]),
                String::as_str,
                ["format-added", "format-removed", "format-changed"],
            ));
            changes
        } else {
            Vec::new()
        };
        changes.into_iter().flatten().collect()
    }
}

/// The changes to the least and to the greatest size. `keyword` is what follows `min` and `max`.
pub(super) fn size_changes<'a>(
    cases: Versions<&'a Case>,
    keyword: &str,
) -> Vec<Option<Change<'a>>> {
    let counts = cases.map(|case| case.rules.count());
    let change = |end: &str, shown: Versions<Option<usize>>, wider: Version, sizes: [usize; 2]| {
        let rules = &cases[wider].rules;
        let loss = match rules {
            Rules::Text(text) if is_uuid_within(text, counts[wider.other()]) => Loss::None,
            Rules::Values(_)
            | Rules::Number(_)
            | Rules::Text(_)
            | Rules::Array(_)
            | Rules::Object(_) => {
                // The second size is only for where no value has the first.
                Loss::of(move |generator| {
                    Vec::from_iter(sizes.iter().find_map(|size| generator.sized(rules, *size)))
                })
            }
        };
        let summary = was_and_is(
            &format!("{end}{keyword}"),
            shown.map(|bound| bound.map(|it| it.to_string())),
        );
        Change::new(bound_rule(wider), summary, loss.only_for(wider))
    };
    let lower =
        Versions::from_fn(|it| counts[it].min < counts[it.other()].min).only().map(|wider| {
            let (wide, narrow) = (counts[wider], counts[wider.other()]);
            let shown = counts.map(|count| Some(count.min).filter(|min| *min > 0));
            change("min", shown, wider, [wide.nearest(narrow.min - 1), wide.min])
        });
    let upper =
        Versions::from_fn(|it| counts[it].max > counts[it.other()].max).only().map(|wider| {
            let (wide, narrow) = (counts[wider], counts[wider.other()]);
            let shown = counts.map(|count| Some(count.max).filter(|max| *max < usize::MAX));
            change(
                "max",
                shown,
                wider,
                [wide.nearest(narrow.max + 1), wide.nearest(narrow.max.saturating_add(21))],
            )
        });
    vec![lower, upper]
}

fn is_uuid_within(text: &TextRules, lengths: Count) -> bool {
    text.formats.iter().any(|format| format == Format::Uuid.name())
        && UUID_LENGTHS.iter().all(|it| lengths.contains(*it))
}

fn grammar<'a, T: PartialEq>(
    cases: Versions<&'a Case>,
    keyword: &str,
    grammars: Versions<&[T]>,
    spelling: impl Fn(&T) -> &str,
    [added, removed, changed]: [&'static str; 3],
) -> Option<Change<'a>> {
    let asks_more = Versions::from_fn(|it| {
        grammars[it].iter().any(|grammar| !grammars[it.other()].contains(grammar))
    });
    let rule = match (asks_more.old, asks_more.new) {
        (false, false) => return None,
        (false, true) => added,
        (true, false) => removed,
        (true, true) => changed,
    };
    let losses = Versions::from_fn(|writer| match asks_more[writer.other()] {
        true => Loss::of(move |generator| strings(generator, cases[writer])),
        false => Loss::None,
    });
    let shown = |all: &[T]| {
        (!all.is_empty()).then(|| {
            Vec::from_iter(all.iter().map(|it| JsonValue::from(spelling(it)).to_string()))
                .join(" and ")
        })
    };
    Some(Change::new(rule, was_and_is(keyword, grammars.map(shown)), losses))
}

/// Strings of many lengths and makes.
fn strings(generator: &mut Generator<'_>, case: &Case) -> Vec<JsonValue> {
    let Count { min, max } = case.rules.count();
    let mut strings = spread(generator, case);
    strings
        .extend(["!", "A", "0", " ", "\n", "é"].map(|odd| odd.repeat(min.clamp(1, 1000)).into()));
    strings.extend((4..24).filter_map(|variant| generator.varied(variant, |it| it.of_case(case))));
    for length in (min..=max).take(70).chain([max.min(300)]) {
        // The first two variants of a pattern have few long repetitions of a group, and many short ones.
        let variants = if length.saturating_sub(min) < 6 { 24 } else { 2 };
        strings.extend(
            (0..variants).filter_map(|variant| {
                generator.varied(variant, |it| it.sized(&case.rules, length))
            }),
        );
    }
    strings
}

/// Numbers that may follow `rules`: those near `points`, near the rules' own bounds, and near zero.
fn numbers<'a>(rules: &'a NumberRules, points: Vec<JsonNumber>) -> Loss<'a> {
    Loss::of(move |_| {
        let bounds = rules.minimum.iter().chain(&rules.maximum).map(|bound| bound.value.clone());
        let points = Vec::from_iter(points.iter().cloned().chain(bounds).chain([0.into()]));
        let middle = rules.minimum.as_ref().zip(rules.maximum.as_ref());
        let middle = middle.and_then(|(min, max)| {
            Float::new(min.value.to_f64().midpoint(max.value.to_f64())).ok()
        });
        points
            .iter()
            .flat_map(|point| numbers_around(point, rules))
            .chain(middle.map(JsonNumber::from))
            .map(JsonValue::from)
            .collect()
    })
}

/// A change between `integer` and `number`.
fn wholeness(rules: Versions<&NumberRules>) -> Option<Change<'_>> {
    let takes_fractions =
        rules.map(|it| !it.is_integer && !it.steps.iter().any(JsonNumber::is_integer));
    let wider = takes_fractions.only().filter(|wider| rules[wider.other()].is_integer)?;
    let (rule, summary) = wider.pick(
        ("type-narrowed", "no longer takes fractions"),
        ("type-widened", "now takes fractions"),
    );
    Some(Change::new(rule, summary, numbers(rules[wider], Vec::new()).only_for(wider)))
}

fn steps(rules: Versions<&NumberRules>) -> Option<Change<'_>> {
    let one = JsonNumber::from(1);
    let losses = Versions::from_fn(|writer| {
        let own = || rules[writer].steps.iter().chain(rules[writer].is_integer.then_some(&one));
        let is_implied = |theirs: &JsonNumber| {
            own().any(|it| {
                it == theirs || it.decimal().is_multiple_of(theirs.decimal()) == Some(true)
            })
        };
        let unmet = Vec::from_iter(
            rules[writer.other()].steps.iter().filter(|it| !is_implied(it)).cloned(),
        );
        if unmet.is_empty() { Loss::None } else { numbers(rules[writer], unmet) }
    });
    let shown = rules.map(|it| {
        (!it.steps.is_empty())
            .then(|| Vec::from_iter(it.steps.iter().map(JsonNumber::as_str)).join(" and "))
    });
    (rules.old.steps != rules.new.steps)
        .then(|| Change::new("multiple-changed", was_and_is("multipleOf", shown), losses))
}

fn bound(rules: Versions<&NumberRules>, outside: Ordering) -> Option<Change<'_>> {
    let bounds = rules.map(|it| it.bound(outside));
    let wider = Versions::from_fn(|it| {
        bounds[it.other()].is_some_and(|other| other.is_tighter_than(bounds[it], outside))
    })
    .only()?;
    let shown = bounds.map(|bound| {
        bound.map(|it| format!("{}{}", it.value, if it.is_exclusive { " (exclusive)" } else { "" }))
    });
    let summary = was_and_is(if outside.is_lt() { "minimum" } else { "maximum" }, shown);
    let loss = numbers(
        rules[wider],
        Vec::from_iter(bounds[wider.other()].map(|narrow| narrow.value.clone())),
    );
    Some(Change::new(bound_rule(wider), summary, loss.only_for(wider)))
}
