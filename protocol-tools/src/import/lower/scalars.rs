//! Strings and numbers. What no type of the DSL says by itself, a brand does.

use std::sync::LazyLock;

use moltzap_protocol::schema::graph::{Bound, Case, Count, NodeId, NumberRules, Rules, TextRules};
use moltzap_protocol::wire::{Base64, JsonNumber, MAX_SAFE_INTEGER};

use super::lowering::{Lowering, Place};
use crate::import::literals::{number_literal, string_literal};
use crate::import::model::{Body, Type};

/// Rust's integers, each with its name as a `format` and its range.
const INTEGERS: [(&str, &str, i128, i128); 8] = [
    ("u8", "uint8", 0, u8::MAX as i128),
    ("u16", "uint16", 0, u16::MAX as i128),
    ("u32", "uint32", 0, u32::MAX as i128),
    ("u64", "uint64", 0, u64::MAX as i128),
    ("i8", "int8", i8::MIN as i128, i8::MAX as i128),
    ("i16", "int16", i16::MIN as i128, i16::MAX as i128),
    ("i32", "int32", i32::MIN as i128, i32::MAX as i128),
    ("i64", "int64", i64::MIN as i128, i64::MAX as i128),
];

static BASE64_PATTERN: LazyLock<Option<String>> = LazyLock::new(|| {
    Some(moltzap_protocol::schema::of::<Base64>().ok()?["pattern"].as_str()?.to_owned())
});

/// The arguments that bound a `Text` or a list. They can be left off from the right.
pub fn bounds(count: Count) -> Vec<Type> {
    let given = if count.max < usize::MAX { 2 } else { usize::from(count.min > 0) };
    [count.min, count.max].into_iter().take(given).map(Type::plain).collect()
}

fn refined(base: Type, settings: Vec<String>) -> Body {
    if settings.is_empty() { Body::Alias(base) } else { Body::Brand { base, settings } }
}

