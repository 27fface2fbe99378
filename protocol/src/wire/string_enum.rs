//! Enums whose values are strings.

use super::invalid::{Invalid, one_of};
use super::json::{Reader, Writer};
use super::named::About;
use super::shape::{Choice, Named, Notes, Outline, Shape};
use super::traits::Wire;

/// The type of a `string_enum!`. Its constants list the values in the order of the declaration.
pub trait StringEnum: Wire + Copy {
    const VARIANTS: &'static [Self];
    const CHOICES: &'static [Choice];
    /// For a long enum, the indices of its values in their order as text.
    const SORTED: &'static [u32] = &[];
}

pub const fn variants<T: StringEnum>() -> &'static [T] {
    T::VARIANTS
}

pub const fn choice(value: &'static str, variant: &'static str, notes: Notes) -> Choice {
    Choice { value, variant, notes }
}

pub const fn string_enum_shape<T: StringEnum>(about: About) -> Shape {
    Shape::Named(Named::new::<T>(about, Outline::Other, || const { &Shape::Enum(T::CHOICES) }))
}

#[inline]
pub fn read_choice<T: StringEnum>(reader: &mut Reader<'_>) -> Result<T, Invalid> {
    if reader.peek() != Some(b'"') {
        return Err(reader.mismatch(expected(T::CHOICES)));
    }
    parse_choice(&reader.string()?)
}

#[inline]
pub fn parse_choice<T: StringEnum>(text: &str) -> Result<T, Invalid> {
    let found = if T::SORTED.is_empty() {
        T::CHOICES.iter().position(|choice| choice.value == text)
    } else {
        let place =
            T::SORTED.binary_search_by_key(&text, |index| T::CHOICES[*index as usize].value);
        place.ok().map(|place| T::SORTED[place] as usize)
    };
    found
        .map(|index| T::VARIANTS[index])
        .ok_or_else(|| Invalid::of_string(expected(T::CHOICES), text))
}

#[inline]
pub fn write_choice(value: &str, writer: &mut Writer) {
    writer.string(value);
}

#[cold]
fn expected(choices: &[Choice]) -> String {
    one_of(&Vec::from_iter(choices.iter().map(|choice| choice.value)))
}
