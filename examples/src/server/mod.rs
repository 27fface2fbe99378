//! The library's server: what it keeps for each connection, and who may call what. Each layer's
//! services and handlers are in a file of their own.

mod loans;
mod shelf;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use moltzap_protocol::rpc::{Provides, RpcError};
use moltzap_protocol_net::{Connection, Host, Incoming, Peer};

use self::{loans::Ledger, shelf::Shelf};
use crate::Protocol;
use crate::shelf::{Password, StaffOnlyError};

/// The server's host.
pub struct Library {
    password: Password,
    shelf: Arc<Shelf>,
    ledger: Arc<Ledger>,
}

impl Library {
    /// A library with no books.
    pub fn new(password: Password) -> Self {
        let ledger = Arc::new(Ledger::default());
        Self { password, shelf: Arc::new(Shelf::new(ledger.clone())), ledger }
    }
}

/// The state of one connection.
pub struct Visit {
    is_librarian: AtomicBool,
    shelf: Arc<Shelf>,
    ledger: Arc<Ledger>,
}

impl Provides<Shelf> for Visit {
    fn provide(&self) -> &Shelf {
        &self.shelf
    }
}

impl Provides<Ledger> for Visit {
    fn provide(&self) -> &Ledger {
        &self.ledger
    }
}

type Conn = Connection<Protocol, Visit>;

impl Host<Protocol> for Library {
    type State = Visit;

    fn open(&self, _: &Peer<Protocol>) -> Visit {
        Visit { is_librarian: false.into(), shelf: self.shelf.clone(), ledger: self.ledger.clone() }
    }

    async fn authorize(
        &self,
        connection: &Conn,
        call: Incoming<'_, Protocol>,
    ) -> Result<(), RpcError> {
        let is_librarian = connection.state().is_librarian.load(Ordering::Relaxed);
        if call.info().caller == "librarian" && !is_librarian {
            return Err(StaffOnlyError::new().into());
        }
        Ok(())
    }
}
