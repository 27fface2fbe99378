//! `schema`: prints the bundle.

use moltzap_protocol::rpc::Protocol;
use moltzap_protocol::schema::Bundle;

use crate::outcome::{Outcome, Stop, Verdict, print};

/// Print the protocol's schema bundle
#[derive(clap::Args)]
#[command(after_help = "schema > protocol.json")]
pub struct Arguments {}

impl Arguments {
    pub fn run<P: Protocol>(self) -> Outcome {
        print(Bundle::of::<P>().map_err(Stop::because)?).map(|()| Verdict::Good)
    }
}
