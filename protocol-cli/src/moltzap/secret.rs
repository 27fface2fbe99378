//! A credential from a flag or from the environment.

use std::env::{self, VarError};
use std::str::FromStr;

use moltzap_protocol::wire::Invalid;

use crate::outcome::Stop;

/// Where a credential can be given. clap does not parse these: it would quote a bad value, and would
/// refuse one even for a command that has no use for it.
pub struct Source {
    flag: &'static str,
    variable: &'static str,
}

pub const REGISTRATION_SECRET: Source =
    Source { flag: "--registration-secret", variable: "MOLTZAP_REGISTRATION_SECRET" };

pub const AGENT_KEY: Source = Source { flag: "--key", variable: "MOLTZAP_AGENT_KEY" };

impl Source {
    /// The text for `--help`.
    pub fn help(&self, about: &str) -> String {
        format!("{about} [env: {}]", self.variable)
    }

    /// The flag's value, or else the variable's. An empty variable, which is what CI makes of a
    /// secret that is not set, is an error, since to ignore it could start a server with no secret.
    pub fn read<T: FromStr<Err = Invalid>>(
        &self,
        given: Option<String>,
    ) -> Result<Option<T>, Stop> {
        let variable = format!("the environment variable {}", self.variable);
        let (source, text) = match (given, env::var(self.variable)) {
            (Some(text), _) => (self.flag, text),
            (None, Ok(text)) => (variable.as_str(), text),
            (None, Err(VarError::NotPresent)) => return Ok(None),
            (None, Err(VarError::NotUnicode(_))) => {
                return Err(Stop::because(format!("{variable} is not UTF-8")));
            }
        };
        if text.is_empty() {
            return Err(Stop::because(format!(
                "{source} is empty; give it a value, or leave it out"
            )));
        }
        text.parse()
            .map(Some)
            .map_err(|fault| Stop::because(format!("{source} is invalid: {fault}")))
    }
}
