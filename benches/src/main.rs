//! Ratios against peers. Each table comes from one process that takes turns between its routes.

mod codec;
mod compile;
mod diff;
mod model;
mod net;
mod smallest;
mod sockets;

use std::path::PathBuf;

use clap::Parser;

#[derive(Parser)]
enum Benchmark {
    /// Decoding and encoding
    Codec {
        /// JSON Lines of {"as", "text"}. Without it, a small shipped capture is used.
        traffic: Option<PathBuf>,
        /// A Node script that takes `bench FILE` and prints {"nsPerFrame": ..}
        #[arg(long)]
        node: Option<PathBuf>,
    },
    /// `cargo check` of 200 methods, against serde and schemars derives
    Compile,
    /// `cargo check` and an optimised build of LSP's imported module, against the same derives
    CompileLsp {
        meta_model: PathBuf,
        #[arg(default_value_t = 5)]
        runs: usize,
    },
    /// The diff of 200 methods and of 2,000
    Diff,
    /// The reference model
    Model,
    /// Calls over loopback and idle memory, against jsonrpsee
    Net,
    /// A server's CPU time for a POST, against jsonrpsee. It needs `h2load`.
    Http,
    /// Checks that our client works with jsonrpsee's server
    Interop,
    /// Bare echoes with our WebSocket and three libraries
    Sockets,
    /// One server of `net`, in a process of its own
    #[command(hide = true)]
    IdleServer { library: net::Library },
}

fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {
        Benchmark::Codec { traffic, node } => codec::run(traffic.as_deref(), node.as_deref()),
        Benchmark::Compile => compile::run(),
        Benchmark::CompileLsp { meta_model, runs } => compile::lsp::run(&meta_model, runs),
        Benchmark::Diff => diff::run(),
        Benchmark::Model => model::run(),
        Benchmark::Net => tokio::runtime::Runtime::new()?.block_on(net::run()),
        Benchmark::Http => net::http(),
        Benchmark::Interop => tokio::runtime::Runtime::new()?.block_on(smallest::run()),
        Benchmark::Sockets => tokio::runtime::Runtime::new()?.block_on(sockets::run()),
        Benchmark::IdleServer { library } => {
            tokio::runtime::Runtime::new()?.block_on(net::idle_server(library))
        }
    }
}
