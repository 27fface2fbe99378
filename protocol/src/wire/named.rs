//! The shapes of declared and hand-written types.

use std::any::TypeId;

use super::check;
use super::json_schema::interop::subschema;
use super::kinds::Kinds;
use super::layer::{Layer, LayerInfo};
use super::shape::{Named, Notes, Shape};
use super::traits::Wire;

/// What every declaration says of itself.
#[derive(Debug, Clone, Copy)]
pub struct About {
    pub name: &'static str,
    pub layer: &'static LayerInfo,
    pub notes: Notes,
}

impl Named {
    pub(super) const fn new<T: Wire>(
        about: About,
        kinds: Kinds,
        body: fn() -> &'static Shape,
    ) -> Self {
        Self {
            name: about.name,
            layer: about.layer,
            notes: about.notes,
            secret: false,
            kinds,
            arguments: &[],
            body,
            declaration: TypeId::of::<T>,
            type_id: TypeId::of::<T>,
            rust_name: std::any::type_name::<T>,
            subschema: subschema::<T>,
        }
    }
}

impl Shape {
    /// The shape of the hand-written type `T` of layer `L`, which travels as `Repr`.
    ///
    /// `T` is then checked like a declared type wherever it is used, and `Repr` is checked against
    /// `L` here. See [`Wire`] for an example.
    #[track_caller]
    pub const fn named<T: Wire, L: Layer, Repr: Wire>(
        name: &'static str,
        description: &'static str,
    ) -> Self {
        check::used_type(L::INFO, Repr::SHAPE);
        let about =
            About { name, layer: L::INFO, notes: Notes { docs: description, deprecation: None } };
        Self::Named(Named::new::<T>(about, Repr::SHAPE.kinds(), || Repr::SHAPE))
    }
}
