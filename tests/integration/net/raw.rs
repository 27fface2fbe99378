//! A peer that says whatever a test gives it.

use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::{WebSocketStream, tungstenite::Message};

use super::lab::soon;

pub struct Raw(pub WebSocketStream<TcpStream>);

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

    pub async fn send(&mut self, text: impl ToString) {
        self.0.send(Message::text(text.to_string())).await.unwrap();
    }

    /// The next frame, or the code and the reason of the close.
    pub async fn next(&mut self) -> Result<Value, (u16, String)> {
        loop {
            match soon(self.0.next()).await.unwrap().unwrap() {
                Message::Text(text) => return Ok(text.parse().unwrap()),
                Message::Close(Some(it)) => return Err((it.code.into(), it.reason.to_string())),
                _ => {}
            }
        }
    }

    pub async fn ask(&mut self, text: impl ToString) -> Value {
        self.send(text).await;
        self.next().await.unwrap()
    }
}
