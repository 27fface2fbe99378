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
        Self::distinct(List::new(items)?)
    }

    fn distinct(items: List<T, MIN, MAX>) -> Result<Self, Invalid> {
        let mut seen = HashSet::new();
        // A list of one has nothing to compare, which spares nested lists being written once a level.
        for (index, item) in items.iter().enumerate().filter(|_| items.len() > 1) {
            if !seen.insert(RawJson::of(item).parse::<JsonValue>()?) {
                return Err(Invalid::repeated_item(index));
            }
        }
        Ok(Self(items))
    }
}

impl<T: Wire, const MIN: usize, const MAX: usize> Wire for UniqueList<T, MIN, MAX> {
    const SHAPE: &'static Shape =
        &Shape::List { item: T::SHAPE, min: MIN, max: MAX, is_unique: true };

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        Self::distinct(List::read(reader)?)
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
