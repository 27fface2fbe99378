//! A downstream crate under the strictest lints. Its only dependency is ours, renamed.
#![deny(warnings, missing_docs, missing_debug_implementations, clippy::pedantic)]
#![forbid(unsafe_code)]
#![allow(clippy::wildcard_imports, reason = "`dsl::*` is a prelude")]

#[cfg(feature = "extension")]
pub mod extension;
pub mod ordinary_rust;
pub mod shadowed;
pub mod shop;

/// Runs a future that never waits.
#[cfg(test)]
fn now<T>(future: impl Future<Output = T>) -> T {
    use std::task::{Context, Poll, Waker};
    match std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => panic!("the future waits"),
    }
}
