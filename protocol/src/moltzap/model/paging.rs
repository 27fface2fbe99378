//! Keyset paging: newest first, ties by ascending id.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Bound;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;

use crate::layers::transport::InvalidParamsError;
use crate::wire::{DateTime, Uuid};
use crate::{DEFAULT_PAGE_LIMIT, ListLimit};

/// A row's place in a list.
pub(super) type Key = (Reverse<i64>, Uuid);

pub(super) fn key(millis: i64, id: impl Into<Uuid>) -> Key {
    (Reverse(millis), id.into())
}

/// What a list is sorted by. A cursor of one order means nothing in the other.
#[derive(Clone, Copy)]
pub(super) enum Order {
    Creation,
    Activity,
}

pub(super) struct Page {
    pub(super) ids: Vec<Uuid>,
    pub(super) next_cursor: Option<String>,
}

pub(super) fn page_size(limit: Option<ListLimit>) -> usize {
    limit.map_or(DEFAULT_PAGE_LIMIT, |limit| limit.get() as usize)
}

impl Order {
    /// One page of the union of `lists`.
    pub(super) fn page<'l>(
        self,
        lists: impl IntoIterator<Item = &'l BTreeSet<Key>>,
        limit: Option<ListLimit>,
        cursor: Option<&str>,
    ) -> Result<Page, InvalidParamsError> {
        let invalid = || {
            InvalidParamsError::new().with_message(
                "Invalid params: /params/cursor: expected a cursor that this list gave",
            )
        };
        let start = cursor.map(|cursor| self.read(cursor).ok_or_else(invalid)).transpose()?;
        let (start, size) = (start.map_or(Bound::Unbounded, Bound::Excluded), page_size(limit));
        let heads =
            lists.into_iter().flat_map(|list| list.range((start, Bound::Unbounded)).take(size + 1));
        let mut keys: Vec<Key> = heads.copied().collect();
        keys.sort();
        let next_cursor = (keys.len() > size).then(|| self.write(keys[size - 1]));
        Ok(Page { ids: keys.into_iter().take(size).map(|(_, id)| id).collect(), next_cursor })
    }

    fn write(self, (Reverse(millis), id): Key) -> String {
        let mark = match self {
            Self::Creation => "",
            Self::Activity => " active",
        };
        BASE64.encode(format!("{} {id}{mark}", DateTime::saturating_from_unix_millis(millis)))
    }

    fn read(self, cursor: &str) -> Option<Key> {
        let text = String::from_utf8(BASE64.decode(cursor).ok()?).ok()?;
        let mut words = text.split(' ');
        let key = key(
            DateTime::new(words.next()?).ok()?.unix_millis(),
            words.next()?.parse::<Uuid>().ok()?,
        );
        (self.write(key) == cursor).then_some(key)
    }
}
