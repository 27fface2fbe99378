//! The commands that only MoltZap has.

mod conform;
mod secret;
mod serve;

use std::process::ExitCode;

use clap::Subcommand;
use moltzap_protocol::layers::network::NetworkConnect;
use moltzap_protocol::rpc::{Caller, Has, Protocol};
use moltzap_protocol_net::Client;
use moltzap_protocol_testkit::conform::{Check, Options};
use moltzap_protocol_testkit::server::Extension;

use self::secret::AGENT_KEY;
use crate::call;
use crate::program::{Common, Purpose, main};

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Common(Common),
    /// Log in to a server, call a method, and print its result
    ///
    /// Exits with 0 on a result, 1 if the server answers with an error, and 2 if the call could not be made.
    #[command(
        after_help = "call ws://127.0.0.1:8080/ws task/list '{\"limit\": 5}' --key \"$KEY\"\ncall http://127.0.0.1:9000 rpc.discover > openrpc.json\ncall --spec openrpc.json http://127.0.0.1:9000 notes/get '[1]'"
    )]
    Call {
        #[command(flatten)]
        call: call::Arguments,
        #[arg(long, conflicts_with = "spec", help = AGENT_KEY.help("The agent's key; without one it does not log in"))]
        key: Option<String>,
    },
    Serve(serve::Arguments),
    Conform(conform::Arguments),
}

/// Runs the commands of `moltzap-rpc` for `P`, which is MoltZap or an extension of it. This is a whole `main`:
///
/// ```no_run
/// # use moltzap_protocol::catalog::Protocol;
/// # const HANDLERS: () = ();
/// fn main() -> std::process::ExitCode {
///     moltzap_protocol_cli::run_extension::<Protocol, _>(HANDLERS, [])
/// }
/// ```
///
/// `serve` gives the extension's calls to `handlers`, and `conform` runs `checks` beside its own.
pub fn run_extension<P, H>(handlers: H, checks: impl IntoIterator<Item = Check>) -> ExitCode
where
    P: Extension<H> + Protocol<ClientCall: Caller + Has<NetworkConnect>>,
    H: Send + Sync + 'static,
{
    main::<P, Command>(|command, definition| match command {
        Command::Common(command) => command.run::<P>(definition, Purpose::AnyProtocol),
        Command::Call { call, key } => call.run(|| {
            let builder = Client::<P::ClientCall>::builder();
            Ok(match AGENT_KEY.read(key)? {
                Some(key) => builder.agent_key_of_version(key, P::VERSION),
                None => builder,
            })
        }),
        Command::Serve(arguments) => arguments.run::<P, H>(handlers),
        Command::Conform(arguments) => {
            let mut options = Options::for_extension::<P>();
            options.checks.extend(checks);
            arguments.run(options)
        }
    })
}
