//! A server of the methods that the JSON-RPC 2.0 specification uses in its examples.
//!
//! Batches, notifications, ids and the standard errors need no code here.

mod launch;

use moltzap_protocol::dsl::*;
use moltzap_protocol_net::{Framing, Server};

declare! {
    error! { name = OverflowError, code = 1, message = "The result has more than 64 bits" }
    /// Takes one number from another.
    rpc! { method = "subtract", params = [minuend: i64, subtrahend: i64], either_way, result = i64, errors = [OverflowError] }
    /// Adds up any number of numbers.
    rpc! { method = "sum", params = Vec<i64>, result = i64, errors = [OverflowError] }
}
protocol! { name = "Standard", version = "1.0" }

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let server = Server::<Protocol>::default()
        .on::<Subtract>(async |_, it| {
            Ok(it.minuend.checked_sub(it.subtrahend).ok_or_else(OverflowError::new)?)
        })
        .on::<Sum>(async |_, numbers| {
            Ok(numbers.into_iter().try_fold(0, i64::checked_add).ok_or_else(OverflowError::new)?)
        });
    launch::launch(&server, Framing::Lines).await
}