impl Lowering<'_> {
    /// A definition that is a string or a number is a brand, so that it cannot be mixed up with another.
    pub fn body_of_definition(&mut self, node: NodeId, name: &str) -> Body {
        let is_scalar = matches!(
            Vec::from_iter(self.graph.cases(node).map(|case| &case.rules))[..],
            [Rules::Text(_) | Rules::Number(_)]
        );
        match self.body(node, Place::taken(name)) {
            Body::Alias(base) if is_scalar && base != Type::plain("Base64") => match base {
                Type::Declared(_) if !self.is_native => Body::Alias(base),
                _ => Body::Brand { base, settings: Vec::from_iter(self.secrecy(node)) },
            },
            body => body,
        }
    }

    fn secrecy(&self, node: NodeId) -> Option<String> {
        self.graph.is_secret(node).then(|| "secret".to_owned())
    }

    /// `case` is a string or a number, and was written as `node`.
    pub fn scalar(&mut self, case: &Case, node: NodeId, name: &str) -> Body {
        let (base, mut settings) = match &case.rules {
            Rules::Text(rules) => self.text(rules, name),
            Rules::Number(rules) => {
                let format = self.graph.annotations(node).find_map(|about| about.format.as_deref());
                self.number(rules, format, name)
            }
            _ => (Type::any(), Vec::new()),
        };
        settings.extend(self.secrecy(node).or(self.secrecy(case.origin)));
        refined(base, settings)
    }

    fn text(&mut self, rules: &TextRules, name: &str) -> (Type, Vec<String>) {
        if let ([only], Count::ANY) = (&rules.patterns[..], rules.length)
            && Some(only.source()) == BASE64_PATTERN.as_deref()
        {
            return (Type::plain("Base64"), Vec::new());
        }
        let formatted = match Vec::from_iter(rules.formats.iter().map(String::as_str))[..] {
            ["uuid"] => Some("Uuid"),
            ["date-time"] => Some("DateTime"),
            ["uri"] => Some("Uri"),
            _ => None,
        };
        let mut base = match (formatted, rules.length) {
            (Some(formatted), Count::ANY) => Type::plain(formatted),
            (_, length) => {
                if !rules.formats.is_empty() {
                    self.takes_more(name, "`format` is not checked");
                }
                Type::generic(if length == Count::ANY { "String" } else { "Text" }, bounds(length))
            }
        };
        let mut settings = Vec::new();
        for pattern in &rules.patterns {
            if pattern.fault().is_some() {
                self.takes_more(name, "a `pattern` is not checked");
                continue;
            }
            // A brand has one pattern, so each further one takes a brand more.
            base =
                self.declare(&format!("{name}Base"), refined(base, std::mem::take(&mut settings)));
            settings.push(format!("pattern = {}", string_literal(pattern.source())));
        }
        (base, settings)
    }

    fn number(
        &mut self,
        rules: &NumberRules,
        format: Option<&str>,
        name: &str,
    ) -> (Type, Vec<String>) {
        let (base, mut settings) = match rules.is_integer {
            true => self.integer(rules, format, name),
            false => (Type::plain("Float"), Vec::new()),
        };
        let sides = [("min", &rules.minimum), ("max", &rules.maximum)];
        let bounds = sides.into_iter().filter(|_| !rules.is_integer).filter_map(|(side, bound)| {
            let Bound { value, is_exclusive } = bound.as_ref()?;
            Some((format!("{}{side}", if *is_exclusive { "exclusive_" } else { "" }), value))
        });
        for (key, value) in
            bounds.chain(rules.steps.first().map(|it| ("multiple_of".to_owned(), it)))
        {
            match number_literal(value) {
                Some(literal) => settings.push(format!("{key} = {literal}")),
                None => self.takes_more(name, "a bound that no 64-bit float holds is not checked"),
            }
        }
        if rules.steps.len() > 1 {
            self.takes_more(name, "only the first `multipleOf` is checked");
        }
        (base, settings)
    }

    fn integer(
        &mut self,
        rules: &NumberRules,
        format: Option<&str>,
        name: &str,
    ) -> (Type, Vec<String>) {
        let whole = |number: &JsonNumber| number.to_i128().unwrap_or(number.to_f64() as i128);
        let (low, high) = (
            rules.minimum.as_ref().map(|it| whole(&it.value)),
            rules.maximum.as_ref().map(|it| whole(&it.value)),
        );
        let is_unsigned = low.is_some_and(|low| low >= 0);
        let needs_u64 = low == Some(0) || high.or(low).is_some_and(|it| it > i64::MAX.into());
        let usual = if is_unsigned && needs_u64 { "uint64" } else { "int64" };
        let range_of =
            |format: &str| INTEGERS.iter().find(|it| it.1 == format).map(|it| it.2..=it.3);
        let holds_some = |it: &std::ops::RangeInclusive<i128>| {
            low.is_none_or(|low| low <= *it.end()) && high.is_none_or(|high| high >= *it.start())
        };
        let range =
            format.and_then(range_of).filter(holds_some).or(range_of(usual)).unwrap_or(0..=0);
        if low.into_iter().chain(high).any(|bound| !range.contains(&bound)) {
            self.takes_less(
                name,
                "an integer has at most 64 bits, or as many as its `format` says",
            );
        }
        let within = |bound: i128| bound.clamp(*range.start(), *range.end());
        let (low, high) = (within(low.unwrap_or(i128::MIN)), within(high.unwrap_or(i128::MAX)));

        let (safe, widest) = (i128::from(MAX_SAFE_INTEGER), i128::from(i64::MAX));
        let argument = |bound: i128| match i64::try_from(bound) {
            Ok(i64::MAX) => Type::plain("{ i64::MAX }"),
            Ok(i64::MIN) => Type::plain("{ i64::MIN }"),
            _ => Type::plain(bound),
        };
        if let Some((exact, ..)) = INTEGERS.iter().find(|it| (it.2, it.3) == (low, high)) {
            (Type::plain(exact), Vec::new())
        } else if high > widest {
            let max = (high < u64::MAX.into()).then(|| format!("max = {high}"));
            (
                Type::plain("u64"),
                (low > 0).then(|| format!("min = {low}")).into_iter().chain(max).collect(),
            )
        } else {
            let given = if high != safe { 2 } else { usize::from(low != -safe) };
            (Type::generic("Int", [low, high].into_iter().take(given).map(argument)), Vec::new())
        }
    }
}
