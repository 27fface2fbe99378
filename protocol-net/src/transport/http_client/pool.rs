//! hyper's pool of connections that are kept alive, over our own way of connecting.

use std::io;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::Uri;
use http_body_util::Full;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::{Connected, Connection};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::sync::Semaphore;

use crate::settings::Settings;
use crate::transport::io::{Io, with_write_timeout};
use crate::transport::web::Web;

/// Many servers close an idle connection after five seconds, and a call that crosses that close is lost.
const IDLE_TIME: Duration = Duration::from_secs(4);

/// Each call in flight takes a socket, and many systems give a process only 1,024.
pub(super) const MOST_CALLS_IN_FLIGHT: usize = 256;

/// The pool goes on connecting in the background when its request has found another socket meanwhile,
/// so the number of calls does not bound these.
const MOST_CONNECTING: usize = 64;

pub(super) type Pool = Client<Connector, Full<Bytes>>;

pub(super) fn pool(web: Web, settings: &Settings) -> Pool {
    let mut builder = Client::builder(TokioExecutor::new());
    builder
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(IDLE_TIME)
        .pool_max_idle_per_host(MOST_CALLS_IN_FLIGHT)
        .http1_title_case_headers(true);
    builder.build(Connector {
        web: web.into(),
        turns: Semaphore::new(MOST_CONNECTING).into(),
        connect_timeout: settings.login_timeout,
        stall_timeout: settings.stall_timeout,
    })
}

#[derive(Clone)]
pub(super) struct Connector {
    web: Arc<Web>,
    turns: Arc<Semaphore>,
    connect_timeout: Duration,
    stall_timeout: Duration,
}

impl Connector {
    async fn connect(self) -> io::Result<TokioIo<Box<dyn Io>>> {
        let _turn = self.turns.acquire().await;
        let socket = tokio::time::timeout(self.connect_timeout, self.web.connect()).await??;
        // hyper goes on writing a request that has been given up, in a task of its own.
        Ok(TokioIo::new(Box::new(with_write_timeout(socket, self.stall_timeout))))
    }
}

impl tower_service::Service<Uri> for Connector {
    type Response = TokioIo<Box<dyn Io>>;
    type Error = io::Error;
    type Future = BoxFuture<'static, io::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Uri) -> Self::Future {
        Box::pin(self.clone().connect())
    }
}

impl Connection for Box<dyn Io> {
    fn connected(&self) -> Connected {
        Connected::new()
    }
}
