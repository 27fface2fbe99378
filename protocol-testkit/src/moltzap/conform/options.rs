//! What a run is told, and why it may not begin.

use std::time::Duration;

use moltzap_protocol::layers::identity::InviteCode;
use moltzap_protocol::model::Correction;

/// What to run. Start from the default, and set the fields.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// The server's registration secret.
    pub registration_secret: Option<InviteCode>,
    /// The checks to run, by name. With none, all are run.
    pub only: Vec<String>,
    /// Checks to leave out, by their own name or by that of a correction. A correction is left out
    /// of the generated sequences too.
    pub skip: Vec<String>,
    /// What the generated inputs follow from.
    pub seed: u64,
    /// How many sequences of 120 steps are generated: 6.
    pub size: usize,
    /// How long a frame that is due may take: 5 s. A whole check may take 24 times that.
    pub timeout: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            registration_secret: None,
            only: Vec::new(),
            skip: Vec::new(),
            seed: 0,
            size: 6,
            timeout: Duration::from_secs(5),
        }
    }
}

impl Options {
    pub(super) fn skips(&self, correction: Correction) -> bool {
        self.skip.iter().any(|name| name == correction.as_str())
    }
}

/// Why a run could not begin.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CannotRun(pub(super) String);
