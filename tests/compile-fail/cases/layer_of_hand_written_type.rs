use moltzap_protocol::prelude::*;
use moltzap_protocol::wire::{Invalid, Reader, Shape, Writer};

#[derive(Debug, Clone, PartialEq)]
pub struct Flag(bool);

impl Wire for Flag {
    const SHAPE: &'static Shape = &Shape::named::<Self, app, bool>("Flag", "");
    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> { bool::read(reader).map(Self) }
    fn write(&self, writer: &mut Writer) { self.0.write(writer) }
}

entity! { layer = task, name = Thing, fields = { flag: Flag } }

fn main() {}
