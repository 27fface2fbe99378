//! An array in which no item stands twice.

use std::collections::HashSet;
use std::ops::Deref;

use super::any::JsonValue;
use super::list::List;
use super::raw::RawJson;
use crate::wire::{Invalid, Reader, Shape, Wire, Writer};

/// `MIN` to `MAX` items, in their order, of which no two are written as equal JSON.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UniqueList<T, const MIN: usize = 0, const MAX: usize = { usize::MAX }>(
    List<T, MIN, MAX>,
);

impl<T: Wire, const MIN: usize, const MAX: usize> UniqueList<T, MIN, MAX> {
    /// Checks the number of `items`, and that they differ.
    pub fn new(items: Vec<T>) -> Result<Self, Invalid> {
        match repeats(&items)?.iter().position(|is_repeat| *is_repeat) {
            Some(index) => Err(Invalid::repeated_item(index)),
            None => List::new(items).map(Self),
        }
    }
}

/// For each item, whether an earlier one is written as equal JSON.
fn repeats(items: &[impl Wire]) -> Result<Vec<bool>, Invalid> {
    // A list of one has nothing to compare, which spares nested lists being written once a level.
    if let [_] = items {
        return Ok(vec![false]);
    }
    let mut seen = HashSet::new();
    items.iter().map(|item| Ok(!seen.insert(RawJson::of(item).parse::<JsonValue>()?))).collect()
}

impl<T: Wire, const MIN: usize, const MAX: usize> Wire for UniqueList<T, MIN, MAX> {
    const SHAPE: &'static Shape =
        &Shape::List { item: T::SHAPE, min: MIN, max: MAX, is_unique: true };

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        let start = reader.mark();
        let items = List::<T, MIN, MAX>::read(reader)?;
        let repeats = repeats(&items)?;
        if !repeats.contains(&true) {
            return Ok(Self(items));
        }
        // Items that differ only in what `T` ignores are valid, and are one item to us.
        reader.rewind(start);
        UniqueList::<JsonValue>::new(Vec::read(reader)?)?;
        let firsts = Vec::from(items).into_iter().zip(repeats).filter(|(_, is_repeat)| !is_repeat);
        List::new(firsts.map(|(item, _)| item).collect()).map(Self)
    }

    fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
    }
}

impl<T: Wire, const MIN: usize, const MAX: usize> TryFrom<Vec<T>> for UniqueList<T, MIN, MAX> {
    type Error = Invalid;

    fn try_from(items: Vec<T>) -> Result<Self, Invalid> {
        Self::new(items)
    }
}

impl<T, const MIN: usize, const MAX: usize> From<UniqueList<T, MIN, MAX>> for Vec<T> {
    fn from(list: UniqueList<T, MIN, MAX>) -> Self {
        list.0.into()
    }
}

impl<T, const MIN: usize, const MAX: usize> Deref for UniqueList<T, MIN, MAX> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}
