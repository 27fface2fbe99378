//! Our client and server beside jsonrpsee's, each with its default settings, on loopback.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures_util::{SinkExt, StreamExt};
use jsonrpsee::core::client::ClientT;
use jsonrpsee::core::params::ObjectParams;
use moltzap_protocol::rpc::{Cx, Reply};
use moltzap_protocol::wire::Uuid;
use moltzap_protocol_net::{Client, Connection, Host, Peer, Server};
use serde::{Deserialize, Serialize};

use self::echo::{Echo, EchoParams, EchoResult, Protocol, User, handlers, layer};
use moltzap_bench::timing::median;

const TEXT: &str = "Is the release ready? The build has been green since this morning.";
const IDLE_CONNECTIONS: usize = 1000;

mod echo {
    use {layer::*, moltzap_protocol::dsl::*};

    layers! { only }
    declare! { rpc! { layer = only, method = "echo", params = { id: Uuid, text: String }, result = { id: Uuid, text: String } } }
    protocol! { modules = [self], default_caller = user, catalogs = { User = [user] } }
}

struct Echoer;

impl Host<Protocol> for Echoer {
    type State = ();
    fn open(&self, _: &Peer<Protocol>) {}
}

impl handlers::only::UserHandler<Connection<Protocol, ()>> for Echoer {
    async fn echo(
        &self,
        _: Cx<'_, layer::only, Connection<Protocol, ()>>,
        params: EchoParams,
    ) -> Reply<Echo> {
        Ok(EchoResult::new(params.id, params.text))
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Derived {
    id: Uuid,
    text: String,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Library {
    Ours,
    Jsonrpsee,
}

async fn serve(library: Library) -> Result<String> {
    let address = match library {
        Library::Ours => {
            let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
            let address = listener.local_addr()?;
            tokio::spawn(Server::new(Echoer).listen(listener));
            address
        }
        Library::Jsonrpsee => {
            let config = jsonrpsee::server::ServerConfig::builder()
                .max_connections(2 * IDLE_CONNECTIONS as u32)
                .build();
            let server = jsonrpsee::server::Server::builder()
                .set_config(config)
                .build("127.0.0.1:0")
                .await?;
            let (address, mut module) = (server.local_addr()?, jsonrpsee::RpcModule::new(()));
            module.register_async_method("echo", |params, _, _| async move {
                params.parse::<Derived>()
            })?;
            tokio::spawn(server.start(module).stopped());
            address
        }
    };
    Ok(format!("ws://{address}"))
}

#[derive(Clone)]
enum Caller {
    Ours(Client<User>),
    Jsonrpsee(Arc<jsonrpsee_ws_client::WsClient>),
}

impl Caller {
    async fn call(&self) -> Result<()> {
        match self {
            Self::Ours(client) => {
                drop(client.call::<Echo>(&EchoParams::new(Uuid::max(), TEXT.into())).await?)
            }
            Self::Jsonrpsee(client) => {
                let mut params = ObjectParams::new();
                params.insert("id", Uuid::max()).and_then(|()| params.insert("text", TEXT))?;
                client.request::<Derived, _>("echo", params).await?;
            }
        }
        Ok(())
    }

    /// Calls a second, and the 99th percentile in microseconds, with a task for each call in flight.
    async fn load(&self, in_flight: usize) -> Result<[f64; 2]> {
        let start = Instant::now();
        let task = |_| {
            let (caller, mut times) = (self.clone(), Vec::new());
            tokio::spawn(async move {
                while start.elapsed() < Duration::from_millis(300) {
                    let sent = Instant::now();
                    caller.call().await?;
                    times.push(sent.elapsed());
                }
                anyhow::Ok(times)
            })
        };
        let mut times = Vec::new();
        for task in Vec::from_iter((0..in_flight).map(task)) {
            times.extend(task.await??);
        }
        let rate = times.len() as f64 / start.elapsed().as_secs_f64();
        times.sort();
        Ok([rate, times[times.len() * 99 / 100].as_secs_f64() * 1e6])
    }
}

pub async fn run() -> Result<()> {
    let ours = Caller::Ours(Client::connect(&serve(Library::Ours).await?).await?.0);
    let theirs =
        jsonrpsee_ws_client::WsClientBuilder::new().build(serve(Library::Jsonrpsee).await?).await?;
    let callers = [ours, Caller::Jsonrpsee(theirs.into())];
    for in_flight in [1, 64] {
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..11 {
            for (caller, samples) in callers.iter().zip(&mut samples) {
                samples.push(caller.load(in_flight).await?);
            }
        }
        let [[rate, p99], [their_rate, their_p99]] =
            samples.map(|all| [0, 1].map(|at| median(all.iter().map(|it| it[at]).collect())));
        println!(
            "{in_flight:>2} in flight: {rate:.0} calls/s against {their_rate:.0}, {:.2}x; p99 {p99:.0} µs against {their_p99:.0}",
            rate / their_rate
        );
    }
    for library in [Library::Ours, Library::Jsonrpsee] {
        let [idle, used] = memory(library).await?;
        println!(
            "{library:?}: {idle:.1} KiB for each of {IDLE_CONNECTIONS} idle connections, {used:.1} KiB after a 32 KB message each"
        );
    }
    Ok(())
}

/// Serves until its standard input closes.
pub async fn idle_server(library: Library) -> Result<()> {
    println!("{}", serve(library).await?);
    tokio::task::spawn_blocking(|| std::io::stdin().lines().count()).await?;
    Ok(())
}

/// The growth of a server's resident memory, per connection. This reads Linux's `/proc`.
async fn memory(library: Library) -> Result<[f64; 2]> {
    let mut command = Command::new(std::env::current_exe()?);
    let mut server = command
        .args(["idle-server", &format!("{library:?}").to_lowercase()])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let url = BufReader::new(server.stdout.take().context("no output")?)
        .lines()
        .next()
        .context("no URL")??;
    let resident = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.id()))?;
        anyhow::Ok(
            status
                .split("RssAnon:")
                .nth(1)
                .and_then(|it| it.split_whitespace().next())
                .context("no RssAnon")?
                .parse::<f64>()?,
        )
    };
    let (before, mut sockets, mut growth) = (resident()?, Vec::new(), [0.0; 2]);
    for _ in 0..IDLE_CONNECTIONS {
        sockets.push(tokio_tungstenite::connect_async(&url).await?.0);
    }
    for (text, growth) in [TEXT.to_owned(), "a".repeat(32_000)].iter().zip(&mut growth) {
        let frame = serde_json::json!({ "jsonrpc": "2.0", "id": 1, "method": "echo", "params": { "id": Uuid::max(), "text": text } });
        for socket in &mut sockets {
            socket.send(frame.to_string().into()).await?;
            socket.next().await.context("no reply")??;
        }
        *growth = (resident()? - before) / IDLE_CONNECTIONS as f64;
    }
    server.wait()?;
    Ok(growth)
}
