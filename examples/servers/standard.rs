//! A server of the methods that the JSON-RPC 2.0 specification uses in its examples.
//!
//! Batches, notifications, ids and the standard errors need no code here.

mod launch;

use moltzap_protocol::dsl::*;
use moltzap_protocol::rpc::{InvalidParams, Reply};
use moltzap_protocol_net::{Framing, Server};

declare! {
    /// Takes one number from another.
    rpc! { method = "subtract", params = [minuend: i32, subtrahend: i32], either_way, result = i64 }
    /// Adds up any number of numbers.
    rpc! { method = "sum", params = Vec<i64>, result = i64 }
}
protocol! { name = "Standard", version = "1.0" }

fn sum(numbers: &[i64]) -> Reply<Sum> {
    numbers.iter().enumerate().try_fold(0, |sum: i64, (index, number)| {
        let too_large = || InvalidParams::at(&format!("/{index}"), "the sum passes 64 bits here");
        Ok(sum.checked_add(*number).ok_or_else(too_large)?)
    })
}

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let server = Server::<Protocol>::default()
        .on::<Subtract>(async |_, it| Ok(i64::from(it.minuend) - i64::from(it.subtrahend)))
        .on::<Sum>(async |_, numbers| sum(&numbers));
    launch::launch(&server, Framing::Lines).await
}
