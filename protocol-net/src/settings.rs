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
    /// How many of the peer's calls are handled at once: 256. One more gets [`OVERLOADED`](crate::OVERLOADED).
    pub max_handlers: usize,
    /// How many of our calls await a reply at once: 1,024. One more fails as overloaded.
    pub max_calls: usize,
    /// How long a call waits for its reply: 30 s.
    pub call_timeout: Duration,
    /// How many bytes wait to be written: 64 MiB. Past that a call fails as overloaded, and a reply
    /// or a notification closes the connection with 1008. Past half of it the peer's calls get
    /// [`OVERLOADED`](crate::OVERLOADED).
    pub max_outgoing_bytes: usize,
    /// How many bytes of notifications wait for a client to take them: 64 MiB. Past that they are
    /// dropped, and the stream says how many.
    pub max_notification_bytes: usize,
    /// How many connections a server has: 10,000. One more is closed with 1013.
    pub max_connections: usize,
    /// How long a connection has for its handshake, and then to log in: 30 s.
    pub login_timeout: Duration,
    /// A peer that is silent this long is pinged, and after as long again it is dead: 15 s.
    pub ping_interval: Duration,
    /// How long handlers may go on after a shutdown or a close: 5 s.
    pub grace: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            incoming: Limits::new(),
            outgoing: Limits::new(),
            max_handlers: 256,
            max_calls: 1024,
            call_timeout: Duration::from_secs(30),
            max_outgoing_bytes: 64 << 20,
            max_notification_bytes: 64 << 20,
            max_connections: 10_000,
            login_timeout: Duration::from_secs(30),
            ping_interval: Duration::from_secs(15),
            grace: Duration::from_secs(5),
        }
    }
}
