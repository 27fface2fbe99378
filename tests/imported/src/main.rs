//! The command line of each imported module. The variable `MODULE` says which.

use std::process::ExitCode;

macro_rules! modules {
    ($($module:ident),*) => {
        $(mod $module;)*

        fn main() -> ExitCode {
            match std::env::var("MODULE").as_deref() {
                $(Ok(stringify!($module)) => moltzap_protocol_cli::run::<$module::Protocol>(),)*
                other => panic!("there is no module {other:?}"),
            }
        }
    };
}

modules!(acp, awkward, billing, ethereum, every_form, lsp, mcp, mcp_2025, moltzap);
