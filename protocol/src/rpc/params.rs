//! Params that are left out, and methods that have none.

use std::any::TypeId;

use crate::wire::{Invalid, Reader, Wire};

/// Whether these are the params of `params = ()`, which are not written.
#[inline(always)]
pub(crate) fn are_none<T: 'static>() -> bool {
    TypeId::of::<T>() == TypeId::of::<()>()
}

/// Reads params that are there. For a method with none they can only be `[]` or `{}`.
#[inline(always)]
pub(crate) fn read<T: Wire>(reader: &mut Reader<'_>) -> Result<T, Invalid> {
    if are_none::<T>() {
        read_empty(reader)?;
        return T::read(&mut Reader::new("null", 0));
    }
    T::read(reader)
}

fn read_empty(reader: &mut Reader<'_>) -> Result<(), Invalid> {
    match reader.peek() {
        Some(b'[') if reader.open_array()? => Err(Invalid::new("no params", "an item")),
        Some(b'{') if reader.open_object()? => Err(Invalid::unknown_key(&reader.key()?, &[])),
        Some(b'[' | b'{') => Ok(()),
        _ => Err(reader.mismatch("no params")),
    }
}

/// Gives `read` the params at `reader`. Those that are `null` count as left out.
pub(crate) fn given_or_absent<T>(
    reader: &mut Reader<'_>,
    mut read: impl FnMut(&mut Reader<'_>) -> Option<Result<T, Invalid>>,
) -> Option<Result<T, Invalid>> {
    if reader.null() { absent(read) } else { read(reader) }
}

/// Params that are left out are `{}` for a method that takes an object, and otherwise `[]`.
pub(crate) fn absent<T>(
    mut read: impl FnMut(&mut Reader<'_>) -> Option<Result<T, Invalid>>,
) -> Option<Result<T, Invalid>> {
    let as_object = match read(&mut Reader::new("{}", 1))? {
        Ok(params) => return Some(Ok(params)),
        Err(fault) => fault,
    };
    let takes_no_object = as_object.path().is_empty() && as_object.found() == "an object";
    let as_array = read(&mut Reader::new("[]", 1))?;
    Some(as_array.map_err(|fault| if takes_no_object { fault } else { as_object }))
}
