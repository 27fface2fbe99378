//! Numbers. Candidates come from plain arithmetic, and the validator, which is exact, picks among them.

use std::sync::Arc;

use super::generator::{Generator, Style};
use crate::schema::graph::{Bound, NumberRules, Rules};
use crate::wire::{Float, JsonNumber, JsonValue, MAX_SAFE_INTEGER};

impl Generator<'_> {
    pub(super) fn number(&mut self, rules: &Arc<NumberRules>) -> Option<JsonValue> {
        let (wanted, offset) = match self.style {
            Style::Ordinary => (JsonNumber::from(1), self.variant + self.choose(50)),
            Style::Awkward => (self.awkward_number(rules), self.variant),
        };
        let within = match (&rules.minimum, &rules.maximum) {
            (Some(min), _) if wanted < min.value => &min.value,
            (_, Some(max)) if wanted > max.value => &max.value,
            _ => &wanted,
        };
        let middle = rules.minimum.as_ref().zip(rules.maximum.as_ref());
        let middle =
            middle.and_then(|(min, max)| float(min.value.to_f64().midpoint(max.value.to_f64())));
        let further = [offset as i128, -(offset as i128)]
            .map(|steps| stepped(within, rules, steps).filter(|_| offset > 0));
        let candidates =
            further.into_iter().flatten().chain(numbers_around(within, rules)).chain(middle);
        let as_rules = Rules::Number(Arc::clone(rules));
        candidates
            .map(JsonValue::from)
            .find(|number| self.graph.follows(&as_rules, number) == Some(true))
    }

    fn awkward_number(&mut self, rules: &NumberRules) -> JsonNumber {
        let (choice, small) = (self.choose(7), self.choose(2000) as i128);
        let end = |bound: &Option<Bound>, furthest: f64, steps: i128| match bound {
            Some(bound) if steps == 0 => Some(bound.value.clone()),
            Some(bound) => stepped(&bound.value, rules, steps),
            None if rules.is_integer => Some((furthest.signum() as i64 * MAX_SAFE_INTEGER).into()),
            None => float(furthest),
        };
        let fraction =
            |value: f64| if rules.is_integer { Some((value as i128).into()) } else { float(value) };
        let number = match choice {
            0 => None,
            1 => fraction(small as f64 + 1.0 / (small as f64 + 3.0)),
            2 => fraction(-(small as f64) - 0.1),
            3 => end(&rules.minimum, f64::MIN, 0),
            4 => end(&rules.maximum, f64::MAX, 0),
            5 => end(&rules.minimum, -5e-324, 1),
            _ => end(&rules.maximum, 5e-324, -1),
        };
        number.unwrap_or_else(|| 0.into())
    }
}

/// `number` itself, and numbers on both sides of it that may follow `rules`, the nearest first.
pub(in crate::schema) fn numbers_around(
    number: &JsonNumber,
    rules: &NumberRules,
) -> impl Iterator<Item = JsonNumber> {
    let approximate = number.to_f64();
    let multiples =
        [0, 1, -1, 2, -2, 3].into_iter().filter_map(|steps| stepped(number, rules, steps));
    let fractions =
        [approximate + 0.5, approximate - 0.5, approximate.next_up(), approximate.next_down()];
    let far = [approximate * 2.0, approximate / 2.0];
    [number.clone()]
        .into_iter()
        .chain(multiples)
        .chain(fractions.into_iter().chain(far).filter_map(float))
}

/// The multiple of the rules' step, or else the integer, that lies `steps` on from the last one that
/// is not above `number`.
fn stepped(number: &JsonNumber, rules: &NumberRules, steps: i128) -> Option<JsonNumber> {
    let whole_step =
        rules.steps.iter().try_fold(1_i128, |product, step| product.checked_mul(step.to_i128()?));
    match whole_step.zip(number.decimal().floor()) {
        Some((step, floor)) => {
            Some(floor.div_euclid(step).checked_add(steps)?.checked_mul(step)?.into())
        }
        None => {
            let step = rules.steps.first().map_or(1.0, JsonNumber::to_f64);
            let multiple = ((number.to_f64() / step).floor() + steps as f64) * step;
            // Twelve digits drop the noise that makes three tenths 0.30000000000000004.
            float(format!("{multiple:.11e}").parse().ok()?)
        }
    }
}

fn float(value: f64) -> Option<JsonNumber> {
    Float::new(value).ok().map(JsonNumber::from)
}
