//! Clients and servers, over real sockets on loopback.

mod backpressure;
mod calls;
mod children;
mod closing;
mod control;
mod extension;
mod fairness;
mod guards;
pub mod lab;
mod limits;
mod loaded;
mod mounting;
pub mod raw;
mod reconnecting;
mod reference;
mod standard;
mod stock;
mod tracing;
mod transports;
mod web;
