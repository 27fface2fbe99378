//! `check`: judges each frame of a capture.

use std::path::PathBuf;

use moltzap_protocol::rpc::{Limits, Protocol};
use moltzap_protocol::wire::MAX_DEPTH;
use moltzap_protocol_tools::capture::Checker;

use crate::input::Input;
use crate::outcome::{Outcome, Verdict, complain, note, print};
use crate::spec;

/// Judge each frame of a capture against the protocol
///
/// A capture is JSON Lines, or one JSON array of them. A line is a frame of either direction, or an object
/// {"as": "client-inbound" | "server-inbound" | "result:METHOD", "text": "...", "connection"?: ...}.
/// A response is checked against the result of the request that has its id.
///
/// Exits with 0 if every frame is valid, 1 if some are rejected or none could be checked, and 2 if it could not run.
#[derive(clap::Args)]
#[command(after_help = "check capture.jsonl\ncheck --spec openrpc.json capture.jsonl")]
pub struct Arguments {
    /// The capture, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    protocol: spec::Choice,
    /// Print one JSON object per frame: {"line", "verdict", "method"?, "path"?, "message"?}
    #[arg(long)]
    json: bool,
    /// The most bytes that a frame may have
    #[arg(long, value_name = "BYTES", default_value_t = Limits::new().max_bytes())]
    max_bytes: usize,
    /// The most levels that a frame may have
    #[arg(long, value_name = "LEVELS", default_value_t = Limits::new().max_depth() as u64)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_DEPTH as u64))]
    max_depth: u64,
}

impl Arguments {
    pub fn run<P: Protocol>(self) -> Outcome {
        let limits =
            Limits::new().with_max_bytes(self.max_bytes).with_max_depth(self.max_depth as usize);
        let input = Input::new(&self.file);
        let judge = self.protocol.judge::<P>()?.with_limits(limits);
        let mut checker =
            Checker::new(judge, input.open()?).map_err(|error| input.unreadable(error))?;
        for judgement in &mut checker {
            let judgement = judgement.map_err(|error| input.unreadable(error))?;
            if self.json {
                print(judgement.to_json() + "\n")?;
            } else if judgement.is_rejected() {
                print(format!("{judgement}\n"))?;
            }
        }
        let summary = checker.summary();
        if !self.json {
            print(summary)?;
        }
        if checker.is_array() && summary.rejected > 0 && !self.json {
            note("this capture is one JSON array, so line N is its item number N");
        }
        if let Some(cause) = summary.why_nothing_was_checked() {
            complain(format!("nothing was checked, because {cause}"));
        }
        Ok(Verdict::good_if(summary.is_clean()))
    }
}
