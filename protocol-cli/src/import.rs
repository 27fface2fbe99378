//! `import`: turns a specification into a Rust module.

use std::path::PathBuf;

use moltzap_protocol_tools::import::{Import, UnknownMethod};

use crate::outcome::{Outcome, Stop, Verdict, print, warn};
use crate::spec;

/// Write a specification as a Rust module of DSL lines
///
/// With `mod api;`, `api::Protocol` is then a protocol like any other. It says wherever the Rust takes other
/// values than the specification does, and replaces no file that it did not write.
///
/// Exits with 0 if the module is up to date, 1 if --check finds it stale, and 2 if it could not run.
#[derive(clap::Args)]
#[command(
    after_help = "import openrpc.json --out src/api\nimport openrpc.json --out src/api --check"
)]
pub struct Arguments {
    /// A bundle, an OpenRPC document, an MCP or ACP schema, or an LSP meta model
    spec: PathBuf,
    /// The folder of the module, which gets a mod.rs
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write nothing, and fail if the module is not what would be written
    #[arg(long)]
    check: bool,
    /// Take only these methods, and what they reach
    #[arg(long, num_args = 1.., value_name = "METHOD")]
    only: Vec<String>,
    /// Have every open object keep the members that it does not name, as a proxy needs
    #[arg(long)]
    keep_unknown: bool,
    /// Let a server leave out handlers, whose calls then get "method not found"
    #[arg(long)]
    optional_handlers: bool,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let bundle = spec::read(&self.spec)?;
        let import = Import::new(&bundle)
            .only(&self.only)
            .keep_unknown_members(self.keep_unknown)
            .optional_handlers(self.optional_handlers);
        let module = import.to_module().map_err(|UnknownMethod(name)| {
            Stop::unknown(
                bundle.name(),
                "method",
                &name,
                bundle.methods().map(|it| it.name.as_str()),
            )
        })?;
        let stale = module.stale_files(&self.out).map_err(Stop::because)?;
        if self.check {
            stale.iter().try_for_each(|path| print(format!("{} is stale\n", path.display())))?;
            return Ok(Verdict::good_if(stale.is_empty()));
        }
        module.write(&self.out).map_err(Stop::because)?;
        module.differences().iter().for_each(|difference| warn(format!("{difference:#}")));
        let (all, changed) = (module.files().count(), stale.len());
        print(format!("{} has {all} files, and {changed} changed\n", self.out.display()))?;
        Ok(Verdict::Good)
    }
}
