//! The order of a run. Each round calls every method, so that one can use what another has made.

use std::collections::HashMap;
use std::time::Duration;

use moltzap_protocol::rpc::{Departure, RpcError, Side};
use moltzap_protocol::schema::MethodEntry;
use moltzap_protocol::schema::graph::NodeId;
use moltzap_protocol::wire::JsonValue;
use moltzap_protocol_net::transport::Dialer;
use tokio::time::Instant;

use super::calls::Maker;
use super::finding::{Fault, Finding, Kind};
use super::frames::{Sent, UNKNOWN_METHOD, request};
use super::options::{Probe, ProbeError};
use super::report::{MethodReport, Report};
use super::session::{Patience, QUIET, Session};
use crate::examples;

/// Each notification is followed by a wait, so a method gets only so many rounds of them.
const NOTIFICATION_ROUNDS: usize = 4;

/// A server that checks nothing would have a finding for every member of every method.
const MOST_OF_A_KIND: usize = 3;

/// A call without params is worth repeating, since the other calls change what it finds.
const MOST_REPEATS: usize = 3;

impl Probe {
    /// Tests the server behind `dialer`. `progress` is told how many steps are done, and of how many.
    pub async fn run(
        &self,
        dialer: &Dialer,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<Report, ProbeError> {
        let is_chosen =
            |it: &&MethodEntry| it.is_sent_by(Side::Client) && self.methods.contains(&it.name);
        let methods = Vec::from_iter(self.bundle.methods().filter(is_chosen));
        if let Some(unknown) =
            self.methods.iter().find(|name| methods.iter().all(|it| it.name != **name))
        {
            return Err(ProbeError::Method(unknown.clone()));
        }
        let mut run = Run::new(self, dialer, methods.iter().map(|it| it.name.as_str()));
        let work = async {
            let mut order = Vec::from_iter(0..methods.len());
            for round in 0..self.size {
                run.maker.random.shuffle(&mut order);
                for (done, row) in order.iter().enumerate() {
                    run.round(*row, methods[*row], round).await?;
                    progress(round * order.len() + done + 1, self.size * order.len());
                }
            }
            run.try_the_rules_of_frames(methods.len()).await
        };
        let outcome = work.await;
        run.finish(outcome).await
    }

    /// Sends the one `frame` of a [`Finding`] again, and reports what the server does.
    pub async fn replay(&self, dialer: &Dialer, frame: &str) -> Result<Report, ProbeError> {
        let mut session = Session::new(self, dialer);
        let start = Instant::now();
        let exchange =
            session.exchange(frame, Patience { reply: self.timeout, stray: 10 * QUIET }).await?;
        session.close().await;
        let faults = exchange.faults.into_iter().filter(|it| !self.ignored.contains(&it.kind));
        let finding = |Fault { kind, detail, .. }| Finding {
            kind,
            detail,
            frame: frame.into(),
            stands_alone: true,
        };
        let results = usize::from(matches!(exchange.outcome, Some(Ok(_))));
        let findings = faults.map(finding).collect();
        let report = MethodReport {
            name: "replay".into(),
            sent: 1,
            results,
            time: start.elapsed(),
            findings,
        };
        Ok(Report { seed: self.seed, methods: vec![report], interruption: None })
    }
}

#[derive(Default)]
struct Row {
    report: MethodReport,
    faults: Vec<Fault>,
    /// How often each of its params have been sent.
    tried: HashMap<JsonValue, usize>,
    /// After a hang or a crash, more calls would only take time.
    is_given_up: bool,
}

struct Run<'a> {
    session: Session<'a>,
    maker: Maker<'a>,
    rows: Vec<Row>,
    /// The frame that was sent last, and its row.
    last: Option<(usize, String)>,
    /// The method and the params of a call that has had a result.
    success: Option<(&'a str, JsonValue)>,
    has_heard: bool,
}

impl<'a> Run<'a> {
    fn new(probe: &'a Probe, dialer: &'a Dialer, names: impl Iterator<Item = &'a str>) -> Self {
        let row = |name: &str| Row {
            report: MethodReport { name: name.into(), ..MethodReport::default() },
            ..Row::default()
        };
        Self {
            session: Session::new(probe, dialer),
            maker: Maker::new(&probe.bundle, probe.seed),
            rows: names.chain(["JSON-RPC"]).map(row).collect(),
            last: None,
            success: None,
            has_heard: !probe.first.is_empty(),
        }
    }

