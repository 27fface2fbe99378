//! The layer `loans`, which may use `shelf`.

use std::collections::BTreeSet;
use std::sync::Mutex;

use moltzap_protocol::rpc::{Cx, Reply, Service};
use moltzap_protocol::wire::Int;

use super::shelf::{Absences, Shelf};
use super::{Conn, Library};
use crate::loans::*;
use crate::shelf::{Isbn, UnknownBookError};
use crate::{handlers, layer};

/// The books that are on loan.
#[derive(Default)]
pub struct Ledger(Mutex<BTreeSet<Isbn>>);

impl Service for Ledger {
    type Layer = layer::loans;
}

impl Absences for Ledger {
    fn is_away(&self, isbn: &Isbn) -> bool {
        self.0.lock().unwrap().contains(isbn)
    }
}

impl handlers::loans::LibrarianHandler<Conn> for Library {
    async fn loan_open(
        &self,
        cx: Cx<'_, layer::loans, Conn>,
        params: LoanOpenParams,
    ) -> Reply<LoanOpen> {
        let book = cx.service::<Shelf>().find(|book| book.isbn == params.isbn).pop();
        let (book, days) = (book.ok_or_else(UnknownBookError::new)?, Int::of::<14>());

        if !cx.call::<LoanAgree>(&LoanAgreeParams::new(days)).await?.agreed {
            return Err(DeclinedError::new().into());
        }
        // Another reader may have agreed sooner.
        if !cx.service::<Ledger>().0.lock().unwrap().insert(params.isbn) {
            return Err(UnknownBookError::new().into());
        }
        cx.notify::<LoanOpened>(&LoanOpenedParams::new(book))?;
        Ok(LoanOpenResult::new(days))
    }
}
