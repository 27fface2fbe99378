//! Arrays, with and without bounds.

use std::ops::{Deref, DerefMut};

use crate::wire::slot::fill;
use crate::wire::traits::{clone_by_slot, clone_then, read_then};
use crate::wire::{Invalid, Reader, Shape, Wire, Writer};

/// `MIN` to `MAX` items.
///
/// ```
/// # use moltzap_protocol::wire::List;
/// let pair: List<bool, 1, 2> = [true, false].into(); // checked by the compiler
/// assert_eq!(pair.len(), 2);
/// assert!(List::<bool, 1, 2>::new(vec![]).is_err());
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct List<T, const MIN: usize = 0, const MAX: usize = { usize::MAX }>(Vec<T>);

impl<T, const MIN: usize, const MAX: usize> List<T, MIN, MAX> {
    /// Checks the number of `items`.
    pub fn new(items: Vec<T>) -> Result<Self, Invalid> {
        Self::check(items.len()).map(|()| Self(items))
    }

    /// Appends `item`, unless the list is full.
    pub fn try_push(&mut self, item: T) -> Result<(), Invalid> {
        Self::check(self.0.len() + 1).map(|()| self.0.push(item))
    }

    #[inline]
    fn check(count: usize) -> Result<(), Invalid> {
        if (MIN..=MAX).contains(&count) {
            Ok(())
        } else {
            Err(Invalid::of_count("item", MIN, MAX, count))
        }
    }
}

impl<T: Wire, const MIN: usize, const MAX: usize> Wire for List<T, MIN, MAX> {
    const SHAPE: &'static Shape =
        &Shape::List { item: T::SHAPE, min: MIN, max: MAX, is_unique: false };

    #[inline]
    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        let mut items = Vec::new();
        let mut count = 0;
        reader.items(|reader| {
            count += 1;
            if count > MAX {
                // Surplus items are only counted, for the error.
                return reader.skip();
            }
            if items.len() == items.capacity() {
                // Most lists have one item, and `push` would make room for four.
                let more = if items.is_empty() { 1 } else { items.len().max(3) };
                reader.spend(more.saturating_mul(size_of::<T>()))?;
                if items.is_empty() {
                    items = Vec::with_capacity(more);
                } else {
                    items.reserve_exact(more);
                }
            }
            read_then(reader, |item| items.push(item))
        })?;
        Self::check(count).map(|()| Self(items))
    }

    #[inline]
    fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
    }

    fn clone_into_slot(&self, slot: &mut Option<Self>) {
        fill(slot, Self(clone_by_slot(&self.0)));
    }
}

impl<T: Wire> Wire for Vec<T> {
    const SHAPE: &'static Shape = List::<T>::SHAPE;

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        List::<T>::read(reader).map(Vec::from)
    }

    #[inline]
    fn write(&self, writer: &mut Writer) {
        writer.array(self, T::write);
    }

    fn clone_into_slot(&self, slot: &mut Option<Self>) {
        let mut items = Self::with_capacity(self.len());
        self.iter().for_each(|item| clone_then(item, |item| items.push(item)));
        fill(slot, items);
    }
}

impl<T, const MIN: usize, const MAX: usize> TryFrom<Vec<T>> for List<T, MIN, MAX> {
    type Error = Invalid;

    fn try_from(items: Vec<T>) -> Result<Self, Invalid> {
        Self::new(items)
    }
}

/// An array of the wrong length fails the build.
impl<T, const N: usize, const MIN: usize, const MAX: usize> From<[T; N]> for List<T, MIN, MAX> {
    fn from(items: [T; N]) -> Self {
        const { assert!(MIN <= N && N <= MAX, "this array's length does not fit its `List`") };
        Self(items.into())
    }
}

impl<T, const MIN: usize, const MAX: usize> From<List<T, MIN, MAX>> for Vec<T> {
    fn from(list: List<T, MIN, MAX>) -> Self {
        list.0
    }
}

impl<T, const MAX: usize> Default for List<T, 0, MAX> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T, const MIN: usize, const MAX: usize> Deref for List<T, MIN, MAX> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T, const MIN: usize, const MAX: usize> DerefMut for List<T, MIN, MAX> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T, const MIN: usize, const MAX: usize> AsRef<[T]> for List<T, MIN, MAX> {
    fn as_ref(&self) -> &[T] {
        &self.0
    }
}

impl<T, const MIN: usize, const MAX: usize> IntoIterator for List<T, MIN, MAX> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, T, const MIN: usize, const MAX: usize> IntoIterator for &'a List<T, MIN, MAX> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<T: std::fmt::Debug, const MIN: usize, const MAX: usize> std::fmt::Debug for List<T, MIN, MAX> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
