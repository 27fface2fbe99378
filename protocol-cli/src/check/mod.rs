//! `check`: judges each frame of a capture.

mod array;
mod entries;
mod judge;
mod lines;
mod nesting;
mod pending;
mod report;

use std::io::{Cursor, Read};
use std::path::PathBuf;

use moltzap_protocol::rpc::{Limits, Protocol};
use moltzap_protocol::wire::MAX_DEPTH;

use self::array::Items;
use self::entries::Entries;
use self::judge::Judge;
use self::report::Summary;
use crate::input::Input;
use crate::outcome::{Outcome, Verdict, complain, note, print};

/// Judge each frame of a capture against the protocol
///
/// A capture is JSON Lines, or one JSON array of them. A line is a frame of either direction, or an object
/// {"as": "client-inbound" | "server-inbound" | "result:METHOD", "text": "...", "connection"?: ...}.
/// A response is checked against the result of the request that has its id.
///
/// Exits with 0 if every frame is valid, 1 if some are rejected or none could be checked, and 2 if it could not run.
#[derive(clap::Args)]
#[command(after_help = "check capture.jsonl")]
pub struct Arguments {
    /// The capture, or - for standard input
    file: PathBuf,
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
        let mut input = Input::open(&self.file)?;
        let (is_array, start) = array::look_ahead(&mut input.text, limits.max_bytes())
            .map_err(|error| input.fault(error))?;
        input.text = Box::new(Cursor::new(start).chain(input.text));
        // A frame inside a `text` member can be escaped to six times its size.
        let longest = limits.max_bytes().saturating_mul(6).saturating_add(1 << 16);
        let (mut items, mut entries) = (Items::new(longest), Entries::new(longest));
        let mut judge = Judge::<P>::new(limits);
        let mut summary = Summary::default();
        loop {
            let next =
                if is_array { items.next(&mut input.text) } else { entries.next(&mut input.text) };
            let Some(entry) = next.map_err(|error| input.fault(error))? else { break };
            let judgement =
                entry.text.map_or_else(judge::Judgement::unreadable, |text| judge.judge(&text));
            summary.count(&judgement);
            if self.json {
                print(report::as_json(entry.line, &judgement))?;
            } else if let Some(line) = report::for_people(entry.line, &judgement) {
                print(line)?;
            }
        }
        if !self.json {
            print(summary.with_forgotten(judge.forgotten()))?;
        }
        if is_array && summary.rejected > 0 && !self.json {
            note("this capture is one JSON array, so line N is its item number N");
        }
        if let Some(cause) = summary.why_nothing_was_checked() {
            complain(format!("nothing was checked, because {cause}"));
            return Ok(Verdict::Faulty);
        }
        Ok(Verdict::good_if(summary.rejected == 0))
    }
}
