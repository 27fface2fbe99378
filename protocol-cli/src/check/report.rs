//! Judgements as text.

use std::fmt;

use serde_json::Value;

use super::judge::{Judgement, Verdict};
use super::pending::MOST_PENDING;

pub fn as_json(line: u64, Judgement { method, verdict }: &Judgement) -> String {
    let name = match verdict {
        Verdict::Request => "request",
        Verdict::Notification => "notification",
        Verdict::Success => "success",
        Verdict::Error => "error",
        Verdict::Valid => "valid",
        Verdict::Reject { .. } => "reject",
    };
    let member = |key: &str, text: &str| format!(",\"{key}\":{}", Value::from(text));
    let method = method.as_ref().map(|method| member("method", method)).unwrap_or_default();
    let fault = match verdict {
        Verdict::Reject { path, message } => member("path", path) + &member("message", message),
        _ => String::new(),
    };
    format!("{{\"line\":{line},\"verdict\":\"{name}\"{method}{fault}}}\n")
}

/// Only a rejected frame gets a line.
pub fn for_people(line: u64, Judgement { method, verdict }: &Judgement) -> Option<String> {
    let Verdict::Reject { path, message } = verdict else { return None };
    let method = method.as_ref().map(|method| format!(", {method}")).unwrap_or_default();
    // A key is the sender's text, and must not steer the terminal.
    let place =
        if path.is_empty() { String::new() } else { format!(", at {}", path.escape_debug()) };
    Some(format!("line {line}{method}{place}\n  {message}\n"))
}

#[derive(Clone, Copy, Default)]
pub struct Summary {
    frames: u64,
    pub rejected: u64,
    unchecked: u64,
    forgotten: u64,
}

impl Summary {
    pub fn count(&mut self, Judgement { method, verdict }: &Judgement) {
        self.frames += 1;
        self.rejected += u64::from(matches!(verdict, Verdict::Reject { .. }));
        self.unchecked +=
            u64::from(matches!(verdict, Verdict::Success | Verdict::Error) && method.is_none());
    }

    pub fn why_nothing_was_checked(&self) -> Option<&'static str> {
        match self.frames {
            0 => Some("the capture has no frames"),
            frames if frames == self.unchecked => {
                Some("no response in the capture has a known request")
            }
            _ => None,
        }
    }

    pub fn with_forgotten(self, forgotten: u64) -> Self {
        Self { forgotten, ..self }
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
