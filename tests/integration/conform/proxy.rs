//! The reference server behind a proxy that changes what passes.

use std::sync::{Arc, Mutex};

use futures_util::{SinkExt, StreamExt};
use moltzap_protocol_testkit::server::ReferenceServer;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::{Error, Message, protocol::WebSocketConfig};

#[derive(Clone, Copy)]
pub enum Change {
    /// These frames of the server's do not arrive.
    Lose(fn(&Value, &Seen) -> bool),
    /// This notification arrives twice.
    Double(&'static str),
    /// This notification also reaches the connections that have been told of no task.
    Leak(&'static str),
    /// The first error code becomes the second.
    Recode(i32, i32),
    /// A frame of the server's is followed by another.
    Follow(fn(&Value, &Seen) -> Option<Value>),
    /// Edits each frame of the server's.
    Edit(fn(&mut Value, &Seen)),
    /// Edits the replies to this method, given the params.
    Reply(&'static str, fn(&mut Value, &Value, &Seen)),
    /// Edits each frame of a client's.
    Read(fn(&mut Value, &Seen)),
    /// The first text becomes the second in a client's frames.
    Misread(&'static str, &'static str),
    /// A client's frame of over so many bytes does not arrive.
    Swallow(usize),
    /// The first HTTP status becomes the second.
    Status(u16, u16),
    /// Each frame of the server's comes so much later.
    Delay(std::time::Duration),
    /// These messages stand in for each frame of the server's.
    Babble(fn() -> Vec<Message>),
}

/// The frames so far, of both directions. A close is `null`.
pub struct Seen<'a> {
    pub here: &'a [Value],
    pub anywhere: &'a [Value],
    /// The HTTP responses so far.
    pub posted: &'a str,
}

pub fn with_method<'a>(frames: &'a [Value], method: &str) -> Vec<&'a Value> {
    frames.iter().filter(|frame| frame["method"] == method).collect()
}

#[derive(Default)]
struct Traffic {
    frames: Vec<Value>,
    posted: String,
    lines: Vec<(Vec<Value>, mpsc::UnboundedSender<Message>)>,
}

struct Proxy {
    server: ReferenceServer,
    changes: Vec<Change>,
    traffic: Mutex<Traffic>,
}

/// Gives the URL. The proxy ends with the runtime.
pub async fn start(changes: &[Change]) -> String {
    let server = ReferenceServer::start().await.unwrap();
    let proxy = Arc::new(Proxy { server, changes: changes.into(), traffic: Mutex::default() });
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("ws://{}/ws", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            tokio::spawn(Arc::clone(&proxy).relay(client));
        }
    });
    url
}

impl Proxy {
    async fn relay(self: Arc<Self>, client: TcpStream) -> Result<(), Error> {
        let server = TcpStream::connect(self.server.url().split('/').nth(2).unwrap()).await?;
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        let mut first = *b"GET /ws";
        client.peek(&mut first).await?;
        if first != *b"GET /ws" {
            return Ok(self.relay_http(client, server).await?);
        }
        let ended = self.relay_websocket(client, server).await;
        self.traffic.lock().unwrap().frames.push(Value::Null);
        ended
    }

    async fn relay_http(&self, client: TcpStream, server: TcpStream) -> std::io::Result<()> {
        let ((mut request, mut client), (mut response, mut server)) =
            (client.into_split(), server.into_split());
        tokio::spawn(async move { tokio::io::copy(&mut request, &mut server).await });
        let mut start = [0; "HTTP/1.1 200".len()];
        response.read_exact(&mut start).await?;
        let mut start = String::from_utf8_lossy(&start).into_owned();
        for change in &self.changes {
            if let Change::Status(from, to) = change {
                start = start.replace(&from.to_string(), &to.to_string());
            }
        }
        client.write_all(start.as_bytes()).await?;
        let mut buffer = [0; 4096];
        while let length @ 1.. = response.read(&mut buffer).await? {
            self.traffic.lock().unwrap().posted += &String::from_utf8_lossy(&buffer[..length]);
            client.write_all(&buffer[..length]).await?;
        }
        Ok(())
    }

