//! `brand!`.

use moltzap_protocol_pattern::Pattern;
use proc_macro2::TokenStream;
use syn::LitStr;

use super::Head;
use crate::report::Report;
use crate::syntax::{Keys, Type, Value, json_of};

pub const BOUNDS: [&str; 5] = ["min", "max", "exclusive_min", "exclusive_max", "multiple_of"];

pub struct Brand {
    pub head: Head,
    pub base: Type,
    pub pattern: Option<LitStr>,
    /// The JSON text of each of [`BOUNDS`] that is given.
    pub bounds: [Option<String>; BOUNDS.len()],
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
        let bounds = BOUNDS.map(|name| bound(&mut keys, name, report));
        let [min, max, above, below, step] = &bounds;
        for (low, high) in [min, above]
            .into_iter()
            .flatten()
            .flat_map(|low| [max, below].into_iter().flatten().map(move |high| (low, high)))
        {
            let is_exclusive = low.written.key != "min" || high.written.key != "max";
            if low.value > high.value || is_exclusive && low.json == high.json {
                let (key, other) = (&high.written.key, &low.written.key);
                let relation = if is_exclusive { "above" } else { "at least" };
                report.error(
                    &high.written,
                    format!(
                        "no value fits the bounds {} to {}; `{key}` must be {relation} `{other}`",
                        low.json, high.json
                    ),
                );
                break;
            }
        }
        if let Some(step) = step.as_ref().filter(|step| step.value <= 0.0) {
            step.written.refuse("a number above 0", report);
        }
        let secret = keys.flag("secret", report);
        Some(Self { head, base, pattern, bounds: bounds.map(|it| Some(it?.json)), secret })
    }

    pub fn has_bounds(&self) -> bool {
        self.bounds.iter().any(Option::is_some)
    }

    /// Whether some values of the base are not values of the brand.
    pub fn is_refined(&self) -> bool {
        self.pattern.is_some() || self.has_bounds()
    }
}

struct Bound {
    written: Value,
    json: String,
    value: f64,
}

fn bound(keys: &mut Keys, name: &str, report: &mut Report) -> Option<Bound> {
    let written = keys.take(name)?;
    let Some((value, json)) =
        json_of(&written.tokens).and_then(|json| Some((json.parse().ok()?, json)))
    else {
        written.refuse("a finite number literal, such as `0.5`", report);
        return None;
    };
    Some(Bound { written, json, value })
}
