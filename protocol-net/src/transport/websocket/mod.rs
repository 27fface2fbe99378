//! WebSocket, after its handshake.
//!
//! tungstenite reads and writes each frame's header. The buffers are ours, because its own stream
//! logs whole messages and keeps its buffers at their largest size. `docs/benchmarks.md` has the
//! other crates that were measured.

mod frame;
mod handshake;
mod reading;
mod socket;
mod writing;

pub(super) use handshake::handshake;
pub use socket::WebSocket;