    async fn round(
        &mut self,
        row: usize,
        method: &'a MethodEntry,
        round: usize,
    ) -> Result<(), ProbeError> {
        let bundle = &self.session.probe.bundle;
        if self.rows[row].is_given_up || method.result.is_none() && round >= NOTIFICATION_ROUNDS {
            return Ok(());
        }
        for example in examples::sound(bundle, method).filter(|_| round == 0) {
            self.call(row, method, example.params.clone(), 1).await?;
        }
        if let Some(params) = self.maker.valid(method, round) {
            self.call(row, method, params, MOST_REPEATS).await?;
        }
        let may_be_answered =
            method.result.is_none() && bundle.dialect().has(Departure::AnswerEveryBadFrame);
        match self.maker.invalid(method).filter(|_| !may_be_answered) {
            Some(params) => self.call(row, method, params, 1).await,
            None => Ok(()),
        }
    }

    async fn call(
        &mut self,
        row: usize,
        method: &'a MethodEntry,
        params: JsonValue,
        most_times: usize,
    ) -> Result<(), ProbeError> {
        let times =
            *self.rows[row].tried.entry(params.clone()).and_modify(|it| *it += 1).or_insert(1);
        if times > most_times || self.rows[row].is_given_up {
            return Ok(());
        }
        let graph = self.session.probe.bundle.graph();
        let is_always_empty = graph.cases(method.params).all(|it| {
            it.rules.count().max == 0
                || it.rules.as_object().is_some_and(|it| it.members().is_empty())
        });
        // A method that has no params is called with none, which every server takes.
        let is_empty = params.as_array().is_some_and(<[_]>::is_empty)
            || params.as_object().is_some_and(<[_]>::is_empty);
        let takes_both = graph.cases(method.params).len() > 1;
        let params =
            if is_empty && is_always_empty && takes_both { JsonValue::NULL } else { params };
        let frame = request(method.result.map(|_| self.session.next_id()), &method.name, &params);
        if let Some(Ok(result)) = self.send(row, &frame, Duration::ZERO).await? {
            self.maker.identifiers.learn(
                graph,
                &method.name,
                method.result.unwrap_or(NodeId::ANY),
                &result,
            );
            self.success.get_or_insert((&method.name, params));
        }
        Ok(())
    }

