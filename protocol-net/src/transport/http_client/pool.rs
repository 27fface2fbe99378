//! hyper's pool of connections that are kept alive, over our own way of connecting.

use std::io;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::Uri;
use http_body_util::Full;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::{Connected, Connection};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};

use crate::transport::io::Io;
use crate::transport::web::Web;

/// Many servers close an idle connection after five seconds, and a call that crosses that close is lost.
const IDLE_TIME: Duration = Duration::from_secs(4);

pub(super) type Pool = Client<Connector, Full<Bytes>>;

pub(super) fn pool(web: Web) -> Pool {
    let mut builder = Client::builder(TokioExecutor::new());
    builder
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(IDLE_TIME)
        .http1_title_case_headers(true);
    builder.build(Connector(web.into()))
}

#[derive(Clone)]
pub(super) struct Connector(std::sync::Arc<Web>);

impl tower_service::Service<Uri> for Connector {
    type Response = TokioIo<Box<dyn Io>>;
    type Error = io::Error;
    type Future = BoxFuture<'static, io::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Uri) -> Self::Future {
        let Self(web) = self.clone();
        Box::pin(async move { web.connect().await.map(TokioIo::new) })
    }
}

impl Connection for Box<dyn Io> {
    fn connected(&self) -> Connected {
        Connected::new()
    }
}
