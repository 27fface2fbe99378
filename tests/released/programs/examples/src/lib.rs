//! A small protocol of one's own: a lending library.

pub mod server;

moltzap_protocol::layers! { shelf, loans: [shelf] }

/// The books.
pub mod shelf {
    use {super::layer::*, moltzap_protocol::dsl::*};

    declare! {
        /// A book's thirteen digits.
        brand! { layer = shelf, name = Isbn, base = String, pattern = "^97[89][0-9]{10}$" }

        /// A book that the library owns.
        entity! { layer = shelf, name = Book, fields = { isbn: Isbn, title: Text<1, 200> } }

        /// That book is not on the shelf.
        error! { layer = shelf, name = UnknownBookError, code = 100, message = "No such book" }

        /// What a librarian signs in with.
        brand! { layer = shelf, name = Password, base = String, secret }

        /// The caller has not signed in as a librarian, or the password is wrong.
        error! { layer = shelf, name = StaffOnlyError, code = 101, message = "For librarians only" }

        /// Makes this connection a librarian's.
        rpc! { layer = shelf, method = "staff/signIn", params = { password: Password }, result = {}, errors = [StaffOnlyError] }

        /// Puts a book on the shelf.
        rpc! { layer = shelf, method = "shelf/add", caller = librarian, params = Book, result = {}, errors = [StaffOnlyError] }

        /// Finds the books that are not on loan and whose title holds some text.
        rpc! { layer = shelf, method = "shelf/search", idempotent, params = { text: String }, result = { books: Vec<Book> } }
    }
}

/// Who has which book.
pub mod loans {
    use super::shelf::{Book, Isbn, UnknownBookError};
    use {super::layer::*, moltzap_protocol::dsl::*};

    declare! {
        /// The reader turned the terms down.
        error! { layer = loans, name = DeclinedError, code = 200, message = "The terms were declined" }

        /// Borrows a book, once the reader has agreed to the terms.
        rpc! { layer = loans, method = "loan/open", params = { isbn: Isbn }, result = { days: Int<1, 28> },
            errors = [UnknownBookError, DeclinedError] }

        /// Asks the reader to agree to the terms of a loan.
        rpc! { layer = loans, method = "loan/agree", caller = server, params = { days: Int<1, 28> }, result = { agreed: bool } }

        /// A loan has begun.
        notification! { layer = loans, method = "loan/opened", params = { book: Book } }
    }
}

moltzap_protocol::protocol! {
    name = "Library",
    version = "1.0",
    modules = [shelf, loans],
    default_caller = reader,
    catalogs = {
        Reader = [reader],
        Librarian = [reader, librarian],
        Callback = [server],
        Notification = notifications,
    },
}
