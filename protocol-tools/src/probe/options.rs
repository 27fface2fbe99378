//! What a run is to do, and why one may not start.

use std::time::Duration;

use moltzap_protocol::schema::Bundle;
use moltzap_protocol_net::ConnectError;

use super::finding::Kind;
use crate::examples;

/// A test of a server against a bundle. Make one, set its fields, and [run](Self::run) it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Probe {
    pub(super) bundle: Bundle,
    pub(super) methods: Vec<String>,
    /// What the generated calls follow from.
    pub seed: u64,
    /// How many valid calls, and how many invalid ones, are made up for each method: 64.
    pub size: usize,
    /// How long a reply may take: 5 s.
    pub timeout: Duration,
    /// The methods and the params to send first on each connection, such as a login.
    pub first: Vec<(String, String)>,
    /// The kinds of fault that are not reported.
    pub ignored: Vec<Kind>,
}

impl Probe {
    /// A test that calls `methods` with all sorts of params. Name only those that may be called so.
    pub fn new(bundle: &Bundle, methods: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            bundle: bundle.clone(),
            methods: methods.into_iter().map(Into::into).collect(),
            seed: 0,
            size: 64,
            timeout: Duration::from_secs(5),
            first: Vec::new(),
            ignored: Vec::new(),
        }
    }

    /// A sentence for each example of its methods that breaks its own schema, and so is not sent.
    pub fn warnings(&self) -> Vec<String> {
        examples::warnings(
            &self.bundle,
            self.bundle.methods().filter(|it| self.methods.contains(&it.name)),
        )
    }
}

/// The params of `first` may be secrets.
impl std::fmt::Debug for Probe {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Probe")
            .field("methods", &self.methods)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}

/// Why a server could not be tested.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProbeError {
    /// The protocol has no such method for a client to send.
    #[error("a client of this protocol cannot send {0:?}")]
    Method(String),
    /// The server could not be reached.
    #[error(transparent)]
    Connect(#[from] ConnectError),
    /// One of [`Probe::first`] is invalid, or has failed.
    #[error("the first call, {method}, has failed: {cause}")]
    First {
        /// Its method.
        method: String,
        /// What went wrong.
        cause: String,
    },
    /// The server has sent no JSON-RPC at all, as when the URL, a header or the framing is wrong.
    #[error("the server has answered nothing: {0}")]
    Silent(String),
}
