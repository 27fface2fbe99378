//! `true` and `false`.

use crate::wire::traits::Scalar;
use crate::wire::{Invalid, Reader, Shape, Wire, Writer};

impl Wire for bool {
    const SHAPE: &'static Shape = &Shape::Bool;

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        reader.boolean()
    }

    fn write(&self, writer: &mut Writer) {
        writer.push(if *self { "true" } else { "false" });
    }
}

impl Scalar for bool {
    fn parse(text: &str) -> Result<Self, Invalid> {
        Self::from_json(text)
    }
}
