//! A map with bounds on its size.

use std::collections::BTreeMap;
use std::ops::Deref;

use crate::wire::{Invalid, MapKey, Reader, Shape, Wire, Writer};

/// An object with `MIN` to `MAX` free keys.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BoundedMap<K, V, const MIN: usize = 0, const MAX: usize = { usize::MAX }>(
    BTreeMap<K, V>,
);

impl<K, V, const MIN: usize, const MAX: usize> BoundedMap<K, V, MIN, MAX> {
    /// Checks the size of `map`.
    pub fn new(map: BTreeMap<K, V>) -> Result<Self, Invalid> {
        match map.len() {
            size if (MIN..=MAX).contains(&size) => Ok(Self(map)),
            size => Err(Invalid::of_count("member", MIN, MAX, size)),
        }
    }
}

impl<K: MapKey, V: Wire, const MIN: usize, const MAX: usize> Wire for BoundedMap<K, V, MIN, MAX> {
    const SHAPE: &'static Shape =
        &Shape::Map { key: K::SHAPE, value: V::SHAPE, min: MIN, max: MAX };

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        Self::new(BTreeMap::read(reader)?)
    }

    fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
    }
}

impl<K, V, const MIN: usize, const MAX: usize> TryFrom<BTreeMap<K, V>>
    for BoundedMap<K, V, MIN, MAX>
{
    type Error = Invalid;

    fn try_from(map: BTreeMap<K, V>) -> Result<Self, Invalid> {
        Self::new(map)
    }
}

impl<K, V, const MIN: usize, const MAX: usize> From<BoundedMap<K, V, MIN, MAX>> for BTreeMap<K, V> {
    fn from(map: BoundedMap<K, V, MIN, MAX>) -> Self {
        map.0
    }
}

impl<K, V, const MIN: usize, const MAX: usize> Deref for BoundedMap<K, V, MIN, MAX> {
    type Target = BTreeMap<K, V>;

    fn deref(&self) -> &BTreeMap<K, V> {
        &self.0
    }
}
