//! How a command ends.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

pub type Outcome = Result<Verdict, Stop>;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Good,
    Faulty,
}

impl Verdict {
    pub fn good_if(is_good: bool) -> Self {
        if is_good { Self::Good } else { Self::Faulty }
    }
}

/// Why a command could not run.
pub enum Stop {
    Because(String),
    /// Whoever read the output has gone, as `head` does. That needs no message.
    OutputClosed,
}

impl Stop {
    pub fn because(cause: impl Display) -> Self {
        Self::Because(cause.to_string())
    }

    /// `protocol` has no `kind` of thing with that name.
    pub fn unknown<'a>(
        protocol: &str,
        kind: &str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        let nearest = known.min_by_key(|known| strsim::levenshtein(known, name));
        let hint = nearest.map(|name| format!("; the nearest is {name}")).unwrap_or_default();
        Self::Because(format!("{protocol} has no {kind} {name:?}{hint}"))
    }

    /// Adds a sentence on what to do about it.
    pub fn with_advice(self, advice: impl Display) -> Self {
        match self {
            Self::Because(cause) => Self::Because(format!("{cause}. {advice}")),
            Self::OutputClosed => self,
        }
    }
}

pub fn print(text: impl Display) -> Result<(), Stop> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.to_string().as_bytes()).and_then(|()| stdout.flush()).map_err(|error| {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Stop::OutputClosed,
            _ => Stop::because(format!("cannot write the output: {error}")),
        }
    })
}

pub fn complain(cause: impl Display) {
    // With stderr gone too, the exit code is all that is left to say it.
    let _ = writeln!(io::stderr(), "error: {cause}");
}

pub fn note(remark: impl Display) {
    let _ = writeln!(io::stderr(), "note: {remark}");
}

pub fn warn(remark: impl Display) {
    let _ = writeln!(io::stderr(), "warning: {remark}");
}

pub fn exit_code(outcome: Outcome) -> ExitCode {
    if let Err(Stop::Because(cause)) = &outcome {
        complain(cause);
    }
    ExitCode::from(match outcome {
        Ok(Verdict::Good) => 0,
        Ok(Verdict::Faulty) => 1,
        Err(_) => 2,
    })
}
