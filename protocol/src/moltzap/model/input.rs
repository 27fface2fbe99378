//! What the world outside tells the model.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::PROTOCOL_VERSION;
use crate::layers::identity::{AgentKey, InviteCode, IssuedClaimToken, UserId};
use crate::rpc::Limits;
use crate::wire::{Uri, Uuid};

/// Names a connection. Whoever drives the model picks these, and never uses one twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub u64);

/// The time of an input, and the ids for whatever it creates.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Given {
    /// Milliseconds since 1970. The model's clock never goes back, whatever this says.
    pub now: i64,
    /// Ids that have not been given before. An input that would use one twice fails.
    pub ids: [Uuid; 2],
}

impl Given {
    /// The time `now`, and ids that are fresh for each `n`.
    pub fn nth(n: u64, now: i64) -> Self {
        // The multiplier is odd, so no two ids are equal, but their order is not that of `n`.
        let id = |index: u64| {
            Uuid::from_u64_pair(
                n.wrapping_mul(0x9E37_79B9_7F4A_7C15),
                0xA000_0000_0000_0000 + index,
            )
        };
        Self { now, ids: [id(0), id(1)] }
    }
}

/// The secrets that a registration hands out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Credentials {
    pub(super) key: AgentKey,
    pub(super) claim_token: IssuedClaimToken,
    pub(super) claim_url: Uri,
}

impl Credentials {
    /// A key and a claim token spelt from `random`, and the address of the claim route.
    pub fn new(random: [u8; 48], claim_url: Uri) -> Self {
        let hex = |bytes: &[u8]| {
            bytes.iter().fold(String::new(), |mut text, byte| {
                // Writing to a string cannot fail.
                let _ = write!(text, "{byte:02x}");
                text
            })
        };
        Self {
            key: format!("moltzap_agent_{}_{}", hex(&random[..8]), hex(&random[8..32])).into(),
            claim_token: format!("MZAP-{}", hex(&random[32..]).to_uppercase()).into(),
            claim_url,
        }
    }
}

/// What an operator sets.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// What each registration and claim must give as its `inviteCode`.
    pub registration_secret: Option<InviteCode>,
    /// The owner of every new agent.
    pub development_user: Option<UserId>,
    /// If set, an agent may invite another only if this has (caller's owner, target's owner), even
    /// where those are one user.
    pub contact_policy: Option<BTreeSet<(UserId, UserId)>>,
    /// A page of history is cut to fit a frame of this size, and params must leave 4 KiB of it free.
    pub limits: Limits,
    /// The version that a login must ask for. An extension may have a higher one than MoltZap's.
    pub protocol_version: &'static str,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            registration_secret: None,
            development_user: None,
            contact_policy: None,
            limits: Limits::new(),
            protocol_version: PROTOCOL_VERSION,
        }
    }
}
