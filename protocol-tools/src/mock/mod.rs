//! A server that answers every call of a protocol with something valid.
//!
//! ```
//! use moltzap_protocol::{dsl::*, schema::Bundle};
//! use moltzap_protocol_net::Client;
//! use moltzap_protocol_tools::mock::Mock;
//!
//! declare! { rpc! { method = "roll", params = (), result = Int<1, 6> } }
//! protocol! {}
//!
//! #[tokio::main(flavor = "current_thread")]
//! async fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let mock = Mock::new(&Bundle::of::<Protocol>()?);
//!     let server = mock.with_replies(r#"[{"method": "roll", "result": 6}]"#)?.into_server();
//!     let (client, _) = Client::<ClientCall>::builder().connect_in_memory(&server).await?;
//!     assert_eq!(client.call::<Roll>(&()).await?.get(), 6);
//!     Ok(())
//! }
//! ```

mod answers;
mod replies;
mod server;

pub use answers::Mock;
pub use replies::RepliesError;
