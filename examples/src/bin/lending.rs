//! Serves the lending library's protocol on loopback, and calls it as a librarian and as a reader.

use lending_library::{Librarian, Notification, Reader, handlers, layer};
use lending_library::{loans::*, server::Library, shelf::*};
use moltzap_protocol::rpc::{Cx, Reply};
use moltzap_protocol_net::{CallError, Client, Server};

/// Answers the server's callback.
struct SlowReader;

impl<C: Sync> handlers::loans::CallbackHandler<C> for SlowReader {
    async fn loan_agree(
        &self,
        _: Cx<'_, layer::loans, C>,
        terms: LoanAgreeParams,
    ) -> Reply<LoanAgree> {
        Ok(LoanAgreeResult::new(terms.days.get() >= 14))
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("ws://{}", listener.local_addr()?);
    let server = Server::new(Library::new("sesame".parse()?));
    tokio::spawn(server.clone().listen(listener));

    let (librarian, _) = Client::<Librarian>::connect(&url).await?;
    let book = Book::new("9780000000002".parse()?, "A Field Guide to Dunes".parse()?);
    if let Err(CallError::Failed(ShelfAddErrors::StaffOnly(error))) =
        librarian.call::<ShelfAdd>(&book).await
    {
        println!("before signing in: {error}");
    }
    librarian.call::<StaffSignIn>(&StaffSignInParams::new("sesame".parse()?)).await?;
    librarian.call::<ShelfAdd>(&book).await?;

    // `reader.call::<ShelfAdd>(&book)` would not compile.
    let (reader, mut news) = Client::<Reader>::builder().handler(SlowReader).connect(&url).await?;
    let search = ShelfSearchParams::new("Dunes".into());
    println!("on the shelf: {}", reader.call::<ShelfSearch>(&search).await?.books.len());
    let loan = reader.call::<LoanOpen>(&LoanOpenParams::new(book.isbn)).await?;
    if let Some(Ok(Notification::LoanOpened(opened))) = news.recv().await {
        println!("borrowed {} for {} days", opened.book.title, loan.days);
    }
    println!("on the shelf: {}", reader.call::<ShelfSearch>(&search).await?.books.len());

    // A close waits until all that the client has sent is written.
    reader.close().await;
    librarian.close().await;
    server.shutdown().await;
    Ok(())
}
