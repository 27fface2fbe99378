//! The choice of a WebSocket library: bare echoes over loopback, written in batches.

use std::time::Instant;

use anyhow::{Context, Result};
use futures_util::{SinkExt, StreamExt};
use tokio::io::BufStream;
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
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
async fn tungstenite(tcp: TcpStream, is_client: bool, batch: usize) -> Result<()> {
    let (role, text) = (if is_client { Role::Client } else { Role::Server }, "a".repeat(400));
    let mut socket = WebSocketStream::from_raw_socket(
        tcp,
        role,
        Some(WebSocketConfig::default().read_buffer_size(4096)),
    )
    .await;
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
        let (mut first, mut second) = (Vec::new(), Vec::new());
        for _ in 0..11 {
            first.push(time(|tcp, is_client| tungstenite(tcp, is_client, batch)).await?);
            second.push(time(|tcp, is_client| soketto(tcp, is_client, batch)).await?);
        }
        print(
            &format!("An echo of 400 bytes, {batch} to a write"),
            &[("tokio-tungstenite", median(first)), ("soketto", median(second))],
        );
    }
    Ok(())
}
