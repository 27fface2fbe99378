//! The counts of a whole capture.

use std::fmt;

use super::judgement::{Judgement, Verdict};
use super::pending::MOST_PENDING;

/// How many frames were judged, and how.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// All of them.
    pub frames: u64,
    /// Those that are at fault.
    pub rejected: u64,
    /// The responses whose requests are not known.
    pub unchecked: u64,
    /// The unanswered requests that there was no room to remember.
    pub forgotten: u64,
}

impl Summary {
    pub(super) fn count(&mut self, Judgement { method, verdict, .. }: &Judgement) {
        self.frames += 1;
        self.rejected += u64::from(matches!(verdict, Verdict::Reject { .. }));
        self.unchecked +=
            u64::from(matches!(verdict, Verdict::Success | Verdict::Error) && method.is_none());
    }

    /// Why no frame could be checked, if none could.
    pub fn why_nothing_was_checked(&self) -> Option<&'static str> {
        match self.frames {
            0 => Some("the capture has no frames"),
            frames if frames == self.unchecked => {
                Some("no response in the capture has a known request")
            }
            _ => None,
        }
    }

    /// Whether something was checked, and nothing was rejected.
    pub fn is_clean(&self) -> bool {
        self.rejected == 0 && self.why_nothing_was_checked().is_none()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frames, rejected, unchecked, forgotten } = *self;
        let (noun, valid) =
            (if frames == 1 { "frame" } else { "frames" }, frames - rejected - unchecked);
        write!(f, "{frames} {noun}: {valid} valid, {rejected} rejected, {unchecked} unchecked")?;
        if unchecked > 0 {
            write!(f, " (a response with no known request)")?;
        }
        if forgotten > 0 {
            write!(
                f,
                "\n{forgotten} unanswered requests were forgotten; at most {MOST_PENDING} are kept, and fewer with one id"
            )?;
        }
        writeln!(f)
    }
}
