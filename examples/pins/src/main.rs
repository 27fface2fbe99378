//! The commands of `moltzap-rpc` for the extension, with `serve` and `conform`.

fn main() -> std::process::ExitCode {
    moltzap_protocol_cli::run_extension::<pins::Protocol, _>(
        pins::server::Pins,
        pins::checks::all(),
    )
}
