//! What every binary shares: its name, its help, and the commands that are the same in all.

use std::process::ExitCode;

use clap::Subcommand;
use moltzap_protocol::rpc::Protocol;

use crate::outcome::{self, Outcome};
use crate::{check, completions, diff, import, mock, probe, record, schema};

pub fn main<P: Protocol, C: Subcommand>(run: impl FnOnce(C, clap::Command) -> Outcome) -> ExitCode {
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

/// What a binary is used for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    OwnProtocol,
    #[cfg(feature = "moltzap")]
    AnyProtocol,
}

#[derive(Subcommand)]
pub enum Common {
    Schema(schema::Arguments),
    Check(check::Arguments),
    Diff(diff::Arguments),
    Import(import::Arguments),
    Mock(mock::Arguments),
    Probe(probe::Arguments),
    Record(record::Arguments),
    Completions(completions::Arguments),
}

impl Common {
    pub fn run<P: Protocol>(self, definition: clap::Command, purpose: Purpose) -> Outcome {
        match self {
            Self::Schema(arguments) => arguments.run::<P>(),
            Self::Check(arguments) => arguments.run::<P>(),
            Self::Diff(arguments) => arguments.run::<P>(),
            Self::Import(arguments) => arguments.run(),
            Self::Mock(arguments) => arguments.run::<P>(),
            Self::Probe(arguments) => arguments.run::<P>(),
            Self::Record(arguments) => arguments.run::<P>(purpose == Purpose::OwnProtocol),
            Self::Completions(arguments) => arguments.run(definition),
        }
    }
}
