//! Clients and servers, over real sockets on loopback.

mod backpressure;
mod calls;
mod closing;
mod extension;
mod guards;
pub mod lab;
mod limits;
mod loaded;
mod mounting;
pub mod raw;
mod reconnecting;
mod reference;
mod standard;
mod tracing;
