//! Constructors of shapes, for declarations.

use std::any::TypeId;

use crate::wire::shape::{Outline, Validator};
use crate::wire::{Arm, Choice, LayerInfo, Member, Named, Notes, Shape, Wire};

/// What every declaration says of itself.
#[derive(Debug)]
pub struct About {
    pub name: &'static str,
    pub layer: &'static LayerInfo,
    pub notes: Notes,
}

type Body = fn() -> &'static Shape;

const fn named<T: Wire>(about: &About, outline: Outline, body: Body) -> Named {
    Named::new::<T>(about.name, about.layer, about.notes, outline, body)
}

/// An entity or a union. `Declaration` is the same type for all uses of a generic one.
pub const fn object<T: Wire, Declaration: 'static>(
    about: &About,
    arguments: &'static [&'static Shape],
    body: Body,
) -> Shape {
    let named = named::<T>(about, Outline::Object, body);
    Shape::Named(Named { arguments, declaration: TypeId::of::<Declaration>, ..named })
}

/// A brand or a string enum.
pub const fn scalar<T: Wire>(about: &About, secret: bool, body: Body) -> Shape {
    Shape::Named(Named { secret, ..named::<T>(about, Outline::Other, body) })
}

/// A brand's base, with the brand's own constraints.
pub const fn refined(
    base: &Shape,
    pattern: Option<&'static str>,
    least: Option<f64>,
    most: Option<f64>,
) -> Shape {
    match *base {
        Shape::Text { min, max, format, .. } => Shape::Text { min, max, format, pattern },
        Shape::Float { .. } => Shape::Float { min: least, max: most },
        other => other,
    }
}

pub const fn member(
    name: &'static str,
    shape: &'static Shape,
    required: bool,
    notes: Notes,
) -> Member {
    Member { name, shape, required, notes, default: None }
}

pub const fn annotated(member: Member, default: Option<(&'static str, Validator)>) -> Member {
    Member { default, ..member }
}

pub const fn choice(value: &'static str, notes: Notes) -> Choice {
    Choice { value, notes }
}

pub const fn arm(members: &'static [Member], notes: Notes) -> Arm {
    Arm { members, notes }
}
