//! One request as a connection of its own. No status is chosen before its first frame is known.

use std::error::Error;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::header::{self, HeaderValue};
use http::{Response, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Body;
use moltzap_protocol::rpc::Contract;

use super::body::{ResponseBody, events, of_text, whole};
use crate::engine::{Carrier, Link};
use crate::error::Closed;
use crate::lock::guarded;
use crate::server::handle::{Server, run};
use crate::server::host::Host;
use crate::server::request::{HttpRequest, plain_text};
use crate::transport::{Exchange, Role};

/// A connection that runs within its request's task. Most end there, and need no task of their own.
struct Inline {
    work: Option<BoxFuture<'static, Closed>>,
    link: Link,
}

impl Inline {
    fn poll(&mut self, cx: &mut Context<'_>) {
        self.work.take_if(|work| work.poll_unpin(cx).is_ready());
    }

    /// Lets the rest of the work go on by itself.
    fn detach(&mut self) {
        if let Some(work) = self.work.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(work);
        }
    }
}

/// hyper drops the work on a request whose client has gone.
impl Drop for Inline {
    fn drop(&mut self) {
        if self.work.is_some() {
            self.link.close(Closed::disconnected());
            self.detach();
        }
    }
}

impl<P: Contract, H: Host<P>> Server<P, H> {
    /// The body of a POST, or the status and the text with which it is refused.
    pub(super) async fn read_body<B>(
        &self,
        request: &HttpRequest,
        body: B,
    ) -> Result<Bytes, (StatusCode, String)>
    where
        B: Body<Error: Error + Send + Sync + 'static>,
    {
        // A web page can post a form or plain text to any site, but must ask before it posts JSON.
        let is_other_json = |it: &str| {
            let it = it.to_ascii_lowercase();
            it.strip_prefix("application/").is_some_and(|it| {
                matches!(it, "json" | "json-rpc" | "jsonrequest") || it.ends_with("+json")
            })
        };
        let is_json = |it: &str| it == "application/json" || is_other_json(it);
        if !request.listed_in(header::CONTENT_TYPE).next().is_some_and(is_json) {
            return Err((
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "A request needs the header `Content-Type: application/json`.".into(),
            ));
        }
        if request
            .listed_in(header::CONTENT_ENCODING)
            .any(|it| !it.eq_ignore_ascii_case("identity"))
        {
            return Err((
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "This server takes no compressed requests.".into(),
            ));
        }
        let most = self.settings.incoming.max_bytes();
        let too_large =
            || (StatusCode::PAYLOAD_TOO_LARGE, format!("A request may have {most} bytes."));
        if body.size_hint().lower() > most as u64 {
            return Err(too_large());
        }
        match tokio::time::timeout(self.settings.login_timeout, Limited::new(body, most).collect())
            .await
        {
            Ok(Ok(whole)) => Ok(whole.to_bytes()),
            Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
            Ok(Err(error)) => Err((
                StatusCode::BAD_REQUEST,
                format!("The request's body cannot be read: {error}"),
            )),
            Err(_) => Err((
                StatusCode::REQUEST_TIMEOUT,
                "The request's body has not come in time.".into(),
            )),
        }
    }

    /// Without a `body`, the response is a stream of events from the start.
    pub(super) async fn converse(
        &self,
        request: HttpRequest,
        body: Option<Bytes>,
    ) -> Response<ResponseBody> {
        let is_stream = body.is_none();
        let carrier =
            if is_stream || request.accepts_events() { Carrier::Events } else { Carrier::Json };
        let (served, place) = match self.open(carrier, request.into()) {
            Ok(opened) => opened,
            Err(cause) => return cut_short(&cause),
        };
        let (link, (exchange, frames)) = (place.link.clone(), Exchange::new(body));
        let work = run(served.clone(), Box::new(exchange), place).boxed();
        let mut inline = Inline { work: Some(work), link: link.clone() };
        let first = std::future::poll_fn(|cx| {
            inline.poll(cx);
            if is_stream { Poll::Ready(None) } else { frames.poll_next(cx) }
        });
        let first = first.await;
        inline.detach();

        let (mut head, ()) = Response::new(()).into_parts();
        let mut set =
            |name, value| drop(head.headers.insert(name, HeaderValue::from_static(value)));
        let (body, error) = match first {
            Some(reply) if let Role::Reply { error } = reply.role => {
                set(header::CONTENT_TYPE, "application/json");
                (whole(Bytes::from_owner(reply)), error)
            }
            None if !is_stream => {
                match link.close_cause().filter(|cause| cause.code != Closed::NORMAL) {
                    Some(cause) => return cut_short(&cause),
                    None => {
                        head.status = StatusCode::ACCEPTED;
                        (whole(Bytes::new()), None)
                    }
                }
            }
            first => {
                set(header::CONTENT_TYPE, "text/event-stream");
                set(header::CACHE_CONTROL, "no-cache");
                // Without this, nginx would hold the events back until it had a buffer full.
                set(header::HeaderName::from_static("x-accel-buffering"), "no");
                (events(first, frames, link, self.settings.ping_interval), None)
            }
        };
        guarded(|| self.host().respond(&served.connection, &mut head, error));
        Response::from_parts(head, body)
    }
}

/// The response to a request whose connection has been refused, or closed before it had a reply.
fn cut_short(cause: &Closed) -> Response<ResponseBody> {
    let status = match cause.code {
        Closed::TRY_LATER | Closed::GOING_AWAY => StatusCode::SERVICE_UNAVAILABLE,
        Closed::POLICY => StatusCode::FORBIDDEN,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    of_text(plain_text(status, format!("The request was not answered: {}", cause.reason)))
}
