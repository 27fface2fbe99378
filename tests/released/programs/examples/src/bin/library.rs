//! The commands of `moltzap-rpc`, for the lending library's protocol.

fn main() -> std::process::ExitCode {
    moltzap_protocol_cli::run::<moltzap_examples::Protocol>()
}
