//! One connection to the server, which is made again when it is lost.

use std::time::Duration;

use moltzap_protocol::rpc::{RpcError, Side};
use moltzap_protocol::schema::graph::NodeId;
use moltzap_protocol::wire::JsonValue;
use moltzap_protocol_net::transport::{Dialer, RawClient};
use moltzap_protocol_net::{CallError, Settings};
use tokio::time::{Instant, timeout, timeout_at};

use super::finding::Kind;
use super::frames::{Sent, request};
use super::options::{Probe, ProbeError};
use super::verdict::Exchange;

/// After a notification, nothing is taken to be coming if nothing has come for at least this long.
pub(super) const QUIET: Duration = Duration::from_millis(30);

/// How long to wait for one frame's answers.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    /// For the reply that is due.
    pub(super) reply: Duration,
    /// For anything that may follow it.
    pub(super) stray: Duration,
}

pub(super) struct Session<'a> {
    pub(super) probe: &'a Probe,
    pub(super) dialer: &'a Dialer,
    client: Option<RawClient>,
    calls: u64,
    answered: Option<JsonValue>,
    /// The longest that a reply has taken.
    pub(super) slowest: Duration,
    /// Why the last exchange ended without a reply.
    pub(super) last_end: Option<CallError>,
    /// The params and the results of the first calls, with their schemas.
    pub(super) first_values: Vec<(NodeId, JsonValue)>,
}

impl<'a> Session<'a> {
    pub(super) const fn new(probe: &'a Probe, dialer: &'a Dialer) -> Self {
        Self {
            probe,
            dialer,
            client: None,
            calls: 0,
            answered: None,
            slowest: Duration::ZERO,
            last_end: None,
            first_values: Vec::new(),
        }
    }

    /// Ids are numbers and strings in turn, since a server must give back either.
    pub(super) fn next_id(&mut self) -> JsonValue {
        self.calls += 1;
        match self.probe.bundle.dialect().takes_numeric_ids() && self.calls % 2 == 1 {
            // Some servers take 0 for no id.
            true if self.calls == 11 => 0.into(),
            true => self.calls.into(),
            false => self.calls.to_string().into(),
        }
    }

    /// Sends `frame`, and judges what comes.
    pub(super) async fn exchange(
        &mut self,
        frame: &str,
        patience: Patience,
    ) -> Result<Exchange<'a>, ProbeError> {
        let mut client = match self.client.take() {
            Some(client) => client,
            None => self.connect().await?,
        };
        let exchange = self.exchange_on(&mut client, frame, patience).await;
        // After any of these, a frame that comes later could not be told from the next one's answer.
        let is_spoilt = matches!(self.last_end, Some(CallError::Closed(_)))
            || exchange.faults.iter().any(|it| matches!(it.kind, Kind::Hang | Kind::WrongId));
        self.client = Some(client).filter(|_| !is_spoilt);
        Ok(exchange)
    }

    async fn exchange_on(
        &mut self,
        client: &mut RawClient,
        frame: &str,
        patience: Patience,
    ) -> Exchange<'a> {
        // A frame that is sent again to confirm a fault has its old id.
        let own_id = frame.parse::<JsonValue>().ok().and_then(|it| it.get("id").cloned());
        let earlier = self.answered.take().filter(|it| Some(it) != own_id.as_ref());
        let (mut exchange, start) =
            (Exchange::new(&self.probe.bundle, frame, earlier), Instant::now());
        let stray = if exchange.is_over { patience.stray.max(QUIET) } else { patience.stray };
        let mut deadline = start + if exchange.is_over { stray } else { patience.reply };
        client.send(frame.to_owned());
        self.last_end = loop {
            let was_over = exchange.is_over;
            // A server that never stops sending would never let a timeout fire.
            let received = match Instant::now() < deadline {
                true => timeout_at(deadline, client.receive()).await.ok(),
                false => None,
            };
            match received.unwrap_or(Err(CallError::Timeout)) {
                Ok(bytes) => {
                    exchange.hear(&bytes).into_iter().for_each(|id| client.answer(refusal(&id)));
                }
                Err(cause) => break Some(cause),
            }
            if exchange.is_over && !was_over {
                self.slowest = self.slowest.max(start.elapsed());
                deadline = Instant::now() + stray;
            }
        };
        self.answered = exchange.answered.clone();
        self.last_end.iter().for_each(|cause| exchange.end(cause));
        exchange
    }

    async fn connect(&mut self) -> Result<RawClient, ProbeError> {
        let (probe, settings) = (self.probe, Settings::default());
        let mut client = self.dialer.raw(&settings).await?;
        let (slowest, patience) = (
            self.slowest,
            Patience { reply: probe.timeout.max(settings.login_timeout), stray: Duration::ZERO },
        );
        for (name, params) in &probe.first {
            let failed = |cause: String| ProbeError::First { method: name.clone(), cause };
            let method = probe.bundle.method(name).filter(|it| it.is_sent_by(Side::Client));
            let method = method.ok_or_else(|| ProbeError::Method(name.clone()))?;
            let id = method.result.map(|_| self.next_id());
            let params = params
                .parse()
                .map_err(|fault| failed(format!("its params are no JSON: {fault}")))?;
            let frame = request(id, name, &params);
            if let Sent::Call { fault: Some(fault), .. } = Sent::of(&probe.bundle, &frame) {
                return Err(failed(fault.to_string()));
            }
            self.first_values.push((method.params, params));
            let exchange = self.exchange_on(&mut client, &frame, patience).await;
            match (exchange.outcome, exchange.sent) {
                (Some(Ok(result)), _) => {
                    self.first_values.extend(method.result.zip(result.parse().ok()));
                }
                (Some(Err(error)), _) => return Err(failed(error.to_string())),
                (None, Sent::Notification) => {}
                (None, _) => {
                    let fault = exchange.faults.into_iter().next().map(|it| it.detail);
                    return Err(failed(
                        fault
                            .or(self.last_end.as_ref().map(CallError::to_string))
                            .unwrap_or_default(),
                    ));
                }
            }
        }
        // A first call also waits for its server to start.
        self.slowest = slowest;
        Ok(client)
    }

    /// Lets a child process end by itself, if it does so soon.
    pub(super) async fn close(&mut self) {
        if let Some(client) = self.client.take() {
            let _killed_if_late = timeout(Duration::from_millis(500), client.close()).await;
        }
    }
}

/// A made-up answer could grant a permission or apply an edit, so a call of the server's gets none.
fn refusal(id: &JsonValue) -> String {
    let code = RpcError::METHOD_NOT_FOUND;
    format!(
        r#"{{"jsonrpc":"2.0","id":{id},"error":{{"code":{code},"message":"A probe answers no calls"}}}}"#
    )
}
