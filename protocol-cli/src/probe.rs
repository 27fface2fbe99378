//! `probe`: tests a server against its specification.

use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser};
use indicatif::ProgressBar;
use moltzap_protocol::rpc::{Protocol, Side};
use moltzap_protocol::schema::Bundle;
use moltzap_protocol_tools::probe::{Finding, Kind, Probe, Report};

use crate::outcome::{Outcome, Stop, note, warn};
use crate::runtime::block_on;
use crate::shell::CommandLine;
use crate::{report, spec, target};

/// A system takes no longer argument.
const LONGEST_REPLAY: usize = 100_000;

/// Find where a server departs from its specification
///
/// It sends valid calls and invalid ones, which can change the server's data. Exits with 0 if it finds
/// nothing, 1 if it finds a fault, and 2 if it could not run.
#[derive(clap::Args)]
#[command(
    after_help = "probe --spec openrpc.json http://127.0.0.1:8080 --only notes/get notes/list\nprobe --spec openrpc.json stdio --all --skip shutdown -- ./server --stdio"
)]
pub struct Arguments {
    #[arg(help = target::HELP)]
    target: String,
    #[command(flatten)]
    protocol: spec::Choice,
    /// Call only these methods
    #[arg(long, value_name = "METHOD", num_args = 1.., conflicts_with = "all")]
    only: Vec<String>,
    /// Call every method
    #[arg(long)]
    all: bool,
    /// Leave out these methods
    #[arg(long, value_name = "METHOD", num_args = 1..)]
    skip: Vec<String>,
    /// Do not report this kind of fault; may be repeated
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Kind::ALL.iter().map(|it| PossibleValue::new(it.name()).help(it.about()))))]
    ignore: Vec<String>,
    /// A call or a notification to send first, such as a login; may be repeated
    #[arg(long, num_args = 2, value_names = ["METHOD", "PARAMS"])]
    first: Vec<String>,
    /// Send only this frame, to repeat a finding
    #[arg(long, value_name = "FRAME", conflicts_with_all = ["only", "all"])]
    replay: Option<String>,
    /// What the generated calls follow from [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    /// How many valid calls, and how many invalid ones, to make up for each method [default: 64]
    #[arg(long, value_parser = RangedU64ValueParser::<usize>::new().range(1..=1_000_000))]
    size: Option<usize>,
    /// How long a reply may take [default: 5]
    #[arg(long, value_name = "SECONDS", value_parser = RangedU64ValueParser::<u64>::new().range(1..=3600))]
    timeout: Option<u64>,
    #[command(flatten)]
    output: report::Output,
    #[command(flatten)]
    reach: target::Options,
}

impl Arguments {
    pub fn run<P: Protocol>(self) -> Outcome {
        let bundle = self.protocol.bundle::<P>()?;
        let mut probe = Probe::new(&bundle, self.methods(&bundle)?);
        probe.first =
            self.first.as_chunks().0.iter().map(|it: &[String; 2]| it.clone().into()).collect();
        probe.ignored = Kind::ALL
            .iter()
            .copied()
            .filter(|kind| self.ignore.iter().any(|it| it == kind.name()))
            .collect();
        (probe.seed, probe.size) =
            (self.seed.unwrap_or(probe.seed), self.size.unwrap_or(probe.size));
        probe.timeout = self.timeout.map_or(probe.timeout, Duration::from_secs);
        probe.warnings().iter().for_each(warn);
        let dialer = self.reach.dialer(&self.target, &bundle)?;
        block_on(async {
            let bar = ProgressBar::no_length();
            let progress = |done, all| {
                bar.set_length(all as u64);
                bar.set_position(done as u64);
            };
            let report = match &self.replay {
                Some(frame) => probe.replay(&dialer, frame).await,
                None => probe.run(&dialer, progress).await,
            };
            bar.finish_and_clear();
            let report = report.map_err(Stop::because)?;
            self.remark_on(&report, &bundle);
            self.output
                .deliver(&report.to_sheet(|finding| self.command(finding, &bundle).to_string()))
        })
    }

