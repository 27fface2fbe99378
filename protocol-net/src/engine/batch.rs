//! Gathers the replies to a batch, which leave as one array.

use std::sync::{Arc, Mutex};

use moltzap_protocol::rpc::{InternalError, Listening, Response};

use super::link::Link;
use super::outbox::Kind;
use crate::lock::lock;

/// Each frame of a batch is sure of so many bytes in the array, which an error fits into.
const BYTES_FOR_EACH: usize = 256;

/// Each call of a batch holds this until it is answered. When the last lets go, the array is queued.
pub(super) struct Batch {
    link: Link,
    array: Mutex<Array>,
}

struct Array {
    /// The text so far, without its closing bracket.
    text: String,
    /// What the replies may take beyond their own shares.
    spare_bytes: usize,
    /// It is a refusal until a handler has answered.
    kind: Kind,
    /// What is to begin once the array has been queued.
    sequels: Vec<Listening<'static>>,
}

impl Batch {
    pub(super) fn new(link: Link, frames: usize) -> Arc<Self> {
        let spare_bytes =
            link.settings().outgoing.max_bytes().saturating_sub(frames * BYTES_FOR_EACH);
        let array =
            Array { text: String::new(), spare_bytes, kind: Kind::Refusal, sequels: Vec::new() };
        Arc::new(Self { link, array: Mutex::new(array) })
    }

    pub(super) fn add_sequels(&self, sequels: Vec<Listening<'static>>) {
        lock(&self.array).sequels.extend(sequels);
    }

    /// A reply that would make the array too large becomes an error, so that the others still arrive.
    pub(super) fn add(&self, kind: Kind, response: Response) {
        let id = response.id.clone();
        let mut reply = self.link.response_text(response);
        let mut array = lock(&self.array);
        let excess =
            reply.as_ref().map_or(0, |text| (text.len() + 1).saturating_sub(BYTES_FOR_EACH));
        match array.spare_bytes.checked_sub(excess) {
            Some(left) => array.spare_bytes = left,
            None => {
                reply = self.link.response_text(Response { id, outcome: Err(too_large().into()) });
            }
        }
        if let Some(reply) = reply {
            let separator = if array.text.is_empty() { "[" } else { "," };
            array.text.extend([separator, &reply]);
        }
        if kind == Kind::Reply {
            array.kind = kind;
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let mut array = lock(&self.array);
        if array.text.len() >= self.link.settings().outgoing.max_bytes() {
            self.link.refuse(Response { id: None, outcome: Err(too_large().into()) });
        } else if !array.text.is_empty() {
            self.link.queue_batch_reply(array.kind, std::mem::take(&mut array.text) + "]");
            begin(std::mem::take(&mut array.sequels));
        }
    }
}

fn too_large() -> InternalError {
    InternalError::new(
        "The response cannot be sent: the replies to this batch are too large together",
    )
}

/// Gives each of `sequels` a task of its own. With no runtime left, there is nobody to hear them either.
pub(super) fn begin(sequels: Vec<Listening<'static>>) {
    for sequel in sequels {
        let _detached = tokio::runtime::Handle::try_current().map(|runtime| runtime.spawn(sequel));
    }
}
