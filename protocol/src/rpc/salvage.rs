//! What can still be told of a frame that does not decode.

use super::{Dialect, RequestId, RpcError};
use crate::wire::{Invalid, Reader, Wire};

/// The members that stand before the text stops making sense.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Salvaged {
    pub(super) id: Found<RequestId>,
    pub(super) method: Found<String>,
    pub(super) error: Found<RpcError>,
    pub(super) has_result: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) enum Found<T> {
    #[default]
    Absent,
    /// It has a value of the wrong kind, or stands twice.
    Unreadable,
    Read(T),
}

impl<T> Found<T> {
    fn note(&mut self, value: Result<T, Invalid>) {
        *self = value.ok().filter(|_| self.is_absent()).map_or(Self::Unreadable, Self::Read);
    }

    pub(super) const fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub(super) const fn value(&self) -> Option<&T> {
        if let Self::Read(value) = self { Some(value) } else { None }
    }
}

impl Salvaged {
    pub(super) fn from(frame: &mut Reader<'_>, dialect: Dialect) -> Self {
        let mut found = Self::default();
        let _stopped = frame.document(|reader| {
            let mut more = reader.open_object()?;
            while more {
                let key = reader.key()?;
                let value = reader.mark();
                match &*key {
                    "id" => found.id.note(RequestId::read(reader, dialect)),
                    "method" => found.method.note(String::read(reader)),
                    "error" => found.error.note(RpcError::read(reader).map(RpcError::without_data)),
                    "result" => found.has_result = true,
                    _ => {}
                }
                reader.rewind(value);
                reader.skip()?;
                more = reader.more_members()?;
            }
            Ok(())
        });
        found
    }

    pub(super) const fn is_response(&self) -> bool {
        self.method.is_absent() && (self.has_result || !self.error.is_absent())
    }
}