    fn methods(&self, bundle: &Bundle) -> Result<Vec<String>, Stop> {
        if !self.all && self.only.is_empty() && self.replay.is_none() {
            return Err(Stop::because(
                "probe makes real calls, which can change or delete the server's data; \
                 name the methods that it may call with --only METHOD.., or allow them with --all",
            ));
        }
        let names = Vec::from_iter(
            bundle.methods().filter(|it| it.is_sent_by(Side::Client)).map(|it| &it.name),
        );
        // A misspelt name after `--skip` would have the very method called that was to be spared.
        if let Some(unknown) = self.only.iter().chain(&self.skip).find(|it| !names.contains(it)) {
            return Err(Stop::unknown(
                bundle.name(),
                "client's method",
                unknown,
                names.iter().map(|it| it.as_str()),
            ));
        }
        let is_chosen =
            |name: &&String| (self.all || self.only.contains(name)) && !self.skip.contains(name);
        Ok(names.into_iter().filter(is_chosen).cloned().collect())
    }

    fn remark_on(&self, report: &Report, bundle: &Bundle) {
        report
            .interruption
            .iter()
            .for_each(|cause| warn(format!("the run has ended early: {cause}")));
        let has_result =
            |name: &str| report.methods.iter().any(|it| it.name == name && it.results > 0);
        let is_call = |name: &str| bundle.method(name).is_some_and(|it| it.result.is_some());
        let barren = report
            .methods
            .iter()
            .filter(|it| !has_result(&it.name) && it.findings.is_empty() && is_call(&it.name));
        let barren = Vec::from_iter(barren.map(|it| it.name.escape_debug().to_string()));
        if !barren.is_empty() {
            warn(format!(
                "no call of these got a result, so none was checked: {}",
                barren.join(", ")
            ));
        }
        let variables = report
            .findings()
            .next()
            .map(|it| self.command(it, bundle).variables())
            .unwrap_or_default();
        if !variables.is_empty() {
            note(format!(
                "the commands leave secrets out; to run one, set {}",
                variables.join(", ")
            ));
        }
    }

    /// The command that repeats `finding`.
    fn command(&self, finding: &Finding, bundle: &Bundle) -> CommandLine {
        let mut line = CommandLine::of_this_program();
        line.words(["probe"]);
        match self.target.contains(['@', '?']) {
            true => line.secret("", "TARGET"),
            false => line.words([&self.target]),
        }
        self.protocol
            .path()
            .iter()
            .for_each(|path| line.words(["--spec".as_ref(), path.as_os_str()]));
        for (number, [method, params]) in (1..).zip(self.first.as_chunks().0) {
            line.words(["--first", method]);
            match bundle.method(method).is_some_and(|it| bundle.graph().reaches_secret(it.params)) {
                true => line.secret("", &format!("FIRST_{number}")),
                false => line.words([params]),
            }
        }
        self.timeout.iter().for_each(|it| line.words([format!("--timeout={it}")]));
        self.ignore.iter().for_each(|it| line.words([format!("--ignore={it}")]));
        if finding.stands_alone && finding.frame.len() < LONGEST_REPLAY {
            line.words(["--replay".to_owned(), crate::shell::ascii_json(&finding.frame)]);
        } else {
            line.words(
                self.seed
                    .map(|it| format!("--seed={it}"))
                    .into_iter()
                    .chain(self.size.map(|it| format!("--size={it}"))),
            );
            line.words(self.all.then_some("--all"));
            line.words(
                self.only
                    .iter()
                    .map(|it| format!("--only={it}"))
                    .chain(self.skip.iter().map(|it| format!("--skip={it}"))),
            );
        }
        self.reach.add_to(&mut line);
        line
    }
}
