//! Clients and servers, over real sockets on loopback.

mod calls;
mod extension;
mod guards;
pub mod lab;
mod limits;
mod mounting;
pub mod raw;
mod reconnecting;
mod reference;
mod tracing;
