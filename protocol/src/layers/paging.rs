//! How MoltZap's lists are paged. Every layer may use this.

use crate::dsl::*;
use crate::wire::layer::Primitive;

/// The size of a page whose call gives no `limit`.
pub const DEFAULT_PAGE_LIMIT: usize = 50;

/// The largest `limit` that a call may give.
pub const MAX_PAGE_LIMIT: usize = 200;

/// The size of a page, from 1 to [`MAX_PAGE_LIMIT`].
pub type ListLimit = Int<1, { MAX_PAGE_LIMIT as i64 }>;

brand! {
    /// Where the next page of a list starts. Only the server knows what it holds.
    layer = Primitive, name = ListCursor, base = String
}
