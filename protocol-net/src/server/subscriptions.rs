//! The streams of notifications that one client has asked for.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::{Arc, Mutex};

use futures_util::{Stream, StreamExt};
use moltzap_protocol::rpc::{InternalError, Invocation, Listening};
use tokio::sync::oneshot;

use crate::engine::{Carrier, Link};
use crate::error::SendError;
use crate::lock::lock;

/// Dropping the sender of a subscription ends it.
#[derive(Clone, Default)]
pub(super) struct Subscriptions(Arc<Mutex<HashMap<String, oneshot::Sender<()>>>>);

impl Subscriptions {
    /// Registers `id`, and gives the work that sends `items`.
    pub(super) fn add(
        &self,
        link: &Link,
        id: String,
        items: impl Stream<Item: Invocation> + Send + 'static,
    ) -> Result<Listening<'static>, InternalError> {
        let (mut table, (sender, ended)) = (lock(&self.0), oneshot::channel());
        let most = link.settings().max_subscriptions;
        if table.len() >= most {
            table.retain(|_, sender| !sender.is_closed());
        }
        if link.carrier() != Carrier::Duplex {
            return Err(InternalError::new(
                "A subscription needs a connection that stays open, such as a WebSocket",
            ));
        } else if table.len() >= most {
            return Err(InternalError::new(format!("A connection may have {most} subscriptions")));
        } else if table.get(&id).is_some_and(|sender| !sender.is_closed()) {
            return Err(InternalError::new(
                "This connection already has a subscription with that id",
            ));
        }
        table.insert(id, sender);
        Ok(Box::pin(self.clone().send_all(link.clone(), items, ended)))
    }

    /// Ends the subscription `id`, and says whether it was still going.
    pub(super) fn remove(&self, id: &str) -> bool {
        lock(&self.0).remove(id).is_some_and(|sender| !sender.is_closed())
    }

    async fn send_all(
        self,
        link: Link,
        items: impl Stream<Item: Invocation>,
        mut ended: oneshot::Receiver<()>,
    ) {
        let (mut items, mut closed) = (pin!(items), pin!(link.closed()));
        loop {
            let next = async {
                // A stream that is always ready must not keep its thread.
                tokio::task::coop::consume_budget().await;
                link.caught_up().await;
                let item = items.next().await?;
                link.ready().await.ok().map(|()| item)
            };
            let item = tokio::select! {
                biased;
                _ = &mut ended => None,
                _ = &mut closed => None,
                item = next => item,
            };
            let Some(frame) = item.map(|item| link.encoder().invocation(None, &item)) else {
                return;
            };
            // Under this lock, no item can follow the reply of the call that has unsubscribed.
            let _table = lock(&self.0);
            if ended.try_recv() != Err(oneshot::error::TryRecvError::Empty) {
                return;
            }
            if let Err(cause @ (SendError::Encode(_) | SendError::Full)) = link.notify(frame) {
                return tracing::error!(%cause, "a subscription has ended, since an item cannot be sent");
            }
        }
    }
}
