//! Accepts HTTP connections, within bounds. One that becomes a WebSocket leaves them.

use std::pin::pin;

use axum::{Router, serve::Listener};
use hyper::server::conn::http1;
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use moltzap_protocol_net::Settings;
use tokio::{net::TcpListener, task::JoinSet, time::timeout};

/// Others wait in the listener's backlog.
const MOST_CONNECTIONS: usize = 1024;

/// The most that is held of a request's head.
const LARGEST_BUFFER: usize = 1 << 16;

pub(super) async fn serve(mut listener: TcpListener, router: Router, settings: Settings) {
    let mut connections = JoinSet::new();
    loop {
        let (tcp, _) = tokio::select! {
            Some(_) = connections.join_next() => continue,
            accepted = Listener::accept(&mut listener), if connections.len() < MOST_CONNECTIONS => accepted,
        };
        let _only_slower = tcp.set_nodelay(true);
        let connection = http1::Builder::new()
            .max_buf_size(LARGEST_BUFFER)
            .serve_connection(TokioIo::new(tcp), TowerToHyperService::new(router.clone()))
            .with_upgrades();
        connections.spawn(async move {
            let mut connection = pin!(connection);
            if timeout(settings.login_timeout, &mut connection).await.is_err() {
                connection.as_mut().graceful_shutdown();
                let _late = timeout(settings.grace, connection).await;
            }
        });
    }
}
