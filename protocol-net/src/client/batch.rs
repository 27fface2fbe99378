//! Several calls in one frame.

use moltzap_protocol::rpc::{Call, ClientKind, Departure, Has};
use tokio::sync::oneshot;

use super::handle::Client;
use crate::engine::{Encode, Waiter};
use crate::error::{CallError, Closed};
use crate::replies::typed;

/// Calls that go out together, as one array. Each succeeds or fails by itself.
///
/// ```
/// # use moltzap_protocol::dsl::*;
/// # declare! { rpc! { method = "double", params = [n: u8], result = u16 } }
/// # protocol! {}
/// # fn main() {}
/// # async fn run(client: moltzap_protocol_net::Client<ClientCall>) -> Result<(), Box<dyn std::error::Error>> {
/// let mut batch = client.batch();
/// let two = batch.call::<Double>(DoubleParams::new(1));
/// let four = batch.call::<Double>(DoubleParams::new(2));
/// batch.send().await?;
/// assert_eq!((two.await?, four.await?), (2, 4));
/// # Ok(()) }
/// ```
#[must_use = "nothing is sent until `send` is awaited"]
pub struct Batch<'a, K: ClientKind> {
    client: &'a Client<K>,
    requests: Vec<Encode<'static>>,
    waiters: Vec<Waiter>,
}

impl<K: ClientKind> Client<K> {
    /// An empty batch of calls.
    pub const fn batch(&self) -> Batch<'_, K> {
        Batch { client: self, requests: Vec::new(), waiters: Vec::new() }
    }
}

impl<K: ClientKind> Batch<'_, K> {
    /// Adds a call of `M`. Await its outcome once the batch has been sent.
    pub fn call<M: Call>(
        &mut self,
        params: M::Params,
    ) -> impl Future<Output = Result<M::Result, CallError<M::Errors>>> + use<K, M>
    where
        K: Has<M>,
    {
        let ((sender, outcome), limits) =
            (oneshot::channel(), self.client.link.settings().incoming);
        self.requests.push(Box::new(move |encoder, id| encoder.request::<M>(id, &params)));
        self.waiters.push(Waiter::Future(sender));
        async move {
            let unsent = |_| Err(Closed::new(Closed::NORMAL, "the batch was not sent").into());
            typed::<M>(outcome.await.unwrap_or_else(unsent), limits)
        }
    }

    /// Sends the calls, and does not wait for their replies. No batch is sent again after a lost connection.
    pub async fn send(self) -> Result<(), CallError> {
        let (link, timeout) = (&self.client.link, self.client.timeout);
        if !link.encoder().dialect().has(Departure::NoBatches) && !self.requests.is_empty() {
            return link.send_batch(self.requests, self.waiters, timeout).await;
        }
        // A protocol that has no batches gets the same calls one after another.
        for (request, waiter) in self.requests.into_iter().zip(self.waiters) {
            link.start_call(request, timeout, false, waiter)?.detach();
        }
        Ok(())
    }
}

impl<K: ClientKind> std::fmt::Debug for Batch<'_, K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Batch").field("calls", &self.requests.len()).finish()
    }
}
