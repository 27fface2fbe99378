//! Measures memory. It is a program of its own, because its counting allocator would slow the
//! peers in the other one.

mod inputs;
mod soak;

use std::alloc::System;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

#[global_allocator]
static HEAP: cap::Cap<System> = cap::Cap::new(System, usize::MAX);

#[derive(Parser)]
enum Measurement {
    /// Awkward inputs at two sizes, and inputs past each limit, under a memory cap
    Inputs,
    /// 500 agents come, talk and drop on the reference server
    Soak {
        #[arg(default_value_t = 120)]
        seconds: u64,
    },
}

fn main() -> anyhow::Result<ExitCode> {
    if let Ok(cap) = std::env::var(inputs::CAP) {
        return Ok(inputs::capped_command_line(cap.parse()?));
    }
    match Measurement::parse() {
        Measurement::Inputs => inputs::run()?,
        Measurement::Soak { seconds } => {
            tokio::runtime::Runtime::new()?.block_on(soak::run(Duration::from_secs(seconds)))?
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn mebibytes(bytes: usize) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
