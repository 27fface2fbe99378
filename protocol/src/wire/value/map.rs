//! Objects with free keys. They are written in key order, so that output never varies.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use crate::wire::{Invalid, Reader, Shape, Wire, Writer};

/// A wire type that is always a JSON string, and so can be the key of a map.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a map, because JSON's keys are strings",
    note = "use `String`, `Text`, `Uuid`, a string enum or a brand of a string"
)]
pub trait MapKey: Wire + Ord + Hash {}

impl<K: MapKey, V: Wire> Wire for BTreeMap<K, V> {
    const SHAPE: &'static Shape = &Shape::Map { key: K::SHAPE, value: V::SHAPE };

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        let mut map = Self::new();
        let mut more = reader.open_object()?;
        while more {
            reader.expect_key()?;
            let start = reader.mark();
            let entry = K::read(reader).and_then(|key| {
                reader.colon()?;
                Ok(map.insert(key, V::read(reader)?).is_none())
            });
            if !matches!(entry, Ok(true)) {
                reader.rewind(start);
                let spelt = reader.string()?;
                let key = if K::SHAPE.is_secret() { "<redacted>" } else { &spelt };
                return Err(
                    entry.map_or_else(|fault| fault.under(key), |_| Invalid::duplicate(key))
                );
            }
            more = reader.more_members()?;
        }
        Ok(map)
    }

    fn write(&self, writer: &mut Writer) {
        writer.map(self, write_entry);
    }
}

impl<K, V, S> Wire for HashMap<K, V, S>
where
    K: MapKey,
    V: Wire,
    S: BuildHasher + Default + Clone + Send + Sync + 'static,
{
    const SHAPE: &'static Shape = BTreeMap::<K, V>::SHAPE;

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        BTreeMap::read(reader).map(Self::from_iter)
    }

    fn write(&self, writer: &mut Writer) {
        writer.map(BTreeMap::from_iter(self), write_entry);
    }
}

fn write_entry<K: Wire, V: Wire>((key, value): (&K, &V), writer: &mut Writer) {
    key.write(writer);
    writer.push(":");
    value.write(writer);
}
