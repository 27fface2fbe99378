//! A client over HTTP. Each frame is a POST, and its response is JSON or a stream of events.

mod pool;
mod post;
mod posts;
pub(super) mod single;

pub(super) use posts::Posts;
