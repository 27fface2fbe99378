//! A server's open connections, and shutting them down.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use moltzap_protocol::rpc::Encoder;
use tokio::sync::watch;
use tokio::task::AbortHandle;
use tokio::time::{Instant, timeout_at};

use crate::engine::{Carrier, Commons, Link, from_now};
use crate::error::Closed;
use crate::settings::Settings;

/// When handlers have used up the grace, the close frames still get this long to go out.
const LAST_WORDS: Duration = Duration::from_millis(250);

#[derive(Clone, Default)]
pub(super) struct Registry {
    entries: watch::Sender<Entries>,
    commons: Arc<Commons>,
}

#[derive(Default)]
struct Entries {
    open: HashMap<u64, Entry>,
    opened: u64,
    /// How many HTTP listeners may still be writing responses.
    listeners: usize,
    is_shut_down: bool,
}

struct Entry {
    link: Link,
    task: Option<AbortHandle>,
}

/// A connection's place in the registry. However its task ends, the connection is then closed.
pub(super) struct Place {
    pub(super) id: u64,
    pub(super) link: Link,
    registry: Registry,
}

impl Drop for Place {
    fn drop(&mut self) {
        self.link.wind_up(Closed::stopped());
        self.registry.change(|entries| drop(entries.open.remove(&self.id)));
    }
}

/// Keeps a shutdown from ending while a listener is still writing responses.
pub(super) struct Listening(Registry);

impl Drop for Listening {
    fn drop(&mut self) {
        self.0.change(|entries| entries.listeners -= 1);
    }
}

impl Registry {
    /// Nobody waits for a change before a shutdown, and over HTTP there are two for each call.
    fn change(&self, change: impl FnOnce(&mut Entries)) {
        self.entries.send_if_modified(|entries| {
            change(entries);
            entries.is_shut_down
        });
    }

    pub(super) fn listening(&self) -> Listening {
        self.change(|entries| entries.listeners += 1);
        Listening(self.clone())
    }

    pub(super) fn admit(
        &self,
        settings: Settings,
        encoder: Encoder,
        carrier: Carrier,
    ) -> Result<Place, Closed> {
        let mut admitted = None;
        self.change(|entries| {
            if entries.open.len() >= settings.max_connections {
                admitted = Some(Err(Closed::new(Closed::TRY_LATER, "too many connections")));
            } else if !entries.is_shut_down {
                entries.opened += 1;
                let link = Link::for_peer(settings, encoder, carrier, &self.commons);
                entries.open.insert(entries.opened, Entry { link: link.clone(), task: None });
                admitted = Some(Ok((entries.opened, link)));
            }
        });
        admitted.unwrap_or_else(|| Err(shutting_down())).map(|(id, link)| Place {
            id,
            link,
            registry: self.clone(),
        })
    }

    pub(super) fn set_task(&self, id: u64, task: AbortHandle) {
        self.change(|entries| {
            if let Some(entry) = entries.open.get_mut(&id) {
                entry.task = Some(task);
            }
        });
    }

    pub(super) fn connections(&self) -> usize {
        self.entries.borrow().open.len()
    }

    pub(super) async fn shutdown_has_begun(&self) {
        self.wait_for(|entries| entries.is_shut_down).await;
    }

    async fn wait_for(&self, is_reached: impl FnMut(&Entries) -> bool) {
        let _sender_is_ours = self.entries.subscribe().wait_for(is_reached).await.is_ok();
    }

    /// No connection closes before every running call has ended, since a call may wait for any peer.
    pub(super) async fn shutdown(&self, grace: Duration) {
        self.change(|entries| entries.is_shut_down = true);
        let links =
            Vec::from_iter(self.entries.borrow().open.values().map(|entry| entry.link.clone()));
        let deadline = from_now(grace);

        links.iter().for_each(Link::drain);
        let calls_end = async {
            for link in &links {
                link.idle().await;
            }
        };
        let _stopped_if_late = timeout_at(deadline, calls_end).await;

        links.iter().for_each(|link| link.close(shutting_down()));
        let all_gone =
            || self.wait_for(|entries| entries.open.is_empty() && entries.listeners == 0);
        if timeout_at(deadline.max(Instant::now() + LAST_WORDS), all_gone()).await.is_err() {
            let tasks = Vec::from_iter(
                self.entries.borrow().open.values().filter_map(|entry| entry.task.clone()),
            );
            tasks.iter().for_each(AbortHandle::abort);
            // A handler that blocks its thread cannot be stopped.
            let _blocked = timeout_at(Instant::now() + LAST_WORDS, all_gone()).await;
        }
    }
}

fn shutting_down() -> Closed {
    Closed::new(Closed::GOING_AWAY, "the server is shutting down")
}
