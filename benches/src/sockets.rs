//! The choice of a WebSocket library: bare echoes over loopback, written in batches.

use std::future::poll_fn;
use std::time::Instant;

use anyhow::{Context, Result};
use futures_util::{SinkExt, StreamExt};
use moltzap_protocol::rpc::{Limits, Side};
use moltzap_protocol_net::transport::{Transport, WebSocket};
use tokio::io::BufStream;
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_util::compat::TokioAsyncReadCompatExt;

use moltzap_bench::timing::{median, print};

const FRAMES: usize = 6400;

async fn pair() -> Result<[TcpStream; 2]> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let pair = [TcpStream::connect(listener.local_addr()?).await?, listener.accept().await?.0];
    pair.iter().try_for_each(|tcp| tcp.set_nodelay(true))?;
    Ok(pair)
}

/// One end. The client writes a batch and reads it back, and the server does the reverse.
async fn ours(tcp: TcpStream, is_client: bool, batch: usize) -> Result<()> {
    let (side, text) = (if is_client { Side::Client } else { Side::Server }, "a".repeat(400));
    let mut socket = WebSocket::new(tcp, side, Limits::new());
    for turn in 0..2 * FRAMES / batch {
        for _ in 0..batch {
            if turn.is_multiple_of(2) == is_client {
                socket.send(text.clone().into());
            } else {
                poll_fn(|cx| socket.poll_receive(cx).map_ok(drop)).await?;
            }
        }
        poll_fn(|cx| socket.poll_flush(cx)).await?;
    }
    Ok(())
}

async fn tokio_websockets(tcp: TcpStream, is_client: bool, batch: usize) -> Result<()> {
    let text = "a".repeat(400);
    let mut socket = if is_client {
        tokio_websockets::ClientBuilder::new().take_over(tcp)
    } else {
        tokio_websockets::ServerBuilder::new().serve(tcp)
    };
    for turn in 0..2 * FRAMES / batch {
        for _ in 0..batch {
            if turn.is_multiple_of(2) == is_client {
                socket.feed(tokio_websockets::Message::text(text.clone())).await?;
            } else {
                socket.next().await.context("closed")??;
            }
        }
        socket.flush().await?;
    }
    Ok(())
}

async fn tungstenite(tcp: TcpStream, is_client: bool, batch: usize) -> Result<()> {
    let (role, text) = (if is_client { Role::Client } else { Role::Server }, "a".repeat(400));
    let mut socket = WebSocketStream::from_raw_socket(tcp, role, None).await;
    for turn in 0..2 * FRAMES / batch {
        for _ in 0..batch {
            if turn.is_multiple_of(2) == is_client {
                socket.feed(text.as_str().into()).await?
            } else {
                drop(socket.next().await.context("closed")??)
            }
        }
        socket.flush().await?;
    }
    Ok(())
}

async fn soketto(tcp: TcpStream, is_client: bool, batch: usize) -> Result<()> {
    let (mode, text) =
        (if is_client { soketto::Mode::Client } else { soketto::Mode::Server }, "a".repeat(400));
    let (mut sender, mut receiver) = soketto::connection::Builder::new(
        BufStream::with_capacity(4096, 32 << 10, tcp).compat(),
        mode,
    )
    .finish();
    for turn in 0..2 * FRAMES / batch {
        for _ in 0..batch {
            if turn.is_multiple_of(2) == is_client {
                sender.send_text(&text).await?;
            } else {
                let mut bytes = Vec::new();
                receiver.receive_data(&mut bytes).await?;
                String::from_utf8(bytes)?;
            }
        }
        sender.flush().await?;
    }
    Ok(())
}

async fn time<F: Future<Output = Result<()>> + Send + 'static>(
    end: impl Fn(TcpStream, bool) -> F,
) -> Result<f64> {
    let ([near, far], start) = (pair().await?, Instant::now());
    for task in [tokio::spawn(end(near, true)), tokio::spawn(end(far, false))] {
        task.await??;
    }
    Ok(start.elapsed().as_nanos() as f64 / FRAMES as f64)
}

pub async fn run() -> Result<()> {
    for batch in [1, 64] {
        let mut samples = [const { Vec::new() }; 4];
        for _ in 0..11 {
            samples[0].push(time(|tcp, is_client| ours(tcp, is_client, batch)).await?);
            samples[1].push(time(|tcp, is_client| tungstenite(tcp, is_client, batch)).await?);
            samples[2].push(time(|tcp, is_client| tokio_websockets(tcp, is_client, batch)).await?);
            samples[3].push(time(|tcp, is_client| soketto(tcp, is_client, batch)).await?);
        }
        let names = ["ours", "tokio-tungstenite", "tokio-websockets", "soketto"];
        let rows = Vec::from_iter(names.into_iter().zip(samples.map(median)));
        print(&format!("An echo of 400 bytes, {batch} to a write"), &rows);
    }
    Ok(())
}
