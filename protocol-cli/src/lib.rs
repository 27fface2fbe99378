//! The commands of `moltzap-rpc`, for any protocol declared with `moltzap-protocol`.
//! This is a whole program with `check`, `diff`, `schema`, `call`, `mock`, `probe` and the rest:
//!
//! ```no_run
//! use moltzap_protocol::dsl::*;
//!
//! declare! { rpc! { method = "double", params = [n: u8], result = u16 } }
//! protocol! {}
//!
//! fn main() -> std::process::ExitCode {
//!     moltzap_protocol_cli::run::<Protocol>()
//! }
//! ```

mod call;
mod check;
mod completions;
mod diff;
mod import;
mod input;
mod mock;
#[cfg(feature = "moltzap")]
mod moltzap;
mod outcome;
mod probe;
mod program;
mod record;
mod report;
mod runtime;
mod schema;
mod shell;
mod spec;
mod target;

use std::process::ExitCode;

use clap::Subcommand;
use moltzap_protocol::rpc::{Caller, Protocol};
use moltzap_protocol_net::Client;

#[cfg(feature = "moltzap")]
pub use moltzap::run_extension;

use crate::program::{Common, Purpose, main};

/// Runs each command of `moltzap-rpc` that is not MoltZap's own, for the protocol `P`.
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
        Command::Common(command) => command.run::<P>(definition, Purpose::OwnProtocol),
        Command::Call(arguments) => arguments.run(|| Ok(Client::<P::ClientCall>::builder())),
    })
}
