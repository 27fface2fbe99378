//! `conform`: tests a server against the reference model.

use std::io::Write;
use std::time::Duration;

use moltzap_protocol::model::Correction;
use moltzap_protocol_testkit::conform::{self, Check, CheckResult, Options};

use super::secret::REGISTRATION_SECRET;
use crate::outcome::{Outcome, Stop, Verdict, print};
use crate::report;
use crate::runtime::block_on;

/// Test a server against the reference model
///
/// It registers agents of its own over HTTP on the same host and port, and contacts nothing else.
/// Exits with 0 if the server conforms, 1 if it departs or nothing was checked, and 2 if it could not run.
#[derive(clap::Args)]
#[command(
    after_help = "conform ws://127.0.0.1:8080/ws\nconform ws://127.0.0.1:8080/ws --profile upstream --junit report.xml"
)]
pub struct Arguments {
    /// The server's WebSocket
    #[arg(required_unless_present = "list")]
    url: Option<String>,
    #[arg(long, value_name = "SECRET", help = REGISTRATION_SECRET.help("The server's registration secret"))]
    registration_secret: Option<String>,
    /// List the checks, with the corrections that they rest on
    #[arg(long)]
    list: bool,
    /// Run only this check, or those of this correction; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave out this check, or all that rests on this correction; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    skip: Vec<String>,
    /// Which protocol to expect
    #[arg(long, value_enum, default_value_t = Profile::Corrected)]
    profile: Profile,
    /// What the generated inputs follow from
    #[arg(long, default_value_t = Options::default().seed)]
    seed: u64,
    /// How many sequences to generate
    #[arg(long, default_value_t = Options::default().size, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    size: usize,
    /// How long to wait for a frame that is due
    #[arg(long, value_name = "SECONDS", default_value_t = Options::default().timeout.as_secs(), value_parser = clap::value_parser!(u64).range(1..=240))]
    timeout: u64,
    #[command(flatten)]
    output: report::Output,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Profile {
    /// With our corrections
    Corrected,
    /// Without any of them
    Upstream,
}

impl Arguments {
    /// `options` has the protocol, and the checks that come on top of ours.
    pub fn run(self, mut options: Options) -> Outcome {
        let Some(url) = self.url.filter(|_| !self.list) else {
            return print(String::from_iter(
                conform::checks().iter().chain(&options.checks).map(listed),
            ))
            .map(|()| Verdict::Good);
        };
        options.registration_secret = REGISTRATION_SECRET.read(self.registration_secret)?;
        (options.only, options.skip) = (self.only, self.skip);
        (options.seed, options.size, options.timeout) =
            (self.seed, self.size, Duration::from_secs(self.timeout));
        options.skip.extend(
            Correction::ALL
                .iter()
                .filter(|_| self.profile == Profile::Upstream)
                .map(Correction::to_string),
        );
        let progress = |result: &CheckResult| {
            let _the_report_says_it_again =
                writeln!(std::io::stderr(), "{:<8}{}", result.outcome.name(), result.check.name);
        };
        block_on(async {
            let report = conform::run(&url, &options, progress).await.map_err(Stop::because)?;
            self.output.deliver(&report.to_sheet())
        })
    }
}

fn listed(check: &Check) -> String {
    format!(
        "{:<29}{}{}\n",
        check.name,
        check.about,
        String::from_iter(check.corrections.iter().map(|it| format!(" [{it}]")))
    )
}
