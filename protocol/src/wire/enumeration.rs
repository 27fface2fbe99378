//! Enums whose values are strings or integers, and the values that an open one does not list.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::invalid::{Invalid, one_of, one_of_shown};
use super::json::{Reader, Writer};
use super::kinds::Kinds;
use super::named::About;
use super::shape::{Choice, Named, Notes, Shape};
use super::traits::{Scalar, Wire};

/// A type that gives some values a meaning: an enum, or a `tagged!` with its tags.
pub trait Listing: 'static {
    /// The values, in the order of the declaration.
    const CHOICES: &'static [Choice];
    /// For a long list, the indices of its values in their order as text.
    const SORTED: &'static [u32] = &[];
}

/// The type of a `string_enum!` or an `int_enum!`.
pub trait Enumeration: Listing + Wire {
    /// The variant of each listed value.
    const VARIANTS: &'static [Self];
    const ARE_INTEGERS: bool;
    const IS_OPEN: bool;
}

/// A value that the open enum `T` does not list, or a tag that the open union `T` does not know.
///
/// It can never be a listed one, so each value on the wire has one form in Rust.
pub struct Unlisted<T, V = String>(V, PhantomData<fn() -> T>);

impl<T: Listing, V: Scalar> Unlisted<T, V> {
    /// Checks that `T` does not list `value`.
    pub fn new(value: impl Into<V>) -> Result<Self, Invalid> {
        let value = value.into();
        match position::<T>(&value.to_string()) {
            Some(index) => Err(Invalid::new(
                "a value that has no variant of its own",
                format!("that of `{}`", T::CHOICES[index].variant),
            )),
            None => Ok(Self(value, PhantomData)),
        }
    }
}

impl<T, V> Unlisted<T, V> {
    /// The value.
    pub const fn get(&self) -> &V {
        &self.0
    }
}

impl<T: Listing, V: Scalar> Wire for Unlisted<T, V> {
    const SHAPE: &'static Shape = &Shape::Except(V::SHAPE, T::CHOICES);

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        Self::new(V::read(reader)?)
    }

    fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
    }
}

impl<T, V> std::ops::Deref for Unlisted<T, V> {
    type Target = V;

    fn deref(&self) -> &V {
        &self.0
    }
}

// Derives would ask these traits of `T` too, which holds an `Unlisted` itself.
impl<T, V: Clone> Clone for Unlisted<T, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T, V: Copy> Copy for Unlisted<T, V> {}

impl<T, V: PartialEq> PartialEq for Unlisted<T, V> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> PartialEq<str> for Unlisted<T> {
    fn eq(&self, other: &str) -> bool {
        self.0 == other
    }
}

impl<T, V: Eq> Eq for Unlisted<T, V> {}

impl<T, V: Ord> PartialOrd for Unlisted<T, V> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T, V: Ord> Ord for Unlisted<T, V> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T, V: Hash> Hash for Unlisted<T, V> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T, V: fmt::Debug> fmt::Debug for Unlisted<T, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T, V: fmt::Display> fmt::Display for Unlisted<T, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[doc(hidden)]
pub const fn variants<T: Enumeration>() -> &'static [T] {
    T::VARIANTS
}

pub const fn choice(value: &'static str, variant: &'static str, notes: Notes) -> Choice {
    Choice { value, variant, notes }
}

pub const fn enumeration_shape<T: Enumeration>(about: About) -> Shape {
    let kinds = if T::ARE_INTEGERS { Kinds::NUMBER } else { Kinds::STRING };
    let body = || {
        const { &Shape::Enum { choices: T::CHOICES, are_integers: T::ARE_INTEGERS, is_open: T::IS_OPEN } }
    };
    Shape::Named(Named::new::<T>(about, kinds, body))
}

#[inline]
fn position<T: Listing>(text: &str) -> Option<usize> {
    if T::SORTED.is_empty() {
        return T::CHOICES.iter().position(|choice| choice.value == text);
    }
    let place = T::SORTED.binary_search_by_key(&text, |index| T::CHOICES[*index as usize].value);
    place.ok().map(|place| T::SORTED[place] as usize)
}

/// Reads a value of a closed enum.
#[inline]
pub fn read_choice<T: Enumeration>(reader: &mut Reader<'_>) -> Result<T, Invalid> {
    match reader.peek().map(Kinds::starting_with) {
        Some(Kinds::STRING) if !T::ARE_INTEGERS => parse_choice(&reader.string()?),
        Some(Kinds::NUMBER) if T::ARE_INTEGERS => {
            let number = reader.number("an integer")?;
            number
                .to_i64()
                .map_or_else(|| Err(Invalid::of_number(expected::<T>(), number.0)), integer_choice)
        }
        _ => Err(reader.mismatch(expected::<T>())),
    }
}

#[inline]
pub fn parse_choice<T: Enumeration>(text: &str) -> Result<T, Invalid> {
    position::<T>(text)
        .map(|index| T::VARIANTS[index].clone())
        .ok_or_else(|| Invalid::of_string(expected::<T>(), text))
}

pub fn integer_choice<T: Enumeration>(value: i64) -> Result<T, Invalid> {
    let found = position::<T>(itoa::Buffer::new().format(value));
    found
        .map(|index| T::VARIANTS[index].clone())
        .ok_or_else(|| Invalid::of_number(expected::<T>(), value))
}

/// The variant of an open enum for `value`. `other` is the one for the unlisted values.
pub fn open_choice<T: Enumeration, V: Scalar>(value: V, other: fn(Unlisted<T, V>) -> T) -> T {
    match position::<T>(&value.to_string()) {
        Some(index) => T::VARIANTS[index].clone(),
        None => other(Unlisted(value, PhantomData)),
    }
}

#[inline]
pub fn write_choice(value: &str, writer: &mut Writer) {
    writer.string(value);
}

#[cold]
fn expected<T: Enumeration>() -> String {
    let values = T::CHOICES.iter().map(|choice| choice.value);
    if T::ARE_INTEGERS {
        one_of_shown(values.map(str::to_owned))
    } else {
        one_of(&Vec::from_iter(values))
    }
}
