//! Our client and server beside jsonrpsee's, each with its default settings, on loopback.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use futures_util::{SinkExt, StreamExt};
use http_body_util::BodyExt;
use jsonrpsee::core::client::ClientT;
use jsonrpsee::core::params::ObjectParams;
use moltzap_protocol::rpc::{Cx, Reply};
use moltzap_protocol::wire::Uuid;
use moltzap_protocol_net::{Client, Connection, Host, Peer, Server};
use serde::{Deserialize, Serialize};

use self::echo::{Echo, EchoParams, EchoResult, Protocol, User, handlers, layer};
use moltzap_bench::load::compare;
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
    /// It sends each body back, and knows nothing of JSON. No server on hyper can take less time.
    Hyper,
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
        Library::Hyper => {
            let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
            let address = listener.local_addr()?;
            tokio::spawn(echo_bodies(listener));
            address
        }
    };
    Ok(format!("ws://{address}"))
}

async fn echo_bodies(listener: tokio::net::TcpListener) -> Result<()> {
    let echo = hyper::service::service_fn(|request: hyper::Request<hyper::body::Incoming>| async {
        let body = request.into_body().collect().await?.to_bytes();
        hyper::Result::Ok(hyper::Response::new(http_body_util::Full::new(body)))
    });
    loop {
        let (socket, _) = listener.accept().await?;
        socket.set_nodelay(true)?;
        let socket = hyper_util::rt::TokioIo::new(socket);
        tokio::spawn(hyper::server::conn::http1::Builder::new().serve_connection(socket, echo));
    }
}

pub async fn run() -> Result<()> {
    let (ours, _) = Client::<User>::connect(&serve(Library::Ours).await?).await?;
    let theirs =
        jsonrpsee_ws_client::WsClientBuilder::new().build(serve(Library::Jsonrpsee).await?).await?;
    // Each task borrows the one client, so that no call pays for a clone.
    let (ours, theirs) = (&*Box::leak(Box::new(ours)), &*Box::leak(Box::new(theirs)));
    let call_ours = move || async move {
        Ok(ours.call::<Echo>(&EchoParams::new(Uuid::max(), TEXT.into())).await.map(drop)?)
    };
    let call_theirs = move || async move {
        let mut params = ObjectParams::new();
        params.insert("id", Uuid::max()).and_then(|()| params.insert("text", TEXT))?;
        Ok(theirs.request::<Derived, _>("echo", params).await.map(drop)?)
    };
    compare(call_ours, call_theirs).await?;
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

/// A server in a process of its own, and its URL.
fn start(library: Library) -> Result<(Child, String)> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["idle-server", &format!("{library:?}").to_lowercase()]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let url = BufReader::new(server.stdout.take().context("no output")?)
        .lines()
        .next()
        .context("no URL")??;
    Ok((server, url))
}

/// The CPU time that each server takes for a POST from `h2load`. This reads Linux's `/proc`.
pub fn http() -> Result<()> {
    const CALLS: u32 = 20_000;
    let body = tempfile::NamedTempFile::new()?;
    let frame = serde_json::json!({ "jsonrpc": "2.0", "id": 1, "method": "echo", "params": { "id": Uuid::max(), "text": TEXT } });
    std::fs::write(&body, frame.to_string())?;
    let servers = [start(Library::Ours)?, start(Library::Jsonrpsee)?, start(Library::Hyper)?];
    let nanos = |server: &Child| {
        let threads = std::fs::read_dir(format!("/proc/{}/task", server.id()))?;
        let of_thread = |thread: std::io::Result<std::fs::DirEntry>| {
            let statistics = std::fs::read_to_string(thread?.path().join("schedstat"))?;
            anyhow::Ok(statistics.split(' ').next().context("no time")?.parse::<f64>()?)
        };
        threads.map(of_thread).sum::<Result<f64>>()
    };
    for connections in [1, 64] {
        let mut samples = [Vec::new(), Vec::new(), Vec::new()];
        for _ in 0..3 {
            for ((server, url), samples) in servers.iter().zip(&mut samples) {
                let (before, mut load) = (nanos(server)?, Command::new("h2load"));
                load.args([
                    "--h1",
                    "-H",
                    "content-type: application/json",
                    &format!("-n{CALLS}"),
                    &format!("-c{connections}"),
                ]);
                let output = load
                    .arg("-d")
                    .arg(body.path())
                    .arg(url.replace("ws:", "http:"))
                    .output()
                    .context("h2load")?;
                ensure!(
                    String::from_utf8(output.stdout)?.contains(&format!("{CALLS} 2xx")),
                    "some calls have failed"
                );
                samples.push((nanos(server)? - before) / f64::from(CALLS) / 1e3);
            }
        }
        let [ours, theirs, floor] = samples.map(median);
        println!(
            "{connections:>2} connections: {ours:.1} µs a call against {theirs:.1}, {:.2}x; bare hyper takes {floor:.1}, {:.2}x",
            theirs / ours,
            theirs / floor
        );
    }
    servers.into_iter().try_for_each(|(mut server, _)| Ok(server.wait().map(drop)?))
}

/// The growth of a server's resident memory, per connection. This reads Linux's `/proc`.
async fn memory(library: Library) -> Result<[f64; 2]> {
    let (mut server, url) = start(library)?;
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
