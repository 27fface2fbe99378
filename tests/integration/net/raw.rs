//! A peer that says whatever a test gives it.

use std::future::ready;

use futures_util::{SinkExt, StreamExt};
use moltzap_protocol::rpc::{Contract, Limits, Side};
use moltzap_protocol_net::{Host, Server, transport::WebSocket};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::{WebSocketStream, tungstenite::Message};

use super::lab::soon;

pub struct Raw<S = TcpStream>(pub WebSocketStream<S>);

pub async fn tcp(url: &str) -> TcpStream {
    TcpStream::connect(url.split('/').nth(2).unwrap()).await.unwrap()
}

/// The status and the body of the answer to `request`, such as `GET /`. Each header ends its line.
pub async fn http(url: &str, request: &str, headers: &str) -> (u16, String) {
    let (mut tcp, mut response) = (tcp(url).await, String::new());
    tcp.write_all(format!("{request} HTTP/1.0\r\n{headers}\r\n").as_bytes()).await.unwrap();
    soon(tcp.read_to_string(&mut response)).await.unwrap();
    (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
}

impl Raw {
    pub async fn connect(url: &str) -> Self {
        Self(tokio_tungstenite::client_async(url, tcp(url).await).await.unwrap().0)
    }

    pub async fn accept(listener: &TcpListener) -> Self {
        Self(tokio_tungstenite::accept_async(listener.accept().await.unwrap().0).await.unwrap())
    }
}

impl Raw<DuplexStream> {
    /// A client with no socket, for tests that pause the clock. The pipe holds 64 KiB.
    pub async fn in_memory<P: Contract>(server: &Server<P, impl Host<P>>) -> Self {
        let (near, far) = tokio::io::duplex(64 << 10);
        server.serve(WebSocket::new(far, Side::Server, Limits::new()));
        Self(WebSocketStream::from_raw_socket(near, Role::Client, None).await)
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> Raw<S> {
    pub async fn send(&mut self, text: impl ToString) {
        self.0.send(Message::text(text.to_string())).await.unwrap();
    }

    /// The next frame, or the code and the reason of the close.
    pub async fn next(&mut self) -> Result<Value, (u16, String)> {
        let is_news =
            |it: &Result<Message, _>| ready(!matches!(it, Ok(Message::Ping(_) | Message::Pong(_))));
        match soon(self.0.by_ref().filter(is_news).next()).await.unwrap().unwrap() {
            Message::Close(Some(it)) => Err((it.code.into(), it.reason.to_string())),
            message => Ok(message.to_text().unwrap().parse().unwrap()),
        }
    }

    pub async fn ask(&mut self, text: impl ToString) -> Value {
        self.send(text).await;
        self.next().await.unwrap()
    }
}
