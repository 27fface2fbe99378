//! Clients and servers, over real sockets on loopback.

mod calls;
mod extension;
mod lab;
mod limits;
mod mounting;
mod raw;
mod reconnecting;
mod reference;
mod tracing;
