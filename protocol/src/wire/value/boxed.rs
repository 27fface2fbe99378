//! A `Box` travels as what it holds. It is how a type holds itself.

use crate::wire::shape::Form;
use crate::wire::slot::fill;
use crate::wire::traits::{clone_then, read_by_slot, read_then};
use crate::wire::{Invalid, Reader, Shape, Wire, Writer};

impl<T: Wire> Wire for Box<T> {
    const SHAPE: &'static Shape = T::SHAPE;
    const FORM: &'static Form = T::FORM;

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        read_by_slot(reader)
    }

    fn read_into(reader: &mut Reader<'_>, slot: &mut Option<Self>) -> Result<(), Invalid> {
        reader.spend(size_of::<T>())?;
        read_then(reader, |value| fill(slot, Box::new(value)))
    }

    fn clone_into_slot(&self, slot: &mut Option<Self>) {
        clone_then::<T>(self, |value| fill(slot, Box::new(value)));
    }

    fn write(&self, writer: &mut Writer) {
        T::write(self, writer);
    }
}
