//! `brand!`.

use moltzap_protocol_pattern::Pattern;
use proc_macro2::TokenStream;
use syn::{Lit, LitStr};

use super::Head;
use crate::report::Report;
use crate::syntax::{Keys, Type, Value};

pub struct Brand {
    pub head: Head,
    pub base: Type,
    pub pattern: Option<LitStr>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub secret: bool,
}

impl Brand {
    pub fn parse(input: TokenStream, report: &mut Report) -> Option<Self> {
        let mut keys = super::head::keys("brand", input, report)?;
        let mut head = Head::named(&mut keys, report)?;
        head.attributes =
            head.attributes.without_derives(&["Copy", "Eq", "PartialOrd", "Ord", "Hash"]);
        if let Some((_, path)) = std::mem::take(&mut head.attributes.derives).first() {
            report.error(
                path,
                "a derive could build a brand without its check; write this impl by hand",
            );
        }
        let base = keys.require_type("base = Uuid");
        let pattern = keys.take("pattern").and_then(|value| value.string(report));
        if let Some(literal) = &pattern
            && let Err(fault) = Pattern::new(&literal.value())
        {
            report.error(literal, fault);
        }
        let (min, max) = (bound(&mut keys, "min", report), bound(&mut keys, "max", report));
        if let (Some((min, _)), Some((max, written))) = (&min, &max)
            && min > max
        {
            report.error(
                written,
                format!("no value fits the bounds {min} to {max}; `max` must be at least `min`"),
            );
        }
        let secret = keys.flag("secret", report);
        Some(Self { head, base, pattern, min: min.map(|it| it.0), max: max.map(|it| it.0), secret })
    }

    /// Whether some values of the base are not values of the brand.
    pub fn is_refined(&self) -> bool {
        self.pattern.is_some() || self.min.is_some() || self.max.is_some()
    }
}

fn bound(keys: &mut Keys, name: &str, report: &mut Report) -> Option<(f64, Value)> {
    let value = keys.take(name)?;
    let number = match value.literal() {
        Some(Lit::Int(number)) => number.base10_parse::<f64>().ok(),
        Some(Lit::Float(number)) => number.base10_parse().ok(),
        _ => None,
    };
    let Some(finite) = number.filter(|number| number.is_finite()) else {
        value.refuse("a finite number literal, such as `0.5`", report);
        return None;
    };
    Some((finite, value))
}
