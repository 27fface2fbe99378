//! The limits of a connection.

use std::time::Duration;

use moltzap_protocol::rpc::Limits;

/// Every limit, for a client or a server. Start from the default, and set the fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// The size and depth of a frame that is read: 16 MiB, 128 levels. A larger one closes the
    /// connection with 1009, and a deeper one gets an error.
    pub incoming: Limits,
    /// The same for a frame that is written. One past them is not sent.
    pub outgoing: Limits,
    /// How many of the peer's calls are handled at once: 256. More wait their turn.
    pub max_handlers: usize,
    /// How much memory the peer's waiting calls and notifications may take: 32 MiB. Past that we
    /// stop reading, or refuse calls with [`OVERLOADED`](crate::OVERLOADED) if we await a reply ourselves.
    pub max_waiting_bytes: usize,
    /// How long a handler may take: 5 minutes. Its caller then gets an internal error. This does not
    /// hold for a method that is `long_running`, nor after `cx.lift_deadline()`, nor while the
    /// handler waits for a call of its own.
    pub handler_timeout: Duration,
    /// How many of our calls await a reply at once: 1,024. More wait their turn.
    pub max_calls: usize,
    /// How long a call of ours waits for its turn and its reply, and one of the peer's for its turn: 30 s.
    pub call_timeout: Duration,
    /// How many bytes of calls, and how many of notifications, wait to be written: 64 MiB. Past that
    /// a call waits, and a notification fails as [`Full`](crate::SendError::Full). While replies and
    /// notifications take over half of it, no further handler is started.
    pub max_outgoing_bytes: usize,
    /// How many bytes wait to be written by all connections of a server together: 1 GiB. Past that,
    /// `max_outgoing_bytes` is 64 KiB for each. A message that goes to many peers counts once.
    pub max_total_outgoing_bytes: usize,
    /// How long a peer may take none of the bytes that wait for it: 30 s. It is then closed with 1008.
    pub stall_timeout: Duration,
    /// How much memory the notifications that a client has not yet taken may use: 64 MiB. Past that
    /// they are dropped, and the stream says how many.
    pub max_notification_bytes: usize,
    /// How many connections a server has: 10,000. One more is closed with 1013.
    pub max_connections: usize,
    /// How long a connection has for its handshake, and then to log in: 30 s. A client gives
    /// each step of `on_connect` as long.
    pub login_timeout: Duration,
    /// A peer that is silent this long is pinged, and after as long again it is dead: 15 s.
    pub ping_interval: Duration,
    /// How long handlers may go on after a shutdown or a close: 5 s.
    pub grace: Duration,
    /// How many subscriptions a connection has: 1,024. The call that asks for one more fails.
    pub max_subscriptions: usize,
    /// Which of the peer's calls and notifications may be handled at the same time: all.
    pub order: Order,
}

/// Handlers always start in wire order. This says which must also have ended before the next starts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// None. They all run side by side.
    #[default]
    SideBySide,
    /// That of a notification, so that a change is applied before any later request. Calls still run
    /// side by side.
    NotificationsFirst,
    /// Every one.
    OneAtATime,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            incoming: Limits::new(),
            outgoing: Limits::new(),
            max_handlers: 256,
            max_waiting_bytes: 32 << 20,
            handler_timeout: Duration::from_secs(300),
            max_calls: 1024,
            call_timeout: Duration::from_secs(30),
            max_outgoing_bytes: 64 << 20,
            max_total_outgoing_bytes: 1 << 30,
            stall_timeout: Duration::from_secs(30),
            max_notification_bytes: 64 << 20,
            max_connections: 10_000,
            login_timeout: Duration::from_secs(30),
            ping_interval: Duration::from_secs(15),
            grace: Duration::from_secs(5),
            max_subscriptions: 1024,
            order: Order::SideBySide,
        }
    }
}
