//! A server of the methods that the JSON-RPC 2.0 specification uses in its examples.
//!
//! Batches, notifications, ids and the standard errors need no code here.

use clap::Parser;
use moltzap_protocol::dsl::*;
use moltzap_protocol::rpc::{Cx, InvalidParams, Reply};
use moltzap_protocol_net::{Connection, Host, Peer, Server};

declare! {
    /// Takes one number from another.
    rpc! { method = "subtract", params = [minuend: i32, subtrahend: i32], either_way, result = i64 }
    /// Adds up any number of numbers.
    rpc! { method = "sum", params = Vec<i64>, result = i64 }
}
protocol! { name = "Standard", version = "1.0" }

struct Calculator;

impl Host<Protocol> for Calculator {
    type State = ();

    fn open(&self, _: &Peer<Protocol>) {}
}

type Context<'a> = Cx<'a, Main, Connection<Protocol, ()>>;

impl handlers::main::ClientCallHandler<Connection<Protocol, ()>> for Calculator {
    async fn subtract(&self, _: Context<'_>, params: SubtractParams) -> Reply<Subtract> {
        Ok(i64::from(params.minuend) - i64::from(params.subtrahend))
    }

    async fn sum(&self, _: Context<'_>, numbers: SumParams) -> Reply<Sum> {
        numbers.iter().enumerate().try_fold(0, |sum: i64, (index, number)| {
            let too_large =
                || InvalidParams::at(&format!("/{index}"), "the sum passes 64 bits here");
            Ok(sum.checked_add(*number).ok_or_else(too_large)?)
        })
    }
}

#[derive(Parser)]
struct Arguments {
    /// The address to serve WebSocket on
    #[arg(long, default_value = "127.0.0.1:8080")]
    listen: String,
}

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let listener = tokio::net::TcpListener::bind(Arguments::parse().listen).await?;
    println!("listening on http://{}/", listener.local_addr()?);
    Server::new(Calculator).listen(listener).await;
    Ok(())
}
