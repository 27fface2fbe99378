//! The commands that only MoltZap has.

mod conform;
mod serve;

use std::process::ExitCode;

use clap::Subcommand;
use moltzap_protocol::catalog::{Protocol, Server};
use moltzap_protocol::layers::identity::AgentKey;
use moltzap_protocol_net::Client;

use crate::{Common, call};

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
        /// The agent's key. Without one it does not log in.
        #[arg(long, env = "MOLTZAP_AGENT_KEY", hide_env_values = true)]
        key: Option<AgentKey>,
    },
    Serve(serve::Arguments),
    Conform(conform::Arguments),
}

/// The `main` of `moltzap-rpc`.
pub fn run_moltzap() -> ExitCode {
    crate::main::<Protocol, Command>(|command, definition| match command {
        Command::Common(command) => command.run::<Protocol>(definition),
        Command::Call { call, key } => call.run(
            key.into_iter()
                .fold(Client::<Server>::builder(), |builder, key| builder.agent_key(key)),
        ),
        Command::Serve(arguments) => arguments.run(),
        Command::Conform(arguments) => arguments.run(),
    })
}
