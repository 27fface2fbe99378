//! The smallest server of each library, side by side. Our client calls both.

use anyhow::{Result, ensure};
use jsonrpsee::RpcModule;
use jsonrpsee::types::ErrorObjectOwned;
use moltzap_protocol::dsl::*;
use moltzap_protocol_net::{Backoff, Client, Server};

declare! { rpc! { method = "add", params = [a: i32, b: i32], result = i64 } }
protocol! {}

async fn ours(address: String) -> Result<()> {
    let listener = tokio::net::TcpListener::bind(address).await?;
    let server =
        Server::<Protocol>::default().on::<Add>(async |_, it| Ok(it.a as i64 + it.b as i64));
    server.listen(listener).await;
    Ok(())
}

async fn theirs(address: String) -> Result<()> {
    let mut module = RpcModule::new(());
    module.register_method("add", |params, _, _| {
        let (a, b): (i32, i32) = params.parse()?;
        Ok::<_, ErrorObjectOwned>(a as i64 + b as i64)
    })?;
    let server = jsonrpsee::server::Server::builder().build(address).await?;
    server.start(module).stopped().await;
    Ok(())
}

pub async fn run() -> Result<()> {
    let free_address =
        || anyhow::Ok(std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string());
    let addresses = [free_address()?, free_address()?];
    tokio::spawn(ours(addresses[0].clone()));
    tokio::spawn(theirs(addresses[1].clone()));
    for url in addresses.iter().flat_map(|it| [format!("ws://{it}"), format!("http://{it}")]) {
        let builder = Client::<ClientCall>::builder().retry_first_connection(Backoff::default());
        let (client, _) = builder.connect(&url).await?;
        ensure!(client.call::<Add>(&AddParams::new(2, 3)).await? == 5);
        let mut batch = client.batch();
        let [first, second] = [1, 2].map(|n| batch.call::<Add>(AddParams::new(n, n)));
        batch.send().await?;
        ensure!((first.await?, second.await?) == (2, 4));
        println!("{url} answers a call and a batch");
    }
    Ok(())
}
