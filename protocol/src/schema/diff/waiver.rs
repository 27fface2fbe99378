//! Breaks that are meant.

use crate::schema::{BundleError, file};

/// Accepts the findings with one rule and one place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Waiver {
    pub(super) rule: String,
    pub(super) place: String,
}

pub(super) mod stored {
    use crate::dsl::*;
    use crate::wire::layer::Primitive;

    entity! { layer = Primitive, name = WaiverList, fields = { format: Int<1, 1>, waivers: Vec<Entry> } }
    entity! { layer = Primitive, name = Entry, fields = { rule: String, place: String, reason: Option<String>, spent: Option<bool> } }
}

impl Waiver {
    /// A waiver of the findings whose `rule` and `place` are exactly these.
    pub fn new(rule: impl Into<String>, place: impl Into<String>) -> Self {
        Self { rule: rule.into(), place: place.into() }
    }

    /// Reads a waiver list: `{"format": 1, "waivers": [{"rule": .., "place": .., "reason"?: ..}]}`.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, BundleError> {
        let list: stored::WaiverList = file::parse(text)?;
        Ok(list.waivers.into_iter().map(|entry| Self::new(entry.rule, entry.place)).collect())
    }
}
