//! What was found of one frame.

use std::fmt;

use moltzap_protocol::wire::Invalid;
use serde_json::Value;

/// The verdict on one entry of a capture. `Display` gives its place, and for a rejected one the cause.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Judgement {
    /// The number of its first line, from 1.
    pub line: u64,
    /// Its method. For a response it is that of the request, if the request is known.
    pub method: Option<String>,
    /// What it is.
    pub verdict: Verdict,
}

/// What an entry of a capture is.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// A valid request.
    Request,
    /// A valid notification.
    Notification,
    /// A response with a result.
    Success,
    /// A response with an error.
    Error,
    /// A valid result on its own.
    Valid,
    /// Anything else.
    Reject {
        /// The JSON Pointer of the fault.
        path: String,
        /// Its cause.
        message: String,
    },
}

impl Judgement {
    pub(super) fn new(method: Option<&str>, verdict: Verdict) -> Self {
        Self { line: 0, method: method.map(str::to_owned), verdict }
    }

    pub(crate) fn unreadable(message: String) -> Self {
        Self::new(None, Verdict::Reject { path: String::new(), message })
    }

    pub(super) fn rejected(method: Option<&str>, what: impl fmt::Display, fault: &Invalid) -> Self {
        let message = format!("{what}: {}", fault.message());
        Self::new(method, Verdict::Reject { path: fault.path().to_owned(), message })
    }

    pub(super) fn in_batch(mut self, index: usize) -> Self {
        if let Verdict::Reject { path, .. } = &mut self.verdict {
            *path = format!("/{index}{path}");
        }
        self
    }

    /// Whether the frame is at fault.
    pub const fn is_rejected(&self) -> bool {
        matches!(self.verdict, Verdict::Reject { .. })
    }

    /// `{"line", "verdict", "method"?, "path"?, "message"?}`, on one line.
    pub fn to_json(&self) -> String {
        let Self { line, method, verdict } = self;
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
        format!("{{\"line\":{line},\"verdict\":\"{name}\"{method}{fault}}}")
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}", self.line)?;
        self.method.iter().try_for_each(|method| write!(f, ", {}", method.escape_debug()))?;
        match &self.verdict {
            Verdict::Reject { path, message } if path.is_empty() => write!(f, "\n  {message}"),
            // A key is the sender's text, and must not steer the terminal.
            Verdict::Reject { path, message } => {
                write!(f, ", at {}\n  {message}", path.escape_debug())
            }
            _ => Ok(()),
        }
    }
}
