//! What keeps a client's session going.

use crate::engine::Link;
use crate::error::Closed;

/// Ends the session when the user's last handle on it goes.
pub(super) struct Owner(pub(super) Link);

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.close(Closed::new(Closed::NORMAL, ""));
    }
}
