//! `schema`: prints the bundle, or an export of it.

use std::path::{Path, PathBuf};

use moltzap_protocol::rpc::Protocol;
use moltzap_protocol::schema::Bundle;

use crate::input::Input;
use crate::outcome::{Outcome, Stop, Verdict, print};

/// Print the protocol's schema bundle, or export it to another tool
#[derive(clap::Args)]
#[command(after_help = "schema > protocol.json\nschema --format typescript --from protocol.json")]
pub struct Arguments {
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Bundle)]
    format: Format,
    /// Take the protocol from this bundle, or with - from standard input
    #[arg(long, value_name = "BUNDLE")]
    from: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The file to commit, and to give to `diff`
    Bundle,
    /// An OpenRPC 1.3 document
    Openrpc,
    /// Type declarations in one file
    Typescript,
    /// The protocol's reference
    Markdown,
}

impl Arguments {
    pub fn run<P: Protocol>(self) -> Outcome {
        let bundle = bundle::<P>(self.from.as_deref())?;
        print(match self.format {
            Format::Bundle => bundle.to_string(),
            Format::Openrpc => bundle.to_openrpc(),
            Format::Typescript => bundle.to_typescript(),
            Format::Markdown => bundle.to_markdown(),
        })?;
        Ok(Verdict::Good)
    }
}

/// The bundle in a file, or else that of `P`.
pub fn bundle<P: Protocol>(file: Option<&Path>) -> Result<Bundle, Stop> {
    match file {
        Some(path) => Input::new(path).parse(str::parse),
        None => Bundle::of::<P>().map_err(Stop::because),
    }
}
