//! `()` is `null`, and a tuple is an array of exactly its items.

use crate::wire::slot::{fill, lend, moving, take};
use crate::wire::traits::read_by_slot;
use crate::wire::{Invalid, Reader, Shape, Wire, Writer};

impl Wire for () {
    const SHAPE: &'static Shape = &Shape::Null;

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        if reader.null() { Ok(()) } else { Err(reader.mismatch("null")) }
    }

    fn write(&self, writer: &mut Writer) {
        writer.push("null");
    }
}

macro_rules! tuples {
    ($($length:literal: ($($Item:ident $at:tt)*))*) => {$(
        impl<$($Item: Wire),*> Wire for ($($Item,)*) {
            const SHAPE: &'static Shape = &Shape::Tuple(&[$($Item::SHAPE),*]);

            fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
                read_by_slot(reader)
            }

            fn read_into(reader: &mut Reader<'_>, slot: &mut Option<Self>) -> Result<(), Invalid> {
                lend(|| ($(None::<$Item>,)*), |slots| {
                    let mut count = 0;
                    reader.items(|reader| {
                        count += 1;
                        match count - 1 {
                            $($at => $Item::read_into(reader, &mut slots.$at),)*
                            _ => reader.skip(),
                        }
                    })?;
                    if count != $length {
                        return Err(Invalid::of_count("item", $length, $length, count));
                    }
                    moving::<Self, _>(|| fill(slot, ($(take(&mut slots.$at),)*)));
                    Ok(())
                })
            }

            fn write(&self, writer: &mut Writer) {
                writer.array(0..$length, |index, writer| match index {
                    $($at => self.$at.write(writer),)*
                    _ => {}
                });
            }
        }
    )*};
}

tuples! {
    1: (A 0)
    2: (A 0 B 1)
    3: (A 0 B 1 C 2)
    4: (A 0 B 1 C 2 D 3)
    5: (A 0 B 1 C 2 D 3 E 4)
    6: (A 0 B 1 C 2 D 3 E 4 F 5)
    7: (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    8: (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
    9: (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8)
    10: (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9)
    11: (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10)
    12: (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11)
}
