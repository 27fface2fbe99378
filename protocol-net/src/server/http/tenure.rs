//! How long a socket of our listener may stay.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A socket is a newcomer until it has carried a whole request of ours, or one that another route has served. A newcomer has little time,
/// and makes way for others. A request to a router has this among its extensions.
#[derive(Clone)]
pub(super) struct Tenure(Arc<Socket>);

struct Socket {
    address: SocketAddr,
    seats: Arc<Semaphore>,
    seat: OnceLock<OwnedSemaphorePermit>,
}

impl Tenure {
    /// `seats` has a permit for each socket that may be kept alive.
    pub(super) fn new(address: SocketAddr, seats: Arc<Semaphore>) -> Self {
        Self(Arc::new(Socket { address, seats, seat: OnceLock::new() }))
    }

    pub(super) fn address(&self) -> SocketAddr {
        self.0.address
    }

    /// Lets the socket stay, if there is a seat for it.
    pub(super) fn settle(&self) {
        if !self.is_settled()
            && let Ok(seat) = Arc::clone(&self.0.seats).try_acquire_owned()
        {
            self.0.seat.get_or_init(|| seat);
        }
    }

    pub(super) fn is_settled(&self) -> bool {
        self.0.seat.get().is_some()
    }
}
