//! One POST, and the frames of its response.

use std::error::Error;
use std::num::NonZeroUsize;
use std::ops::Range;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Request, Response};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::Incoming;
use sse_core::{SseDecoder, SseEvent};
use tokio::sync::{mpsc, oneshot};

use super::pool::{Pool, pool};
use super::single::read_body;
use crate::error::{CallError, Closed};
use crate::settings::Settings;
use crate::transport::outgoing::{Outgoing, Role};
use crate::transport::traits::BATCH_BYTES;
use crate::transport::web::Web;

/// An error keeps so many characters of a response's body.
const LONGEST_QUOTE: usize = 2000;

pub(super) enum News {
    Frame(Bytes),
    /// The response has ended. Whichever of these calls it has not answered fail with this error.
    Ended(Range<u64>, CallError),
}

/// What every POST of a client needs.
pub(super) struct Poster {
    web: Web,
    pool: Pool,
    max_bytes: usize,
    news: mpsc::Sender<News>,
}

impl Poster {
    pub(super) fn new(web: Web, settings: &Settings, news: mpsc::Sender<News>) -> Self {
        let max_bytes = settings.incoming.max_bytes();
        Self { pool: pool(web.clone(), settings), web, max_bytes, news }
    }

    /// `taken` is dropped once the server has taken the frame, or has failed to.
    pub(super) async fn post(&self, frame: Outgoing, taken: Option<oneshot::Sender<()>>) {
        let calls = if let Role::Calls(calls) = &frame.role { calls.clone() } else { 0..0 };
        let response = self.request(frame).await;
        drop(taken);
        let outcome = match response {
            Ok(response) => self.read(response).await,
            Err(lost) => lost.into(),
        };
        if !calls.is_empty() || !matches!(outcome, CallError::Refused { status: 200..300, .. }) {
            self.tell(News::Ended(calls, outcome)).await;
        }
    }

    async fn request(&self, frame: Outgoing) -> Result<Response<Incoming>, Closed> {
        // The pool needs a whole URL, though our connector has no use for it.
        let site = &self.web.site;
        let mut request = Request::post(format!("http://{}{}", site.authority, site.path))
            .header(CONTENT_TYPE, "application/json")
            .header(ACCEPT, "application/json, text/event-stream")
            .body(Full::new(Bytes::from_owner(frame)))
            .map_err(|error| lost(&error))?;
        request.headers_mut().extend(self.web.headers());
        self.pool.request(request).await.map_err(|error| lost(&error))
    }

    /// Passes the frames of `response` on, and gives the error for a call that is not among them.
    async fn read(&self, response: Response<Incoming>) -> CallError {
        let status = response.status().as_u16();
        let media_type = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let is =
            |wanted: &str| media_type.is_some_and(|it| it.to_ascii_lowercase().contains(wanted));
        let body = if is("text/event-stream") {
            self.read_events(response.into_body())
                .await
                .map(|()| "its events have ended with no reply".to_owned())
        } else if is("json") || response.status().is_success() {
            self.read_json(response.into_body()).await
        } else {
            read_body(response).await.map(|(_, body)| body).map_err(|error| lost(&error))
        };
        body.map_or_else(Into::into, |body| CallError::Refused {
            status,
            body: format!("{body:.LONGEST_QUOTE$}"),
        })
    }

    /// Gives the start of the body.
    async fn read_json(&self, body: Incoming) -> Result<String, Closed> {
        let whole = Limited::new(body, self.max_bytes).collect().await.map_err(|error| {
            if error.is::<LengthLimitError>() {
                Closed::too_big(self.max_bytes)
            } else {
                lost(&*error)
            }
        });
        let frame = whole?.to_bytes();
        let start = String::from_utf8_lossy(&frame[..frame.len().min(LONGEST_QUOTE)]).into_owned();
        if !frame.trim_ascii().is_empty() {
            self.tell(News::Frame(frame)).await;
        }
        Ok(start)
    }

    async fn read_events(&self, mut body: Incoming) -> Result<(), Closed> {
        let fresh = || SseDecoder::with_limit(NonZeroUsize::MIN.saturating_add(self.max_bytes));
        let mut decoder = fresh();
        while let Some(piece) = body.frame().await {
            let mut bytes = piece.map_err(|error| lost(&error))?.into_data().unwrap_or_default();
            while let Some(event) = decoder.next(&mut bytes) {
                if let SseEvent::Message(event) =
                    event.map_err(|_| Closed::too_big(self.max_bytes))?
                    && event.event == "message"
                    && !event.data.trim().is_empty()
                {
                    // The decoder would give every later event as much room as the largest so far.
                    if event.data.len() > BATCH_BYTES {
                        decoder = fresh();
                    }
                    self.tell(News::Frame(event.data.into())).await;
                }
            }
        }
        Ok(())
    }

    async fn tell(&self, news: News) {
        let _client_has_gone = self.news.send(news).await;
    }
}

/// hyper's own message says little, and has the cause as its source.
fn lost(error: &(dyn Error + 'static)) -> Closed {
    let root =
        std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error);
    Closed::new(Closed::LOST, root.to_string())
}
