//! Accepts HTTP connections, within bounds. One that becomes a WebSocket leaves them.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;

use futures_util::FutureExt;
use http::{Request, Response};
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use moltzap_protocol::rpc::Contract;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{sleep, timeout};

use super::tenure::Tenure;
use crate::server::handle::Server;
use crate::server::host::Host;
use crate::server::registry::Registry;
use crate::server::streams::ACCEPT_PAUSE;
use crate::settings::Settings;
use crate::transport::{LONGEST_TIMEOUT, tune, with_write_timeout};

/// So many sockets may be newcomers. The oldest makes room for one more, so that sockets which say
/// nothing cannot keep a real client out.
const MOST_NEWCOMERS: usize = 1024;

/// The most that is held of a request's head.
const LARGEST_HEAD: usize = 64 << 10;

type BoxedError = Box<dyn std::error::Error + Send + Sync>;

struct Newcomer {
    task: AbortHandle,
    tenure: Tenure,
}

impl Newcomer {
    fn is_one_still(&self) -> bool {
        !self.task.is_finished() && !self.tenure.is_settled()
    }
}

impl<P: Contract, H: Host<P>> Server<P, H> {
    /// Accepts HTTP POSTs and WebSockets, on any path, until [`Self::shutdown`].
    pub async fn listen(self, listener: TcpListener) {
        let service_for = |tenure: Tenure| {
            let server = self.clone();
            service_fn(move |request| {
                server.clone().respond_to(request, Some(tenure.clone())).map(Ok).boxed()
            })
        };
        self.accept(listener, service_for).await;
    }

    /// As [`Self::listen`], with each request going to `router`, in which [`Self::route`] is mounted.
    #[cfg(feature = "axum")]
    pub async fn listen_with(self, listener: TcpListener, router: axum::Router) {
        let router = hyper_util::service::TowerToHyperService::new(router);
        let service_for = |tenure: Tenure| {
            let router = router.clone();
            service_fn(move |mut request: Request<Incoming>| {
                let tenure = tenure.clone();
                request.extensions_mut().insert(tenure.clone());
                // A socket that another route has served is no newcomer either, and may be a long download.
                router.call(request).inspect(move |response| {
                    if response.as_ref().is_ok_and(|it| it.status().is_success()) {
                        tenure.settle();
                    }
                })
            })
        };
        self.accept(listener, service_for).await;
    }

    async fn accept<S, B>(&self, listener: TcpListener, service_for: impl Fn(Tenure) -> S)
    where
        S: Service<Request<Incoming>, Response = Response<B>, Error = Infallible, Future: Send>
            + Send
            + 'static,
        B: Body<Data: Send, Error: Into<BoxedError>> + Send + 'static,
    {
        // Dropping the set ends the sockets that are in it.
        let (_listening, mut sockets) = (self.registry.listening(), JoinSet::new());
        let seats =
            Arc::new(Semaphore::new(self.settings.max_connections.min(Semaphore::MAX_PERMITS)));
        let mut by_age = VecDeque::<Newcomer>::new();
        let mut shutdown = pin!(self.registry.shutdown_has_begun());
        loop {
            let accepted = tokio::select! {
                () = &mut shutdown => break,
                Some(_) = sockets.join_next() => {
                    by_age.retain(Newcomer::is_one_still);
                    continue;
                }
                accepted = listener.accept() => accepted,
            };
            if by_age.len() >= MOST_NEWCOMERS || accepted.is_err() {
                by_age.retain(Newcomer::is_one_still);
            }
            if (by_age.len() >= MOST_NEWCOMERS || accepted.is_err())
                && let Some(oldest) = by_age.pop_front()
            {
                oldest.task.abort();
                tokio::task::yield_now().await;
            } else if let Err(error) = &accepted {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_PAUSE).await;
            }
            if let Ok((tcp, address)) = accepted {
                let tenure = Tenure::new(address, Arc::clone(&seats));
                let talk = speak_http(
                    tcp,
                    tenure.clone(),
                    service_for(tenure.clone()),
                    self.settings,
                    self.registry.clone(),
                );
                by_age.push_back(Newcomer { task: sockets.spawn(talk), tenure });
            }
        }
        drop(listener);
        by_age.iter().filter(|it| it.is_one_still()).for_each(|it| it.task.abort());
        while sockets.join_next().await.is_some() {}
    }
}

async fn speak_http<S, B>(
    tcp: TcpStream,
    tenure: Tenure,
    service: S,
    settings: Settings,
    registry: Registry,
) where
    S: Service<Request<Incoming>, Response = Response<B>, Error = Infallible>,
    B: Body<Error: Into<BoxedError>> + 'static,
{
    tune(&tcp);
    let socket = with_write_timeout(tcp, settings.stall_timeout);
    // The time for a head includes the wait for it, and so ends a socket that is idle.
    let connection = http1::Builder::new()
        .max_buf_size(LARGEST_HEAD)
        .timer(TokioTimer::new())
        .header_read_timeout(settings.login_timeout.min(LONGEST_TIMEOUT))
        .serve_connection(TokioIo::new(socket), service);
    let mut connection = pin!(connection.with_upgrades());
    let (mut overstay, mut may_overstay) = (pin!(sleep(settings.login_timeout)), true);
    let mut shutdown = pin!(registry.shutdown_has_begun());
    loop {
        tokio::select! {
            biased;
            _ended = &mut connection => return,
            () = &mut shutdown => break,
            () = &mut overstay, if may_overstay => may_overstay = false,
        }
        // A newcomer may finish the request that it has begun, for which our own route has deadlines.
        if !tenure.is_settled() {
            connection.as_mut().graceful_shutdown();
        }
    }
    connection.as_mut().graceful_shutdown();
    let _dropped_if_late = timeout(settings.grace, connection).await;
}
