//! What becomes of each HTTP request. It is the same on a listener and in a router.

use std::error::Error;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use http::header::{self, HeaderValue};
use http::{Method, Request, Response, StatusCode};
use http_body_util::BodyExt;
use hyper::body::Body;
use moltzap_protocol::rpc::Contract;

use super::body::{ResponseBody, of_text};
use super::tenure::Tenure;
use crate::server::handle::Server;
use crate::server::host::Host;
use crate::server::request::{Admission, HttpRequest, plain_text};

impl<P: Contract, H: Host<P>> Server<P, H> {
    /// HTTP POST and the WebSocket upgrade, to mount as `Router::new().route("/rpc", server.route())`.
    ///
    /// Serve the router with [`Self::listen_with`], or set `TCP_NODELAY` on the listener's sockets
    /// yourself. Without it, small frames wait for one another.
    #[cfg(feature = "axum")]
    pub fn route<S: Clone + Send + Sync + 'static>(&self) -> axum::routing::MethodRouter<S> {
        let server = self.clone();
        axum::routing::any(move |mut request: axum::extract::Request| {
            let tenure = request.extensions_mut().remove();
            server.clone().respond_to(request, tenure).boxed()
        })
    }

    pub(super) async fn respond_to<B>(
        self,
        request: Request<B>,
        tenure: Option<Tenure>,
    ) -> Response<ResponseBody>
    where
        B: Body<Data: Send, Error: Error + Send + Sync + 'static> + Send + Unpin + 'static,
    {
        let (head, mut body) = request.into_parts();
        let address = tenure.as_ref().map(Tenure::address);
        #[cfg(feature = "axum")]
        let address =
            address.or(head.extensions.get().map(|it: &axum::extract::ConnectInfo<_>| it.0));
        let request = HttpRequest { head, address };
        let settle = || tenure.iter().for_each(Tenure::settle);

        let mut is_sending = !request.headers().contains_key(header::EXPECT);
        let refusal = match self.admit(&request).await {
            Admission::Answer(response) => response,
            Admission::OpenStream => {
                settle();
                return self.converse(request, None).await;
            }
            Admission::Serve if request.method() == Method::POST => {
                // A body of unknown length is found too large only once its client has had leave to send.
                let has_no_length = body.size_hint().exact().is_none();
                match self.read_body(&request, &mut body).await {
                    Ok(body) => {
                        settle();
                        return self.converse(request, Some(body)).await;
                    }
                    Err((status, cause)) => {
                        is_sending |= has_no_length && status == StatusCode::PAYLOAD_TOO_LARGE;
                        plain_text(status, cause)
                    }
                }
            }
            Admission::Serve if request.is_websocket() && request.method() == Method::GET => {
                return of_text(self.upgrade(request));
            }
            Admission::Serve => wrong_method(&request),
        };
        // A socket that is closed with unread bytes is reset, and a client that is still sending would
        // see that in place of the refusal. One that still waits for leave to send is not given it.
        if !body.is_end_stream() && is_sending {
            let discard = async move { while let Some(Ok(_)) = body.frame().await {} };
            tokio::spawn(tokio::time::timeout(self.settings.grace, discard));
        }
        of_text(refusal)
    }

    async fn admit(&self, request: &HttpRequest) -> Admission {
        if let Err(foreign) = self.options.origins.check(request.headers()) {
            return Admission::answer(StatusCode::FORBIDDEN, foreign.to_string());
        }
        let admission =
            AssertUnwindSafe(async { self.host().accept(request).await }).catch_unwind();
        match tokio::time::timeout(self.settings.login_timeout, admission).await {
            Ok(Ok(admission)) => admission,
            Ok(Err(_)) | Err(_) => {
                tracing::error!("`Host::accept` has panicked, or has not ended in time");
                Admission::answer(
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "The server could not decide about this request.",
                )
            }
        }
    }
}

/// GET is right for a WebSocket, so a plain one only lacks the upgrade.
fn wrong_method(request: &HttpRequest) -> Response<String> {
    let is_plain_get = request.method() == Method::GET && !request.accepts_events();
    let status =
        if is_plain_get { StatusCode::BAD_REQUEST } else { StatusCode::METHOD_NOT_ALLOWED };
    let mut response = plain_text(
        status,
        "This is a JSON-RPC server. POST a request as application/json, or open a WebSocket.",
    );
    response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("POST"));
    response
}