    /// Sends what JSON-RPC itself has a rule for.
    async fn try_the_rules_of_frames(&mut self, row: usize) -> Result<(), ProbeError> {
        let (probe, success) = (self.session.probe, self.success.clone());
        let (dialect, params) =
            (probe.bundle.dialect(), success.as_ref().map_or(JsonValue::NULL, |it| it.1.clone()));
        let wants = |kind| !probe.ignored.contains(&kind);
        let mut unknown = || request(Some(self.session.next_id()), UNKNOWN_METHOD, &params);
        let (call, calls) = (unknown(), [unknown(), unknown()]);

        // Only a server that has given a result is known to want no login or handshake first.
        if let Some(Err(error)) = self.send(row, &call, QUIET).await?
            && success.is_some()
            && !error.is(RpcError::METHOD_NOT_FOUND)
        {
            self.note(
                row,
                Fault::new(Kind::BadRequestMishandled, format!("an unknown method gets {error}")),
                &call,
            )
            .await;
        }
        let mut frames = Vec::new();
        if !dialect.has(Departure::AnswerEveryBadFrame) {
            let names = [UNKNOWN_METHOD].into_iter().chain(success.map(|it| it.0));
            frames.extend(names.map(|name| request(None, name, &params)));
        }
        // MCP, ACP and LSP have no batches.
        let has_batches = !dialect.has(Departure::NoBatches)
            && probe.bundle.origin().is_none_or(|it| it == "openrpc");
        let batches = [
            format!("[{}]", calls.join(",")),
            format!("[{},{}]", request(None, UNKNOWN_METHOD, &params), calls[0]),
            "[]".into(),
        ];
        frames.extend(batches.into_iter().filter(|_| has_batches && wants(Kind::BatchMishandled)));
        let broken = [r#"{"jsonrpc":"2.0","id":"x","method":7}"#, r#"{"jsonrpc":"2.0","method":"#];
        frames.extend(
            broken.map(str::to_owned).into_iter().filter(|_| wants(Kind::BadRequestMishandled)),
        );
        for frame in frames {
            self.send(row, &frame, 3 * QUIET).await?;
        }
        Ok(())
    }

    /// Sends a frame, follows up its faults, and gives its outcome.
    async fn send(
        &mut self,
        row: usize,
        frame: &str,
        stray: Duration,
    ) -> Result<Option<Result<JsonValue, RpcError>>, ProbeError> {
        let (probe, start) = (self.session.probe, Instant::now());
        // A frame that reaches no handler has no reason to be slow.
        let is_of_no_method = row + 1 == self.rows.len() && self.has_heard;
        let reply = if is_of_no_method {
            probe.timeout.min(Duration::from_secs(1).max(4 * self.session.slowest))
        } else {
            probe.timeout
        };
        let exchange = self.session.exchange(frame, Patience { reply, stray }).await?;
        for (node, value) in std::mem::take(&mut self.session.first_values) {
            self.maker.identifiers.learn(probe.bundle.graph(), "", node, &value);
        }
        self.has_heard |= exchange.has_heard;
        if !self.has_heard
            && (!matches!(exchange.sent, Sent::Notification) || !exchange.faults.is_empty())
        {
            self.make_sure_that_it_speaks().await?;
        }
        let last = self.last.replace((row, frame.to_owned()));
        let has_had_a_result = self.rows[row].report.results > 0;
        let counts = |it: &Fault| {
            if has_had_a_result {
                it.kind != Kind::MethodNotFound
            } else {
                !it.needs_an_earlier_result
            }
        };
        for fault in exchange.faults.into_iter().filter(counts) {
            if fault.kind == Kind::Crash {
                // A server that is dying still accepts a connection, and any frame would seem to kill it.
                tokio::time::sleep(10 * QUIET).await;
            }

            let is_worth_a_look = self.is_new(row, &fault)
                && last.as_ref().is_some_and(|it| self.is_new(it.0, &fault));
            match &last {
                Some((row, before))
                    if is_worth_a_look
                        && let Some(fault) = self.session.blame_earlier(&fault, before).await =>
                {
                    self.note(*row, fault, before).await;
                }
                Some((row, _)) if fault.kind == Kind::WrongId && !self.is_new(*row, &fault) => {}
                _ => self.note(row, fault, frame).await,
            }
        }
        let report = &mut self.rows[row].report;
        report.sent += 1;
        report.results += usize::from(matches!(exchange.outcome, Some(Ok(_))));
        report.time += start.elapsed();
        Ok(exchange.outcome.map(|it| it.map(|result| result.parse().unwrap_or_default())))
    }

    /// A first call that gets no answer may have met a fault, or a server that is not what we take it for.
    async fn make_sure_that_it_speaks(&mut self) -> Result<(), ProbeError> {
        let frame = request(Some(self.session.next_id()), UNKNOWN_METHOD, &JsonValue::NULL);
        let patience = Patience { reply: self.session.probe.timeout, stray: Duration::ZERO };
        // If it can no longer be reached, that call has ended it.
        self.has_heard =
            self.session.exchange(&frame, patience).await.map_or(true, |it| it.has_heard);
        let cause = self.session.last_end.as_ref().map(ToString::to_string).unwrap_or_default();
        self.has_heard.then_some(()).ok_or(ProbeError::Silent(cause))
    }

    /// What the server sends of its own accord is one finding, whichever call it follows.
    fn is_new(&self, row: usize, fault: &Fault) -> bool {
        let is_of_any_call = matches!(fault.kind, Kind::InvalidNotification | Kind::InvalidFrame);
        let rows = if is_of_any_call { &self.rows[..] } else { &self.rows[row..=row] };
        let of_its_kind = Vec::from_iter(
            rows.iter().flat_map(|it| &it.faults).filter(|it| it.kind == fault.kind),
        );
        let is_ignored = self.session.probe.ignored.contains(&fault.kind);
        !is_ignored
            && of_its_kind.len() < MOST_OF_A_KIND
            && !of_its_kind.iter().any(|it| it.is_like(fault))
    }

    async fn note(&mut self, row: usize, fault: Fault, frame: &str) {
        self.rows[row].is_given_up |=
            matches!(fault.kind, Kind::Hang | Kind::Crash | Kind::MethodNotFound | Kind::WrongId);
        if self.is_new(row, &fault) {
            let finding = self.session.investigate(fault.clone(), frame).await;
            self.rows[row].faults.push(fault);
            self.rows[row].report.findings.push(finding);
        }
    }

    async fn finish(mut self, outcome: Result<(), ProbeError>) -> Result<Report, ProbeError> {
        self.session.close().await;
        let interruption = match outcome {
            Err(error) if self.rows.iter().all(|row| row.report.findings.is_empty()) => {
                return Err(error);
            }
            outcome => outcome.err().map(|error| error.to_string()),
        };
        for finding in self.rows.iter_mut().flat_map(|row| &mut row.report.findings) {
            finding.stands_alone &= !self.maker.identifiers.conceal(&mut finding.frame);
            self.maker.identifiers.conceal(&mut finding.detail);
        }
        let methods = self.rows.into_iter().map(|row| row.report).collect();
        Ok(Report { seed: self.session.probe.seed, methods, interruption })
    }
}
