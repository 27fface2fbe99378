//! Sessions. Over stdio one is a connection, and over HTTP it spans many requests.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use moltzap_protocol_net::Peer;

use super::protocol::{Level, Protocol};

/// A client need not end its session, so the one that was used longest ago makes room for one more.
const MOST_SESSIONS: usize = 10_000;

pub struct Session {
    pub id: String,
    state: Mutex<SessionState>,
}

pub struct SessionState {
    pub level: Level,
    pub is_subscribed: bool,
    /// Its requests that are open, by [`Peer::id`].
    pub peers: HashMap<u64, Peer<Protocol>>,
    /// Where what belongs to no request goes.
    pub stream: Option<Peer<Protocol>>,
    last_used: Instant,
}

impl Session {
    pub fn new() -> Arc<Self> {
        let state = SessionState {
            level: Level::Debug,
            is_subscribed: false,
            peers: HashMap::new(),
            stream: None,
            last_used: Instant::now(),
        };
        Arc::new(Self { id: format!("{:032x}", rand::random::<u128>()), state: state.into() })
    }

    pub fn state(&self) -> MutexGuard<'_, SessionState> {
        self.state.lock().unwrap()
    }
}

/// The sessions that have been initialized.
#[derive(Default)]
pub struct Sessions(Mutex<HashMap<String, Arc<Session>>>);

impl Sessions {
    pub fn add(&self, session: Arc<Session>) {
        let all = self.all();
        if all.len() >= MOST_SESSIONS
            && let Some(oldest) = all.iter().min_by_key(|it| it.state().last_used)
        {
            self.end(&oldest.id);
        }
        self.0.lock().unwrap().insert(session.id.clone(), session);
    }

    pub fn find(&self, id: &str) -> Option<Arc<Session>> {
        let session = self.0.lock().unwrap().get(id).cloned()?;
        session.state().last_used = Instant::now();
        Some(session)
    }

    pub fn all(&self) -> Vec<Arc<Session>> {
        self.0.lock().unwrap().values().cloned().collect()
    }

    pub fn end(&self, id: &str) {
        let Some(session) = self.0.lock().unwrap().remove(id) else { return };
        let peers = std::mem::take(&mut session.state().peers);
        peers.values().for_each(|peer| peer.close("the session has ended"));
    }
}
