//! Objects with free keys. They are written in key order, so that output never varies.

use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;

use super::raw::RawJson;
use crate::wire::slot::{fill, moving};
use crate::wire::traits::{clone_then, read_then};
use crate::wire::{Invalid, MapKey, Reader, Shape, Wire, Writer};

/// A `BTreeMap` allocates room for so many entries at a time, and uses at least half of it.
const ENTRIES_PER_NODE: usize = 11;

impl<K: MapKey, V: Wire> Wire for BTreeMap<K, V> {
    const SHAPE: &'static Shape =
        &Shape::Map { key: K::SHAPE, value: V::SHAPE, min: 0, max: usize::MAX };

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        let mut map = Self::new();
        let depth = reader.mark().depth;
        let is_flattened = reader.sharing.at(depth).is_some();
        let mut more = reader.open_object()?;
        while more {
            if is_flattened && pass_over_anothers(reader, depth)? {
                more = reader.more_members()?;
                continue;
            }
            reader.expect_key()?;
            let start = reader.mark();
            if map.len() % (ENTRIES_PER_NODE / 2) == 0 {
                reader.spend(ENTRIES_PER_NODE * size_of::<(K, V)>())?;
            }
            let entry = K::read(reader).and_then(|key| {
                reader.colon()?;
                let count = map.len();
                read_then(reader, |value| drop(map.insert(key, value)))?;
                Ok(map.len() > count)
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
        reader.sharing.at(depth).into_iter().for_each(|object| object.has_kept_others = true);
        Ok(map)
    }

    fn write(&self, writer: &mut Writer) {
        write_entries(self, writer);
    }

    fn clone_into_slot(&self, slot: &mut Option<Self>) {
        let mut map = Self::new();
        for (key, value) in self {
            clone_then(value, |value| drop(map.insert(key.clone(), value)));
        }
        fill(slot, map);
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
        let sorted = BTreeMap::<K, V>::read(reader)?;
        Ok(moving::<V, _>(|| Self::from_iter(sorted)))
    }

    fn clone_into_slot(&self, slot: &mut Option<Self>) {
        let mut map = Self::with_capacity_and_hasher(self.len(), self.hasher().clone());
        for (key, value) in self {
            clone_then(value, |value| drop(map.insert(key.clone(), value)));
        }
        fill(slot, map);
    }

    fn write(&self, writer: &mut Writer) {
        write_entries(BTreeMap::from_iter(self), writer);
    }
}

/// For a map that is flattened: passes over the next member unless it is one to keep, and says so.
fn pass_over_anothers(reader: &mut Reader<'_>, depth: usize) -> Result<bool, Invalid> {
    let start = reader.mark();
    let key = reader.key()?;
    let is_anothers =
        reader.sharing.at(depth).is_some_and(|it| it.has_kept_others || it.is_anothers(&key));
    if is_anothers {
        reader.skip()?;
    } else {
        reader.rewind(start);
    }
    Ok(is_anothers)
}

/// A map that is flattened leaves out each key that the object declares or already has.
fn write_entries<'a, K: Wire, V: Wire>(
    entries: impl IntoIterator<Item = (&'a K, &'a V)>,
    writer: &mut Writer,
) {
    let depth = writer.depth();
    let Some(object) = writer.sharing.at(depth) else { return writer.map(entries, write_entry) };
    let is_free = |(key, _): &(&K, &V)| {
        RawJson::of(*key)
            .parse::<String>()
            .is_ok_and(|key| !object.is_anothers(&key) && object.written_keys.insert(key))
    };
    let free = Vec::from_iter(entries.into_iter().filter(is_free));
    writer.map(free, write_entry);
}

fn write_entry<K: Wire, V: Wire>((key, value): (&K, &V), writer: &mut Writer) {
    key.write(writer);
    writer.push(":");
    value.write(writer);
}
