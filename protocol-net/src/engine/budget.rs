//! The bytes that wait to be written, summed over all connections of a server.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

use crate::lock::lock;
use crate::transport::Outgoing;

/// A shorter frame is not worth comparing with the one before it.
const SHORTEST_SHARED: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct Budget {
    bytes: AtomicUsize,
    /// A message to many peers is sent to one after another, so it is the latest each time.
    latest: Mutex<Weak<Charged>>,
}

/// A frame that counts against a budget for as long as any connection holds it.
#[derive(Debug)]
struct Charged {
    text: Box<str>,
    budget: Arc<Budget>,
}

impl Budget {
    pub(super) fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    /// `text` as a frame. A long one is counted, and is held once however many peers it goes to.
    pub(super) fn share(self: &Arc<Self>, text: String) -> Outgoing {
        if text.len() < SHORTEST_SHARED {
            return text.into();
        }
        let latest = lock(&self.latest).upgrade().filter(|latest| *latest.text == text);
        Outgoing::shared(latest.unwrap_or_else(|| {
            let charged = self.charged(text);
            *lock(&self.latest) = Arc::downgrade(&charged);
            charged
        }))
    }

    /// `frame`, counted however short it is.
    pub(super) fn charge(self: &Arc<Self>, frame: Outgoing) -> Outgoing {
        frame.map_unshared(|text| Outgoing::shared(self.charged(text)))
    }

    fn charged(self: &Arc<Self>, text: String) -> Arc<Charged> {
        self.bytes.fetch_add(Outgoing::cost_of(&text), Ordering::Relaxed);
        Arc::new(Charged { text: text.into(), budget: Arc::clone(self) })
    }
}

impl AsRef<str> for Charged {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl Drop for Charged {
    fn drop(&mut self) {
        self.budget.bytes.fetch_sub(Outgoing::cost_of(&self.text), Ordering::Relaxed);
    }
}
