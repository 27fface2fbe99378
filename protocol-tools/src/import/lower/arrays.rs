//! Lists and tuples.

use moltzap_protocol::schema::graph::{ArrayRules, Count};

use super::lowering::Lowering;
use super::scalars::bounds;
use crate::import::model::{Body, Type, Variant};
use crate::import::names::pascal_case;

/// What to call each item of the longest tuple that the DSL has.
const ORDINALS: [&str; 12] = [
    "First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth", "Tenth",
    "Eleventh", "Twelfth",
];

impl Lowering<'_> {
    pub fn array(&mut self, rules: &ArrayRules, name: &str) -> Body {
        let item = if rules.count.max == 0 {
            Type::any()
        } else if rules.prefix.is_empty() {
            self.ty(rules.rest, &format!("{name}Item"))
        } else if rules.count.max <= ORDINALS.len() {
            return self.tuples(rules, name);
        } else {
            self.loosened(name, "the items of a tuple that can have over 12 are not checked")
        };
        let list = match (rules.is_unique, rules.count) {
            (true, _) => "UniqueList",
            (false, Count::ANY) => "Vec",
            (false, _) => "List",
        };
        Body::Alias(Type::generic(list, [item].into_iter().chain(bounds(rules.count))))
    }

    /// A tuple, or if its last items may be left off, a union with one for each length.
    fn tuples(&mut self, rules: &ArrayRules, name: &str) -> Body {
        if rules.is_unique {
            self.takes_more(name, "`uniqueItems` is not checked in a tuple");
        }
        let item = |(index, ordinal): (usize, &&str)| {
            let title = self.graph.node(rules.item(index)).about().title.as_deref();
            self.ty(rules.item(index), &format!("{name}{}", pascal_case(title.unwrap_or(ordinal))))
        };
        let items = Vec::from_iter(ORDINALS.iter().enumerate().take(rules.count.max).map(item));
        if rules.count.min == items.len() {
            return Body::Alias(Type::Tuple(items));
        }
        let variant = |length: usize| match length.checked_sub(1) {
            Some(last) => Variant::wrapping(
                &format!("UpTo{}", ORDINALS[last]),
                Type::Tuple(items[..length].to_vec()),
            ),
            None => Variant::wrapping(
                "Empty",
                Type::generic("List", [Type::any(), Type::plain(0), Type::plain(0)]),
            ),
        };
        Body::Union { tag: None, variants: (rules.count.min..=items.len()).map(variant).collect() }
    }
}
