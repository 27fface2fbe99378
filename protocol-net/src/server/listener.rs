//! Accepts HTTP connections, within bounds. One that becomes a WebSocket leaves them.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::pin::pin;
use std::time::Duration;

use http::{Request, Response};
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use moltzap_protocol::rpc::Contract;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::timeout;

use super::handle::Server;
use super::host::Host;
use crate::settings::Settings;
use crate::transport::tune;

/// So many sockets may not yet be WebSockets. The oldest makes room for one more, so that sockets
/// which say nothing cannot keep a real client out.
const MOST_NEWCOMERS: usize = 1024;

/// How long to pause when the system has no socket to give.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// The most that is held of a request's head.
const LARGEST_HEAD: usize = 64 << 10;

impl<P: Contract, H: Host<P>> Server<P, H> {
    /// Accepts WebSockets, on any path, until [`Self::shutdown`].
    pub async fn listen(self, listener: TcpListener) {
        let server = self.clone();
        self.accept(
            listener,
            service_fn(move |request| std::future::ready(Ok(server.upgrade(request)))),
        )
        .await;
    }

    /// As [`Self::listen`], with each request going to `router`, in which [`Self::route`] is mounted.
    #[cfg(feature = "axum")]
    pub async fn listen_with(self, listener: TcpListener, router: axum::Router) {
        self.accept(listener, hyper_util::service::TowerToHyperService::new(router)).await;
    }

    async fn accept<S, B>(&self, listener: TcpListener, service: S)
    where
        S: Service<Request<Incoming>, Response = Response<B>, Error = Infallible, Future: Send>
            + Clone
            + Send
            + 'static,
        B: Body<Data: Send, Error: std::error::Error + Send + Sync> + Send + 'static,
    {
        // Dropping the set ends the sockets that are in it.
        let mut newcomers = JoinSet::new();
        let mut by_age = VecDeque::<AbortHandle>::new();
        let mut shutdown = pin!(self.registry.shutdown_has_begun());
        loop {
            let accepted = tokio::select! {
                () = &mut shutdown => return,
                Some(_) = newcomers.join_next() => continue,
                accepted = listener.accept() => accepted,
            };
            if by_age.len() >= MOST_NEWCOMERS || accepted.is_err() {
                by_age.retain(|task| !task.is_finished());
            }
            if (by_age.len() >= MOST_NEWCOMERS || accepted.is_err())
                && let Some(oldest) = by_age.pop_front()
            {
                oldest.abort();
                tokio::task::yield_now().await;
            } else if let Err(error) = &accepted {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
            if let Ok((tcp, _)) = accepted {
                while by_age.pop_front_if(|task| task.is_finished()).is_some() {}
                by_age.push_back(newcomers.spawn(speak_http(tcp, service.clone(), self.settings)));
            }
        }
    }
}

async fn speak_http<S, B>(tcp: TcpStream, service: S, settings: Settings)
where
    S: Service<Request<Incoming>, Response = Response<B>, Error = Infallible>,
    B: Body<Error: std::error::Error + Send + Sync> + 'static,
{
    tune(&tcp);
    let connection = http1::Builder::new()
        .max_buf_size(LARGEST_HEAD)
        .serve_connection(TokioIo::new(tcp), service);
    let mut connection = pin!(connection.with_upgrades());
    if timeout(settings.login_timeout, &mut connection).await.is_err() {
        connection.as_mut().graceful_shutdown();
        let _dropped_if_late = timeout(settings.grace, connection).await;
    }
}
