//! The commands that only MoltZap has.

mod conform;
mod secret;
mod serve;

use std::process::ExitCode;

use clap::Subcommand;
use moltzap_protocol::catalog::{Protocol, Server};
use moltzap_protocol_net::Client;

use self::secret::AGENT_KEY;
use crate::call;
use crate::program::{Common, main};

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Common(Common),
    /// Log in to a server, call a method, and print its result
    ///
    /// Exits with 0 on a result, 1 if the server answers with an error, and 2 if the call could not be made.
    #[command(after_help = "call ws://127.0.0.1:8080/ws task/list '{\"limit\": 5}' --key \"$KEY\"")]
    Call {
        #[command(flatten)]
        call: call::Arguments,
        #[arg(long, help = AGENT_KEY.help("The agent's key; without one it does not log in"))]
        key: Option<String>,
    },
    Serve(serve::Arguments),
    Conform(conform::Arguments),
}

/// The `main` of `moltzap-rpc`.
pub fn run_moltzap() -> ExitCode {
    main::<Protocol, Command>(|command, definition| match command {
        Command::Common(command) => command.run::<Protocol>(definition),
        Command::Call { call, key } => match AGENT_KEY.read(key)? {
            Some(key) => call.run(Client::<Server>::builder().agent_key(key)),
            None => call.run(Client::<Server>::builder()),
        },
        Command::Serve(arguments) => arguments.run(),
        Command::Conform(arguments) => arguments.run(),
    })
}
