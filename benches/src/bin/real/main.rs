//! Other people's protocols, against the crates that were written for them. `benches/real` imports
//! the modules, and runs this.

mod compare;
mod ethereum;
mod lsp;
mod mcp;
mod specs;
mod stdio;

// These are written by the script, so a fresh clone has nothing here for rustfmt to find.
#[rustfmt::skip]
#[path = "../../../../tests/imported/src"]
mod imported {
    pub mod ethereum;
    pub mod lsp;
    pub mod mcp_2025;
}

use std::path::PathBuf;

use clap::Parser;

#[derive(Parser)]
enum Benchmark {
    /// Decoding and encoding the captures
    Codec { protocols: PathBuf, family: Option<String> },
    /// Loading a specification, and checking frames against it
    Specs { protocols: PathBuf },
    /// Calls to an MCP server in a child process
    Stdio,
    /// One server of `stdio`
    #[command(hide = true)]
    Server { library: stdio::Library },
}

fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {
        Benchmark::Codec { protocols, family } => {
            let families = [
                ("mcp", "rmcp", mcp::kinds()),
                ("lsp", "lsp-types", lsp::kinds()),
                ("ethereum", "alloy-rpc-types-eth", ethereum::kinds()),
            ];
            let mut chosen =
                families.into_iter().filter(|it| family.as_ref().is_none_or(|name| name == it.0));
            chosen.try_for_each(|(family, peer, kinds)| {
                compare::run(&protocols.join(family), peer, &kinds)
            })
        }
        Benchmark::Specs { protocols } => specs::run(&protocols),
        Benchmark::Stdio => tokio::runtime::Runtime::new()?.block_on(stdio::run()),
        Benchmark::Server { library } => {
            tokio::runtime::Runtime::new()?.block_on(stdio::serve(library))
        }
    }
}
