//! One connection to the server under test. Every frame that comes is checked against its schema.

use std::collections::HashMap;
use std::future::poll_fn;
use std::task::{Poll, ready};
use std::time::Duration;

use moltzap_protocol::rpc::{Catalog, Frame, Limits, MalformedFrame, MethodInfo};
use moltzap_protocol::{decode_client_inbound, decode_server_inbound};
use moltzap_protocol_net::transport::{Dialer, Transport, WebSocket};
use moltzap_protocol_net::{Closed, Settings};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::Departure;
use super::options::Spoken;

/// A server that sends more than this before one reply is flooding.
const MOST_FRAMES: usize = 2000;

/// No step of ours causes a larger frame, nor more bytes than this on one connection.
const MOST_BYTES: usize = 8 << 20;

/// What a check sends.
#[derive(Clone)]
pub(super) enum Message {
    Text(String),
    Binary(Vec<u8>),
}

impl Message {
    pub(super) fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Binary(bytes) => bytes,
        }
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

pub(super) struct Line {
    socket: WebSocket,
    /// The bytes that have come since we last sent something.
    received: usize,
    timeout: Duration,
    protocol: Spoken,
    barriers: u64,
    pub(super) opened: Instant,
    /// The method of each request that has had no result.
    asked: HashMap<String, &'static MethodInfo>,
}

impl Line {
    pub(super) async fn open(
        dialer: &Dialer,
        protocol: Spoken,
        timeout: Duration,
    ) -> Result<Self, Departure> {
        let mut settings = Settings::default();
        settings.login_timeout = timeout;
        settings.incoming = Limits::new().with_max_bytes(MOST_BYTES);
        let socket = dialer
            .websocket(&settings)
            .await
            .map_err(|error| Departure::new("a WebSocket", error))?;
        Ok(Self {
            socket,
            received: 0,
            timeout,
            protocol,
            barriers: 0,
            opened: Instant::now(),
            asked: HashMap::new(),
        })
    }

    pub(super) async fn send(&mut self, message: impl Into<Message>) -> Result<(), Departure> {
        let message = message.into();
        if let Ok(Ok(Frame::Request(request))) =
            str::from_utf8(message.as_bytes()).map(decode_client_inbound)
        {
            self.asked.extend(request.id.as_str().map(|id| (id.to_owned(), request.call.info())));
        }
        self.received = 0;
        let write = async {
            match message {
                Message::Binary(bytes) => self.socket.write_binary(&bytes).await,
                Message::Text(text) => {
                    self.socket.send(text.into());
                    poll_fn(|cx| self.socket.poll_flush(cx)).await
                }
            }
        };
        match tokio::time::timeout(self.timeout, write).await {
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

    /// The model says nothing of the notifications that an extension adds, so they are passed over.
    async fn next_by(&mut self, deadline: Instant) -> Result<Option<Value>, Departure> {
        while let Some(bytes) = self.receive_by(deadline).await? {
            let text = MalformedFrame::check_utf8(&bytes)
                .map_err(|it| Departure::new("a valid frame", it))?;
            match self.checked(text) {
                Err(_) if (self.protocol.is_added_notification)(text) => {}
                checked => return checked.map(Some),
            }
        }
        Ok(None)
    }

    async fn receive_by(&mut self, deadline: Instant) -> Result<Option<Vec<u8>>, Departure> {
        let receive = poll_fn(|cx| {
            let received = self.socket.poll_receive(cx).map_ok(|it| it.as_bytes().to_vec());
            if received.is_pending() {
                // The server's pings need their pongs.
                ready!(self.socket.poll_flush(cx))?;
                return Poll::Pending;
            }
            received
        });
        let bytes = match timeout_at(deadline, receive).await {
            Ok(Ok(bytes)) if Instant::now() < deadline => bytes,
            Ok(Err(closed)) if closed.code == Closed::LOST => {
                return Err(Departure::new("an open connection", "its end"));
            }
            Ok(Err(Closed { code, reason, .. })) => {
                return Err(Departure::new(
                    "an open connection",
                    format!("a close with {code} {reason}").trim_end(),
                ));
            }
            Ok(Ok(_)) | Err(_) => return Ok(None),
        };
        self.received += bytes.len();
        if self.received > MOST_BYTES {
            return Err(Departure::new(
                "only the frames that are due",
                format!("over {} MiB of others", MOST_BYTES >> 20),
            ));
        }
        Ok(Some(bytes))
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
        let cause = Closed::new(Closed::NORMAL, "");
        // Polling it once writes the close frame. The connection ends either way.
        poll_fn(|cx| Poll::Ready(self.socket.poll_close(cx, &cause).is_ready())).await;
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
