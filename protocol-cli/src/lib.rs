//! The commands of `moltzap-rpc`, for any protocol declared with `moltzap-protocol`. See [`run`].

mod call;
mod check;
mod completions;
mod diff;
mod input;
#[cfg(feature = "moltzap")]
mod moltzap;
mod outcome;
mod runtime;
mod schema;

use std::process::ExitCode;

use clap::Subcommand;
use moltzap_protocol::rpc::{Caller, Protocol};
use moltzap_protocol_net::Client;

#[cfg(feature = "moltzap")]
#[doc(hidden)]
pub use moltzap::run_moltzap;

use crate::outcome::Outcome;

/// Runs `schema`, `check`, `diff`, `call` or `completions` for the protocol `P`. This is a whole `main`:
///
/// ```no_run
/// # moltzap_protocol::protocol! { modules = [], catalogs = { Server = [client] } }
/// fn main() -> std::process::ExitCode {
///     moltzap_protocol_cli::run::<Protocol>()
/// }
/// ```
///
/// The exit code is 0 if all is well, 1 if the command found a fault, and 2 if it could not run.
pub fn run<P: Protocol<ClientCall: Caller>>() -> ExitCode {
    #[derive(Subcommand)]
    enum Command {
        #[command(flatten)]
        Common(Common),
        Call(call::Arguments),
    }
    main::<P, Command>(|command, definition| match command {
        Command::Common(command) => command.run::<P>(definition),
        Command::Call(arguments) => arguments.run(Client::<P::ClientCall>::builder()),
    })
}

fn main<P: Protocol, C: Subcommand>(run: impl FnOnce(C, clap::Command) -> Outcome) -> ExitCode {
    let definition = C::augment_subcommands(clap::Command::new(program_name()))
        .about(format!("Tools for {} {}", P::INFO.name(), P::VERSION))
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .mut_subcommands(with_examples);
    let command =
        C::from_arg_matches(&definition.clone().get_matches()).unwrap_or_else(|error| error.exit());
    outcome::exit_code(run(command, definition))
}

/// A command's `after_help` is its examples, a line each, without the program's name.
fn with_examples(command: clap::Command) -> clap::Command {
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let lines: String =
        examples.lines().map(|line| format!("\n  {} {line}", program_name())).collect();
    command.after_help(format!("Examples:{lines}"))
}

fn program_name() -> String {
    let path = std::env::args_os().next().map(std::path::PathBuf::from).unwrap_or_default();
    let name = path.file_name().unwrap_or("rpc".as_ref()).to_string_lossy();
    name.strip_suffix(std::env::consts::EXE_SUFFIX).unwrap_or(&name).to_owned()
}

#[derive(Subcommand)]
enum Common {
    Schema(schema::Arguments),
    Check(check::Arguments),
    Diff(diff::Arguments),
    Completions(completions::Arguments),
}

impl Common {
    fn run<P: Protocol>(self, definition: clap::Command) -> Outcome {
        match self {
            Self::Schema(arguments) => arguments.run::<P>(),
            Self::Check(arguments) => arguments.run::<P>(),
            Self::Diff(arguments) => arguments.run::<P>(),
            Self::Completions(arguments) => arguments.run(definition),
        }
    }
}
