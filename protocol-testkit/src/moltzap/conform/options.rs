//! What a run is told, and why it may not begin.

use std::time::Duration;

use moltzap_protocol::catalog;
use moltzap_protocol::layers::identity::InviteCode;
use moltzap_protocol::model::Correction;
use moltzap_protocol::rpc::{Catalog, Codec, Extends, Frame, Protocol};

use super::check::Check;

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
    /// Checks of your own, which run beside ours.
    pub checks: Vec<Check>,
    pub(super) protocol: Spoken,
}

/// The protocol of the server under test: MoltZap, or an extension of it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Spoken {
    pub(super) version: &'static str,
    /// Whether a frame is a valid notification that MoltZap itself does not have.
    pub(super) is_added_notification: fn(&str) -> bool,
}

impl Default for Options {
    fn default() -> Self {
        Self::for_extension::<catalog::Protocol>()
    }
}

impl Options {
    /// The defaults for a server of the extension `P`. Logins ask for its version, and the
    /// notifications that it adds may come at any time.
    pub fn for_extension<P: Extends<catalog::Protocol>>() -> Self {
        let is_added_notification = |text: &str| matches!(Codec::<P>::new().decode_server_inbound(text), Ok(Frame::Notification(it)) if catalog::Protocol::INFO.find(it.method()).is_none());
        Self {
            registration_secret: None,
            only: Vec::new(),
            skip: Vec::new(),
            seed: 0,
            size: 6,
            timeout: Duration::from_secs(5),
            checks: Vec::new(),
            protocol: Spoken { version: P::VERSION, is_added_notification },
        }
    }

    pub(super) fn skips(&self, correction: Correction) -> bool {
        self.skip.iter().any(|name| name == correction.as_str())
    }
}

/// Why a run could not begin.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CannotRun(pub(super) String);
