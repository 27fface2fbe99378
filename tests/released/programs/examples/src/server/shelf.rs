//! The layer `shelf`, which may not use `loans`.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use moltzap_protocol::rpc::{Cx, Reply, Service};

use super::{Conn, Library};
use crate::shelf::*;
use crate::{handlers, layer};

/// A search must leave out what is on loan, which only the higher layer knows. So this layer
/// declares what it needs, and that one implements it.
pub trait Absences: Send + Sync {
    fn is_away(&self, isbn: &Isbn) -> bool;
}

pub struct Shelf {
    books: Mutex<BTreeMap<Isbn, Book>>,
    absences: Arc<dyn Absences>,
}

impl Service for Shelf {
    type Layer = layer::shelf;
}

impl Shelf {
    pub fn new(absences: Arc<dyn Absences>) -> Self {
        Self { books: Mutex::default(), absences }
    }

    pub fn find(&self, is_wanted: impl Fn(&Book) -> bool) -> Vec<Book> {
        let books = self.books.lock().unwrap();
        books
            .values()
            .filter(|it| is_wanted(it) && !self.absences.is_away(&it.isbn))
            .cloned()
            .collect()
    }
}

type Context<'a> = Cx<'a, layer::shelf, Conn>;

impl handlers::shelf::LibrarianHandler<Conn> for Library {
    async fn staff_sign_in(
        &self,
        cx: Context<'_>,
        params: StaffSignInParams,
    ) -> Reply<StaffSignIn> {
        if params.password != self.password {
            return Err(StaffOnlyError::new().into());
        }
        cx.state().is_librarian.store(true, Ordering::Relaxed);
        Ok(StaffSignInResult::new())
    }

    async fn shelf_add(&self, cx: Context<'_>, book: Book) -> Reply<ShelfAdd> {
        cx.service::<Shelf>().books.lock().unwrap().insert(book.isbn.clone(), book);
        Ok(ShelfAddResult::new())
    }

    async fn shelf_search(&self, cx: Context<'_>, params: ShelfSearchParams) -> Reply<ShelfSearch> {
        // `cx.service::<Ledger>()` would not compile here.
        Ok(ShelfSearchResult::new(
            cx.service::<Shelf>().find(|book| book.title.contains(&params.text)),
        ))
    }
}