    async fn relay_websocket(&self, client: TcpStream, server: TcpStream) -> Result<(), Error> {
        let (mut server, _) = tokio_tungstenite::client_async(self.server.url(), server).await?;
        let mut client = tokio_tungstenite::accept_async_with_config(
            client,
            Some(WebSocketConfig::default().max_frame_size(None)),
        )
        .await?;
        let (sender, mut outgoing) = mpsc::unbounded_channel();
        let line = {
            let lines = &mut self.traffic.lock().unwrap().lines;
            lines.push((Vec::new(), sender));
            lines.len() - 1
        };
        loop {
            tokio::select! {
                Some(message) = outgoing.recv() => {
                    if let [Change::Delay(delay)] = self.changes[..] {
                        tokio::time::sleep(delay).await;
                    }
                    client.send(message).await?;
                }
                message = client.next() => match message.ok_or(Error::ConnectionClosed)?? {
                    Message::Text(text) if self.changes.iter().any(|it| matches!(it, Change::Swallow(most) if text.len() > *most)) => {}
                    Message::Text(text) => server.send(self.read(line, text.to_string()).into()).await?,
                    Message::Close(_) => return Ok(()),
                    other => server.send(other).await?,
                },
                message = server.next() => {
                    match message.ok_or(Error::ConnectionClosed)?? {
                        Message::Text(text) => self.write(line, text.parse().unwrap()),
                        Message::Close(frame) => return client.close(frame).await,
                        _ => {}
                    }
                }
            }
        }
    }

    fn read(&self, line: usize, mut text: String) -> String {
        let traffic = &mut *self.traffic.lock().unwrap();
        let seen = Seen {
            here: &traffic.lines[line].0,
            anywhere: &traffic.frames,
            posted: &traffic.posted,
        };
        let original = text.parse::<Value>().ok().filter(Value::is_object);
        for change in &self.changes {
            match (change, original.clone()) {
                (Change::Misread(from, to), _) => text = text.replace(from, to),
                (Change::Read(edit), Some(mut frame)) => {
                    edit(&mut frame, &seen);
                    // Otherwise the spelling is kept.
                    if Some(&frame) != original.as_ref() {
                        text = frame.to_string();
                    }
                }
                _ => {}
            }
        }
        original.into_iter().for_each(|frame| traffic.note(line, frame));
        text
    }

    fn write(&self, line: usize, original: Value) {
        let traffic = &mut *self.traffic.lock().unwrap();
        let (here, client) = &traffic.lines[line];
        let (seen, mut frame) =
            (Seen { here, anywhere: &traffic.frames, posted: &traffic.posted }, original.clone());
        let (mut is_lost, mut extra) = (false, Vec::new());
        let message = |frame: &Value| Message::text(frame.to_string());
        for change in &self.changes {
            match *change {
                Change::Lose(is_one) => is_lost |= is_one(&frame, &seen),
                Change::Double(method) if frame["method"] == method => extra.push(message(&frame)),
                Change::Leak(method) if frame["method"] == method => {
                    for (frames, other) in &traffic.lines {
                        if with_method(frames, "task/created").is_empty() {
                            _ = other.send(message(&frame));
                        }
                    }
                }
                Change::Recode(from, to) if frame["error"]["code"] == from => {
                    frame["error"] = json!({ "code": to, "message": "Refused" });
                }
                Change::Follow(next) => extra.extend(next(&frame, &seen).as_ref().map(message)),
                Change::Edit(edit) => edit(&mut frame, &seen),
                Change::Reply(method, edit) if frame.get("method").is_none() => {
                    let request = here.iter().rfind(|it| it["id"] == frame["id"]);
                    if let Some(request) = request.filter(|it| it["method"] == method) {
                        edit(&mut frame, &request["params"], &seen);
                    }
                }
                Change::Babble(messages) => (is_lost, extra) = (true, messages()),
                _ => {}
            }
        }
        for message in (!is_lost).then(|| message(&frame)).into_iter().chain(extra) {
            _ = client.send(message);
        }
        traffic.note(line, original);
    }
}

impl Traffic {
    fn note(&mut self, line: usize, frame: Value) {
        // Most frames are the barriers' pings, and no change looks back at those.
        if !frame["id"].as_str().is_some_and(|id| id.starts_with("barrier")) {
            self.lines[line].0.push(frame.clone());
            self.frames.push(frame);
        }
    }
}
