//! The protocol that a command works on: the built-in one, or that of a specification.

use std::path::{Path, PathBuf};

use moltzap_protocol::rpc::Protocol;
use moltzap_protocol::schema::Bundle;
use moltzap_protocol_tools::capture::Judge;
use moltzap_protocol_tools::spec::Spec;

use crate::input::Input;
use crate::outcome::{Stop, warn};

#[derive(clap::Args)]
pub struct Choice {
    /// Take the protocol from this bundle, OpenRPC document, MCP or ACP schema, or LSP meta model
    #[arg(long, value_name = "SPEC")]
    spec: Option<PathBuf>,
}

impl Choice {
    pub const fn is_given(&self) -> bool {
        self.spec.is_some()
    }

    pub fn path(&self) -> Option<&Path> {
        self.spec.as_deref()
    }

    pub fn bundle<P: Protocol>(&self) -> Result<Bundle, Stop> {
        bundle::<P>(self.spec.as_deref())
    }

    pub fn judge<P: Protocol>(&self) -> Result<Judge, Stop> {
        Ok(self
            .spec
            .as_deref()
            .map(read)
            .transpose()?
            .as_ref()
            .map_or_else(Judge::of::<P>, Judge::for_bundle))
    }
}

/// The bundle of the specification at `path`, or else that of `P`.
pub fn bundle<P: Protocol>(path: Option<&Path>) -> Result<Bundle, Stop> {
    path.map_or_else(|| Bundle::of::<P>().map_err(Stop::because), read)
}

/// Reads a specification, and names what it asks for that is not enforced.
pub fn read(path: &Path) -> Result<Bundle, Stop> {
    if path.to_string_lossy().contains("://") {
        return Err(Stop::because(
            "a specification is read from a file, and never from a URL; download it, \
             or ask the server for it with `call URL rpc.discover > openrpc.json`",
        ));
    }
    let spec = match Input::new(path) {
        input if input.is_standard() => input.parse(str::parse::<Spec>)?,
        _ => Spec::read(path).map_err(Stop::because)?,
    };
    spec.warnings().iter().for_each(warn);
    Ok(spec.bundle().clone())
}
