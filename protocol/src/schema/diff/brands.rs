//! Changes that keep a value's form and still matter: another brand, or a secret that is one no more.
//!
//! A **brand** is a definition that takes only strings or numbers, and is no list of values. Bundles
//! have no mark for that, so those of any release can be compared.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::versions::{Version, Versions};
use super::walk::{Change, Location, Loss, PairId, Walk};
use crate::schema::graph::{Graph, NodeId, Rules};

pub(super) const BRAND_CHANGED: &str = "brand-changed";

/// The brands that the values at one place can have, by name.
type Brands<'a> = BTreeMap<&'a str, NodeId>;

impl<'a> Walk<'a> {
    /// Notes the changes at each of [`Self::places`].
    pub(super) fn compare_brands(&mut self) {
        let places = std::mem::take(&mut self.places).into_iter().map(|(pair, nodes)| {
            (
                pair,
                nodes,
                Versions::from_fn(|version| brands_at(self.graphs[version], nodes[version])),
            )
        });
        let places = Vec::from_iter(places.filter(|(_, _, brands)| !brands.old.is_empty()));
        let renames = self.renames(places.iter().map(|(_, _, brands)| brands));
        for (pair, nodes, brands) in &places {
            self.compare_secrecy(*pair, *nodes, brands);
            let stands_for = |old: (&str, NodeId), new: (&str, NodeId)| {
                renames.get(old.0) == Some(&new.0)
                    || is_based_on(self.graphs.old, old.1, new.0)
                    || is_based_on(self.graphs.new, new.1, old.0)
            };
            let each = |version: Version| brands[version].iter().map(|(name, id)| (*name, *id));
            let gone =
                each(Version::Old).find(|old| !each(Version::New).any(|new| stands_for(*old, new)));
            let come =
                each(Version::New).find(|new| !each(Version::Old).any(|old| stands_for(old, *new)));
            if let (Some((old, _)), Some((new, _))) = (gone, come) {
                let summary = format!("had the brand {old} and has the brand {new}");
                let change =
                    Change::new(BRAND_CHANGED, summary, Versions::from_fn(|_| Loss::Identity));
                self.note_at(*pair, nodes.new, change);
            }
        }
    }

    /// A brand that is gone has been renamed to the new one that stands in most of its places.
    fn renames<'b>(
        &self,
        places: impl Iterator<Item = &'b Versions<Brands<'a>>>,
    ) -> BTreeMap<&'a str, &'a str>
    where
        'a: 'b,
    {
        let mut votes: BTreeMap<(&str, &str), usize> = BTreeMap::new();
        for brands in places {
            let only_in = |version: Version| {
                brands[version]
                    .keys()
                    .filter(move |name| self.graphs[version.other()].definition(name).is_none())
            };
            only_in(Version::Old)
                .zip(only_in(Version::New))
                .for_each(|(old, new)| *votes.entry((old, new)).or_default() += 1);
        }
        let mut votes = Vec::from_iter(votes);
        votes.sort_by_key(|(_, count)| Reverse(*count));
        let (mut renames, mut taken) = (BTreeMap::new(), BTreeSet::new());
        for ((old, new), _) in votes {
            if !renames.contains_key(old) && taken.insert(new) {
                renames.insert(old, new);
            }
        }
        renames
    }

    fn compare_secrecy(
        &mut self,
        pair: PairId,
        nodes: Versions<NodeId>,
        brands: &Versions<Brands<'a>>,
    ) {
        let secret = |version: Version| {
            brands[version].iter().find(|(_, id)| self.graphs[version].is_secret(**id))
        };
        if let (Some((name, _)), None) = (secret(Version::Old), secret(Version::New)) {
            let summary = "is no longer a secret, so logs and errors may show it";
            let change =
                Change::new("secret-removed", summary, Versions::from_fn(|_| Loss::Meaning));
            self.note_at(pair, brands.new.get(name).copied().unwrap_or(nodes.new), change);
        }
    }

    fn note_at(&mut self, pair: PairId, new: NodeId, change: Change<'a>) {
        let location =
            self.graphs.new.place_of(new).map_or(Location::Suffix(String::new()), Location::Place);
        self.changes.push((pair, change.at(location)));
    }
}

/// A union that has a name is a place of its own, and is looked into only there.
fn brands_at(graph: &Graph, place: NodeId) -> Brands<'_> {
    let is_scalar =
        |id| graph.cases(id).all(|case| matches!(case.rules, Rules::Text(_) | Rules::Number(_)));
    let (mut brands, mut open) = (Brands::new(), vec![place]);
    while let Some(id) = open.pop() {
        let named = graph.chain(id).find_map(|id| Some((graph.node(id).name()?, id)));
        match (named, graph.node(graph.resolve(id)).arms()) {
            (Some((name, named)), None) if is_scalar(id) => _ = brands.insert(name, named),
            (named, Some(arms)) if named.is_none_or(|(_, named)| named == place) => {
                open.extend(arms);
            }
            _ => {}
        }
    }
    brands
}

/// Whether `brand` has that name, or stands for the definition that has.
fn is_based_on(graph: &Graph, brand: NodeId, name: &str) -> bool {
    graph.chain(brand).any(|id| graph.node(id).name() == Some(name))
}
