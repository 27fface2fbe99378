//! Constructors of shapes, for declarations.

use std::any::TypeId;

use crate::wire::shape::{Outline, Validator};
use crate::wire::{Arm, Choice, LayerInfo, Member, Named, Shape, Wire};

/// What every declaration says of itself.
#[derive(Debug)]
pub struct About {
    pub name: &'static str,
    pub layer: &'static LayerInfo,
    pub docs: &'static str,
    pub deprecated: bool,
}

type Body = fn() -> &'static Shape;

const fn named<T: Wire>(about: &About, outline: Outline, body: Body) -> Named {
    let named = Named::new::<T>(about.name, about.layer, about.docs, outline, body);
    Named { deprecated: about.deprecated, ..named }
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
    docs: &'static str,
) -> Member {
    Member { name, shape, required, docs, deprecated: false, default: None }
}

pub const fn annotated(
    member: Member,
    deprecated: bool,
    default: Option<(&'static str, Validator)>,
) -> Member {
    Member { deprecated, default, ..member }
}

pub const fn choice(value: &'static str, docs: &'static str) -> Choice {
    Choice { value, docs }
}

pub const fn arm(members: &'static [Member], docs: &'static str) -> Arm {
    Arm { members, docs }
}
