//! `moltzap-rpc`: the tools for the MoltZap protocol.

fn main() -> std::process::ExitCode {
    moltzap_protocol_cli::run_extension::<moltzap_protocol::catalog::Protocol, ()>((), [])
}
