//! Measures memory. It is a program of its own, because its counting allocator would slow the
//! peers in the other one.

mod churn;
mod free;
mod inputs;
mod soak;

use std::alloc::System;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

#[global_allocator]
static HEAP: cap::Cap<System> = cap::Cap::new(System, usize::MAX);

#[derive(Parser)]
enum Measurement {
    /// Awkward inputs at two sizes, and inputs past each limit, under a memory cap
    Inputs,
    /// The diff of a large bundle, against this program as another commit builds it
    Diff { other: PathBuf },
    /// 500 agents come, talk and drop on the reference server
    Soak {
        #[arg(default_value_t = 120)]
        seconds: u64,
    },
    /// Clients come, call and leave, over HTTP or with child processes
    Churn {
        way: churn::Way,
        #[arg(default_value_t = 40)]
        seconds: u64,
    },
    /// One server of `churn`
    #[command(hide = true)]
    Child,
    /// The memory of free-form values, against serde_json
    Free,
}

fn main() -> anyhow::Result<ExitCode> {
    if let Ok(cap) = std::env::var(inputs::CAP) {
        return Ok(inputs::capped_command_line(cap.parse()?));
    }
    match Measurement::parse() {
        Measurement::Inputs => inputs::run()?,
        Measurement::Diff { other } => inputs::diff_against(&other)?,
        Measurement::Churn { way, seconds } => tokio::runtime::Runtime::new()?
            .block_on(churn::run(way, Duration::from_secs(seconds)))?,
        Measurement::Child => tokio::runtime::Runtime::new()?.block_on(churn::child())?,
        Measurement::Free => free::run()?,
        Measurement::Soak { seconds } => {
            tokio::runtime::Runtime::new()?.block_on(soak::run(Duration::from_secs(seconds)))?
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn mebibytes(bytes: usize) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
