//! One connection to the server under test. Every frame that comes is checked against its schema.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use moltzap_protocol::rpc::{Catalog, Frame, MalformedFrame, MethodInfo};
use moltzap_protocol::{decode_client_inbound, decode_server_inbound};
use moltzap_protocol_net::__private::{Dialer, Message, Socket};
use moltzap_protocol_net::Settings;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::Departure;

/// A server that sends more than this before one reply is flooding.
const MOST_FRAMES: usize = 2000;

pub(super) struct Line {
    socket: Socket,
    timeout: Duration,
    barriers: u64,
    pub(super) opened: Instant,
    /// The method of each request that has had no result.
    asked: HashMap<String, &'static MethodInfo>,
}

impl Line {
    pub(super) async fn open(dialer: &Dialer, timeout: Duration) -> Result<Self, Departure> {
        let mut settings = Settings::default();
        settings.login_timeout = timeout;
        let socket = dialer
            .websocket(&settings)
            .await
            .map_err(|error| Departure::new("a WebSocket", error))?;
        Ok(Self { socket, timeout, barriers: 0, opened: Instant::now(), asked: HashMap::new() })
    }

    pub(super) async fn send(&mut self, message: impl Into<Message>) -> Result<(), Departure> {
        let message = message.into();
        if let Ok(Ok(Frame::Request(request))) = message.to_text().map(decode_client_inbound) {
            self.asked.extend(request.id.as_str().map(|id| (id.to_owned(), request.call.info())));
        }
        match tokio::time::timeout(self.timeout, self.socket.send(message)).await {
            Ok(sent) => sent.map_err(|error| Departure::new("an open connection", error)),
            Err(_) => Err(Departure::new("a server that reads", "one that does not")),
        }
    }

    pub(super) async fn request(
        &mut self,
        id: &str,
        method: &str,
        params: &Value,
    ) -> Result<(), Departure> {
        self.send(
            json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string(),
        )
        .await
    }

    /// The next frame, or `None` if none comes in time.
    pub(super) async fn next(&mut self) -> Result<Option<Value>, Departure> {
        self.next_by(Instant::now() + self.timeout).await
    }

    /// So many frames, or those that come in time.
    pub(super) async fn take(&mut self, count: usize) -> Result<Vec<Value>, Departure> {
        let mut frames = Vec::new();
        while frames.len() < count
            && let Some(frame) = self.next().await?
        {
            frames.push(frame);
        }
        Ok(frames)
    }

    async fn next_by(&mut self, deadline: Instant) -> Result<Option<Value>, Departure> {
        while Instant::now() < deadline {
            let Ok(message) = timeout_at(deadline, self.socket.next()).await else { break };
            match message {
                Some(Ok(Message::Text(text))) => return self.checked(&text).map(Some),
                Some(Ok(Message::Binary(bytes))) => {
                    let text = MalformedFrame::check_utf8(&bytes);
                    return self
                        .checked(text.map_err(|it| Departure::new("a valid frame", it))?)
                        .map(Some);
                }
                Some(Ok(Message::Close(frame))) => {
                    return Err(Departure::new(
                        "an open connection",
                        format!("a close with {}", frame.map_or(1005, |it| it.code.into())),
                    ));
                }
                Some(Ok(_)) => {}
                Some(Err(error)) => return Err(Departure::new("an open connection", error)),
                None => return Err(Departure::new("an open connection", "its end")),
            }
        }
        Ok(None)
    }

    /// The frames before the reply with this id, and that reply.
    pub(super) async fn until_reply(&mut self, id: &str) -> Result<(Vec<Value>, Value), Departure> {
        let (mut before, deadline) = (Vec::new(), Instant::now() + self.timeout);
        while let Some(frame) = self.next_by(deadline).await?.filter(|_| before.len() < MOST_FRAMES)
        {
            if frame["id"] == id && frame.get("method").is_none() {
                return Ok((before, frame));
            }
            before.push(frame);
        }
        Err(Departure::new(
            format!("a reply to {id:?}"),
            format!("none in {:?}, after {} other frames", self.timeout, before.len()),
        ))
    }

    /// Pings, and gives what came before the reply, and the server's time if it told it.
    pub(super) async fn barrier(&mut self) -> Result<(Vec<Value>, Option<String>), Departure> {
        self.barriers += 1;
        let id = format!("barrier-{}", self.barriers);
        self.request(&id, "network/ping", &json!({})).await?;
        let (before, reply) = self.until_reply(&id).await?;
        Ok((before, reply["result"]["ts"].as_str().map(str::to_owned)))
    }

    pub(super) async fn close(mut self) {
        // The connection ends either way.
        let _ = tokio::time::timeout(self.timeout, self.socket.close(None)).await;
    }

    fn checked(&mut self, text: &str) -> Result<Value, Departure> {
        let invalid = |cause: &dyn std::fmt::Display| {
            Departure::new("a valid frame", format!("{cause}: {text}"))
        };
        let frame: Value = text.parse().map_err(|error| invalid(&error))?;
        // An error may have a null id, which no decoder takes.
        if frame.get("id") == Some(&Value::Null) {
            let mut with_id = frame.clone();
            with_id["id"] = "".into();
            return match decode_server_inbound(&with_id.to_string()) {
                Ok(Frame::Error(_)) => Ok(frame),
                _ => Err(invalid(&"a null id outside a valid error")),
            };
        }
        if let Frame::Success(success) =
            decode_server_inbound(text).map_err(|error| invalid(&error))?
            && let Some(method) = success.id.as_str().and_then(|id| self.asked.remove(id))
        {
            method
                .check_result(&success.result)
                .map_err(|fault| invalid(&fault.under("result")))?;
        }
        Ok(frame)
    }
}
