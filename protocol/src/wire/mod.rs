//! Values that travel: the [`Wire`] trait, the constrained value types, and each type's [`Shape`].
//!
//! Constraints live in types, so a value that exists is a value that its schema accepts.
//!
//! ```
//! use moltzap_protocol::wire::{List, Text, Wire};
//!
//! type Tags = List<Text<1, 8>, 1, 3>;
//! assert_eq!(Tags::from_json(r#"["a", "b"]"#)?.len(), 2);
//!
//! let fault = Tags::from_json(r#"["a", ""]"#).unwrap_err();
//! assert_eq!(fault.to_string(), "/1: expected 1 to 8 characters, found 0");
//! # Ok::<(), moltzap_protocol::wire::Invalid>(())
//! ```

pub(crate) mod bridge;
pub(crate) mod invalid;
pub(crate) mod json;
pub(crate) mod json_schema;
pub(crate) mod layer;
pub(crate) mod shape;
pub(crate) mod value;

use std::fmt::Debug;

pub use invalid::Invalid;
pub use json::{Reader, Writer};
pub use layer::{Layer, LayerInfo, MayUse};
pub use shape::{Arm, Choice, Format, Member, Named, Notes, Shape};
pub use uuid::Uuid;
pub use value::{
    DateTime, Float, Int, Json, JsonMember, JsonNumber, JsonObject, JsonValue, List, MapKey,
    Nullable, RawJson, Text, Uri,
};

/// The largest integer that a JavaScript peer reads exactly, and so the largest on the wire.
pub const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// How many levels of arrays and objects a document may have, unless set otherwise.
pub const DEFAULT_DEPTH: usize = 128;

/// How many bytes of memory a decoded document may take besides its strings, unless set otherwise.
pub const DEFAULT_MEMORY: usize = 256 << 20;

/// The highest depth limit that can be set. This much fits a 2 MiB stack in a debug build.
pub const MAX_DEPTH: usize = 512;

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
    note = "use `bool`, `String`, `Text`, `Int`, `Float`, `Vec`, `List`, a map, `Nullable` or a declared type, or implement `Wire`",
    note = "`Option` marks a field that may be absent; anywhere else write `Nullable`"
)]
pub trait Wire: Debug + Clone + PartialEq + Send + Sync + 'static {
    /// What the type looks like on the wire. Its schema and its generators come from this.
    const SHAPE: &'static Shape;

    /// Reads exactly one JSON value, and refuses what [`Self::SHAPE`] does not allow.
    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid>;

    /// Writes exactly one JSON value that [`Self::SHAPE`] allows.
    fn write(&self, writer: &mut Writer);

    /// Decodes a whole JSON document of at most [`DEFAULT_DEPTH`] levels.
    fn from_json(text: &str) -> Result<Self, Invalid> {
        Reader::new(text, DEFAULT_DEPTH).document(Self::read)
    }

    /// Encodes the value. This fails only if it has more than [`DEFAULT_DEPTH`] levels.
    fn to_json(&self) -> Result<String, Invalid> {
        let mut writer = Writer::new(DEFAULT_DEPTH, 128);
        self.write(&mut writer);
        writer.finish()
    }
}
