//! The body of a response: some text, or a stream of events.

use std::convert::Infallible;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream, StreamExt};
use http::Response;
use http_body_util::{Either, Full, StreamBody};
use hyper::body::Frame;

use crate::engine::Link;
use crate::error::Closed;
use crate::transport::{Frames, Outgoing};

pub(super) type ResponseBody =
    Either<Full<Bytes>, StreamBody<BoxStream<'static, Result<Frame<Bytes>, Infallible>>>>;

pub(super) fn whole(bytes: impl Into<Bytes>) -> ResponseBody {
    Either::Left(Full::new(bytes.into()))
}

pub(super) fn of_text(response: Response<String>) -> Response<ResponseBody> {
    response.map(whole)
}

/// hyper drops a response whose client has gone, and that closes its connection.
struct Listener {
    frames: Frames,
    link: Link,
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.link.close(Closed::disconnected());
    }
}

/// An event for `first`, and for each of `frames`. A comment every `pause` keeps a proxy from
/// taking a quiet stream for a dead one.
pub(super) fn events(
    first: Option<Outgoing>,
    frames: Frames,
    link: Link,
    pause: Duration,
) -> ResponseBody {
    let event = |frame: Outgoing| format!("data: {}\n\n", frame.as_line());
    let comment = || ":\n\n".to_owned();
    let later = stream::unfold(Listener { frames, link }, move |listener| async move {
        let next = std::future::poll_fn(|cx| listener.frames.poll_next(cx));
        let text = match tokio::time::timeout(pause, next).await {
            Ok(frame) => event(frame?),
            Err(_quiet) => comment(),
        };
        Some((text, listener))
    });
    let texts = stream::iter([first.map_or_else(comment, event)]).chain(later);
    Either::Right(StreamBody::new(texts.map(|text| Ok(Frame::data(text.into()))).boxed()))
}
