//! A type of the user's own that has only serde's traits.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::any::JsonValue;
use super::raw::RawJson;
use crate::wire::{Invalid, Reader, Shape, Wire, Writer};

/// A `T` that travels as its serde impls say, in the form of the wire type `As`.
///
/// The schema, the generators, the diff and the layer check see only `As`, which is any JSON unless
/// you name another. They do not know what `T` itself refuses, nor when it changes.
///
/// ```
/// use moltzap_protocol::wire::{Serde, Wire};
/// use std::net::Ipv4Addr;
///
/// let address = Serde::<Ipv4Addr, String>::from_json(r#""127.0.0.1""#)?;
/// assert!(address.is_loopback());
/// assert!(Serde::<Ipv4Addr, String>::from_json(r#""home""#).is_err());
/// # Ok::<(), moltzap_protocol::wire::Invalid>(())
/// ```
#[derive(Clone)]
pub struct Serde<T, As = JsonValue> {
    value: T,
    /// It is made once, since `Serialize` can fail and writing a frame cannot.
    travels_as: As,
}

impl<T: Serialize, As: Wire> Serde<T, As> {
    /// Checks that `value` can be serialized, and that the result is an `As`.
    pub fn new(value: T) -> Result<Self, Invalid> {
        let json = serde_json::to_string(&value)
            .map_err(|cause| Invalid::new("a value that can be serialized", cause.to_string()))?;
        Ok(Self { travels_as: As::from_json(&json)?, value })
    }

    /// The value.
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T: DeserializeOwned + Debug + Clone + Send + Sync + 'static, As: Wire> Wire for Serde<T, As> {
    const SHAPE: &'static Shape = As::SHAPE;

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        let travels_as = As::read(reader)?;
        // serde's own message may quote the value, which may be a secret.
        let refused = |_| {
            Invalid::new(
                format!("a valid `{}`", std::any::type_name::<T>()),
                "a value that it refuses",
            )
        };
        Ok(Self {
            value: serde_json::from_str(RawJson::of(&travels_as).as_str()).map_err(refused)?,
            travels_as,
        })
    }

    fn write(&self, writer: &mut Writer) {
        self.travels_as.write(writer);
    }
}

impl<T, As> std::ops::Deref for Serde<T, As> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// Two are equal if they travel as the same.
impl<T, As: PartialEq> PartialEq for Serde<T, As> {
    fn eq(&self, other: &Self) -> bool {
        self.travels_as == other.travels_as
    }
}

impl<T: Debug, As> Debug for Serde<T, As> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.value.fmt(f)
    }
}
