//! `diff`: says whom a change breaks.

use std::path::PathBuf;

use moltzap_protocol::rpc::Protocol;
use moltzap_protocol::schema::{Waiver, diff};

use crate::input::Input;
use crate::outcome::{Outcome, Verdict, print};
use crate::spec::bundle;

/// Say whom the changes between two specifications break
///
/// Exits with 0 if peers built on OLD keep working with a server on NEW, 1 if something breaks or
/// cannot be decided, and 2 on bad input.
#[derive(clap::Args)]
#[command(
    after_help = "diff protocol.json\ndiff old.json new.json --waive method-removed task/leave"
)]
pub struct Arguments {
    /// The specification that peers were built on, or - for standard input
    old: PathBuf,
    /// The specification of the new server [default: the built-in protocol]
    new: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Accept the findings with this rule and place; may be repeated
    #[arg(long, num_args = 2, value_names = ["RULE", "PLACE"])]
    waive: Vec<String>,
    /// Accept the findings in this file: {"format": 1, "waivers": [{"rule", "place", "reason"?}]}
    #[arg(long, value_name = "FILE")]
    waivers: Option<PathBuf>,
}

impl Arguments {
    pub fn run<P: Protocol>(self) -> Outcome {
        let (old, new) = (bundle::<P>(Some(&self.old))?, bundle::<P>(self.new.as_deref())?);
        let mut waivers: Vec<_> =
            self.waive.as_chunks().0.iter().map(|[rule, place]| Waiver::new(rule, place)).collect();
        if let Some(file) = &self.waivers {
            waivers.extend(Input::new(file).parse(Waiver::parse_list)?);
        }
        let changes = diff(&old, &new).waive(&waivers);
        print(if self.json { changes.to_json() } else { changes.to_string() })?;
        Ok(Verdict::good_if(changes.old_clients_work()))
    }
}
