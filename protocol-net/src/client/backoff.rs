//! The pauses between attempts to connect again.

use std::time::Duration;

/// How long a client waits before each attempt to connect again. The wait doubles from `first`
/// up to `longest`, and up to half of it is taken off at random.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Backoff {
    /// The first wait: 100 ms.
    pub first: Duration,
    /// The longest wait: 10 s.
    pub longest: Duration,
    /// After so many failures in a row it gives up: by default, never. A connection that ends
    /// within a second is a failure too.
    pub attempts: u32,
}

impl Default for Backoff {
    fn default() -> Self {
        Self {
            first: Duration::from_millis(100),
            longest: Duration::from_secs(10),
            attempts: u32::MAX,
        }
    }
}

impl Backoff {
    pub(super) fn wait(&self, attempt: u32) -> Duration {
        self.first.saturating_mul(2_u32.saturating_pow(attempt)).min(self.longest) / 200
            * fastrand::u32(100..=200)
    }
}
