//! What a type must be able to do to travel.

use std::convert::Infallible;
use std::fmt::{Debug, Display};
use std::hash::Hash;

use super::invalid::Invalid;
use super::json::{Reader, Writer};
use super::limits::DEFAULT_DEPTH;
use super::shape::{Form, Shape};
use super::slot::{fill, relay, take};

/// A type with a JSON form, a schema, and a decoder that enforces that schema.
///
/// The DSL's macros implement it. A hand-written type joins the wire by travelling as another wire
/// type, and takes part in the layer check through [`Shape::named`]:
///
/// ```
/// use moltzap_protocol::{dsl::*, wire::{Invalid, Reader, Shape, Writer}};
/// use std::time::Duration;
///
/// layers! { jobs }
///
/// #[derive(Debug, Clone, PartialEq)]
/// pub struct Patience(Duration);
///
/// impl Wire for Patience {
///     const SHAPE: &'static Shape =
///         &Shape::named::<Self, layer::jobs, u32>("Patience", "A wait, in seconds.");
///
///     fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
///         u32::read(reader).map(|seconds| Self(Duration::from_secs(seconds.into())))
///     }
///
///     fn write(&self, writer: &mut Writer) {
///         u32::try_from(self.0.as_secs()).unwrap_or(u32::MAX).write(writer);
///     }
/// }
///
/// # fn main() -> Result<(), Invalid> {
/// assert_eq!(Patience::from_json("90")?, Patience(Duration::from_secs(90)));
/// # Ok(()) }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a wire type",
    label = "this has no JSON form",
    note = "use `bool`, `String`, `Text`, `Int`, `Float`, `Vec`, `List`, a map, a tuple, `Nullable`, `JsonValue` or a declared type; `Serde<T>` wraps a type of your own",
    note = "`Option` marks a field that may be absent; anywhere else write `Nullable`"
)]
pub trait Wire: Debug + Clone + PartialEq + Send + Sync + 'static {
    /// What the type looks like on the wire. Its schema and its generators come from this.
    const SHAPE: &'static Shape;

    #[doc(hidden)]
    const FORM: &'static Form = &Form::of(Self::SHAPE);

    /// Reads exactly one JSON value, and refuses what [`Self::SHAPE`] does not allow.
    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid>;

    /// Writes exactly one JSON value that [`Self::SHAPE`] allows.
    fn write(&self, writer: &mut Writer);

    /// As [`Self::read`], into a slot that is empty. Containers and declared objects read one another
    /// in this way, so that no level of a deep document holds a wide value on the stack.
    #[doc(hidden)]
    #[inline]
    fn read_into(reader: &mut Reader<'_>, slot: &mut Option<Self>) -> Result<(), Invalid> {
        Self::read(reader).map(|value| fill(slot, value))
    }

    /// As `clone`, into a slot that is empty, for the same reason.
    #[doc(hidden)]
    #[inline]
    fn clone_into_slot(&self, slot: &mut Option<Self>) {
        fill(slot, self.clone());
    }

    /// Decodes a whole JSON document of at most [`DEFAULT_DEPTH`] levels.
    fn from_json(text: &str) -> Result<Self, Invalid> {
        Reader::new(text, DEFAULT_DEPTH).document(Self::read)
    }

    /// Encodes the value. This fails only if it has more than [`DEFAULT_DEPTH`] levels.
    fn to_json(&self) -> Result<String, Invalid> {
        let mut writer = Writer::new(DEFAULT_DEPTH, 256);
        self.write(&mut writer);
        writer.finish()
    }
}

/// A string, number or boolean, which is what a brand can wrap.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the base of a brand",
    note = "write `Uuid`, `String`, `Text`, `Uri`, `DateTime`, `Int`, `Float` or another brand; for an object use `entity!`"
)]
pub trait Scalar: Wire + Ord + Hash + Display {
    /// Reads what `Display` writes, by the rules of the wire.
    fn parse(text: &str) -> Result<Self, Invalid>;
}

/// A wire type that is always a JSON string, and so can be the key of a map.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a map, because JSON's keys are strings",
    note = "use `String`, `Text`, `Uuid`, a string enum or a brand of a string"
)]
pub trait MapKey: Wire + Ord + Hash {}

/// Reads a value by way of its [`Wire::read_into`].
#[inline]
pub fn read_by_slot<T: Wire>(reader: &mut Reader<'_>) -> Result<T, Invalid> {
    let mut slot = None;
    T::read_into(reader, &mut slot)?;
    Ok(take(&mut slot))
}

/// Clones a value by way of its [`Wire::clone_into_slot`].
#[inline]
pub fn clone_by_slot<T: Wire>(value: &T) -> T {
    let mut slot = None;
    value.clone_into_slot(&mut slot);
    take(&mut slot)
}

/// Reads a `T` and hands it to `consume`, with no `T` on the stack in the meantime.
#[inline(always)]
pub(super) fn read_then<T: Wire>(
    reader: &mut Reader<'_>,
    consume: impl FnOnce(T),
) -> Result<(), Invalid> {
    relay(|slot| T::read_into(reader, slot), consume)
}

/// Clones `value` and hands the clone to `consume`, with no `T` on the stack in the meantime.
#[inline(always)]
pub(super) fn clone_then<T: Wire>(value: &T, consume: impl FnOnce(T)) {
    let clone = |slot: &mut Option<T>| {
        value.clone_into_slot(slot);
        Ok::<(), Infallible>(())
    };
    let Ok(()) = relay(clone, consume);
}
