//! How scripts and probes name an agent.

/// An agent's number. Its connection is the one that it opened last.
pub(super) type Who = usize;
