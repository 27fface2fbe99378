//! Finds the HTTP request whose handler waits for a reply.
//!
//! A handler calls back within its own response, and the client answers in a request of its own. So the
//! id of such a call begins with a token that names the waiting request, and that nobody can guess.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use crate::lock::lock;

/// The requests of one server that have called back, by their tokens.
pub(crate) struct Switchboard<T>(Mutex<HashMap<String, Weak<T>>>);

impl<T> Default for Switchboard<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

/// One request's line on a switchboard. It is plugged in when the request first calls back.
pub(super) struct Line<T> {
    board: Arc<Switchboard<T>>,
    token: OnceLock<String>,
}

impl<T> Line<T> {
    pub(super) const fn new(board: Arc<Switchboard<T>>) -> Self {
        Self { board, token: OnceLock::new() }
    }

    /// What the ids of `owner`'s calls begin with. It ends in a dash.
    pub(super) fn token(&self, owner: &Arc<T>) -> &str {
        self.token.get_or_init(|| {
            let token = format!("srv-{:032x}-", rand::random::<u128>());
            lock(&self.board.0).insert(token.clone(), Arc::downgrade(owner));
            token
        })
    }

    /// Whoever has made the call `id`.
    pub(super) fn caller_of(&self, id: &str) -> Option<Arc<T>> {
        lock(&self.board.0).get(&id[..=id.rfind('-')?])?.upgrade()
    }
}

impl<T> Drop for Line<T> {
    fn drop(&mut self) {
        self.token.get().map(|token| lock(&self.board.0).remove(token));
    }
}
