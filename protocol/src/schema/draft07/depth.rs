//! How deep a schema's shallowest value is. A sample that follows it gets out of any recursion.

use serde_json::Value;

use super::{Case, Kind, Schemas, item, member, prefix, required, size_range};

/// The most levels that a sample may have.
pub(super) const MOST_LEVELS: usize = 64;

impl<'a> Schemas<'a> {
    /// The fewest levels of arrays and objects that a value of `case` can have.
    pub(super) fn least_depth(&self, case: &Case<'a>) -> Option<usize> {
        (0..=MOST_LEVELS).find(|levels| self.case_fits(case, *levels))
    }

    fn case_fits(&self, case: &Case<'a>, levels: usize) -> bool {
        let schema = case.site.schema;
        match (case.kind, levels.checked_sub(1)) {
            (Kind::Number | Kind::String, _) => true,
            (_, None) => false,
            (Kind::Array, Some(left)) => (0..size_range(schema, Kind::Array).0)
                .take(prefix(schema).len() + 1)
                .all(|index| self.fits(item(schema, index), left)),
            (Kind::Object, Some(left)) => {
                required(schema).into_iter().all(|name| self.fits(member(schema, name), left))
            }
        }
    }

    fn fits(&self, schema: &'a Value, levels: usize) -> bool {
        let site = self.site(schema, String::new());
        let key = (std::ptr::from_ref(site.schema), levels);
        if let Some(known) = self.fitting.borrow().get(&key) {
            return *known;
        }
        let cases = self.cases(&site);
        let fits = !cases.listed.is_empty()
            || cases.endless.iter().any(|case| self.case_fits(case, levels));
        self.fitting.borrow_mut().insert(key, fits);
        fits
    }
}
