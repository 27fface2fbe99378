//! What a server can do wrong.

use crate::text::printable;

macro_rules! kinds {
    ($($variant:ident = $name:literal, $about:literal;)*) => {
        /// A kind of fault.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = $about] $variant,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in a report and on the command line.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// A sentence that says what it is.
            pub const fn about(self) -> &'static str {
                match self { $(Self::$variant => $about,)* }
            }
        }
    };
}

kinds! {
    InvalidResult = "invalid-result", "A result breaks its schema.";
    InvalidNotification = "invalid-notification", "A notification or a call of the server's breaks its schema.";
    InvalidErrorData = "invalid-error-data", "The data of an error breaks its schema.";
    InternalError = "internal-error", "A call gets -32603, or a status of 500 or more.";
    Crash = "crash", "The server ends the connection.";
    Hang = "hang", "A call gets no reply.";
    ValidRefused = "valid-refused", "A valid call is refused as invalid.";
    InvalidAccepted = "invalid-accepted", "A call with invalid params gets a result.";
    MethodNotFound = "method-not-found", "A declared method gets -32601.";
    WrongId = "wrong-id", "A reply has another id than its request, or comes twice.";
    ReplyToNotification = "reply-to-notification", "A notification gets a reply.";
    InvalidFrame = "invalid-frame", "The server sends something that is no JSON-RPC frame.";
    BadRequestMishandled = "bad-request-mishandled", "An unknown method or a broken frame does not get its error.";
    BatchMishandled = "batch-mishandled", "A batch does not get an array with a reply to each call.";
}

/// One way in which a server departs from its specification.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub kind: Kind,
    /// What the server did.
    pub detail: String,
    /// The smallest frame that was seen to bring it about.
    pub frame: String,
    /// Whether that frame does so by itself. Otherwise it needs the calls before it, so only the whole run repeats it.
    pub stands_alone: bool,
}

/// A fault as one exchange shows it.
#[derive(Clone)]
pub(super) struct Fault {
    pub(super) kind: Kind,
    /// Faults of one kind and one place count as the same.
    pub(super) place: String,
    pub(super) detail: String,
    /// A server may give this answer to every call until it has had a login or a handshake.
    pub(super) needs_an_earlier_result: bool,
}

impl Fault {
    pub(super) fn new(kind: Kind, detail: impl ToString) -> Self {
        Self {
            kind,
            place: String::new(),
            needs_an_earlier_result: false,
            detail: printable(&format!("{:.400}", detail.to_string())),
        }
    }

    /// The items of an array are one place.
    pub(super) fn at(self, path: &str) -> Self {
        let steps = path.split('/').enumerate();
        let steps = steps.filter(|(level, step)| *level <= 2 || step.parse::<usize>().is_err());
        Self { place: Vec::from_iter(steps.map(|(_, step)| step)).join("/"), ..self }
    }

    pub(super) fn after_a_result(self) -> Self {
        Self { needs_an_earlier_result: true, ..self }
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.kind == other.kind && self.place == other.place
    }
}
