//! From a fault to the smallest frame that brings it about.

use std::time::Duration;

use moltzap_protocol::wire::JsonValue;
use tokio::time::Instant;

use super::finding::{Fault, Finding, Kind};
use super::frames::{Sent, request};
use super::session::{Patience, QUIET, Session};
use super::shrink::{count_faults, smaller};

/// How long one finding may be shrunk for.
const SHRINKING_TIME: Duration = Duration::from_secs(3);

impl Session<'_> {
    /// The fault that `frame` brings about, if it is one that is `wanted`.
    async fn provoke(
        &mut self,
        frame: &str,
        kind: Kind,
        wanted: impl Fn(&Fault) -> bool,
    ) -> Option<Fault> {
        let may_come_late = matches!(
            kind,
            Kind::InvalidNotification | Kind::InvalidFrame | Kind::WrongId | Kind::Crash
        );
        let patience = Patience {
            // Each try at a hang waits to the end, so it waits only as long as a reply is likely to take.
            reply: self.probe.timeout.min((10 * self.slowest).max(10 * QUIET)),
            stray: if may_come_late { QUIET } else { Duration::ZERO },
        };
        let patience = if kind == Kind::Hang {
            patience
        } else {
            Patience { reply: self.probe.timeout, ..patience }
        };
        self.exchange(frame, patience).await.ok()?.faults.into_iter().find(wanted)
    }

    /// Whether `fault`, which showed after `frame`, is a late effect of the frame `before` that. If
    /// so, this gives it as that frame shows it.
    pub(super) async fn blame_earlier(&mut self, fault: &Fault, before: &str) -> Option<Fault> {
        let is_it = |it: &Fault| {
            it.is_like(fault) || fault.kind == Kind::WrongId && it.kind == Kind::ReplyToNotification
        };
        match fault.kind {
            Kind::InvalidNotification | Kind::InvalidFrame | Kind::WrongId | Kind::Crash => {
                self.provoke(before, fault.kind, is_it).await
            }
            _ => None,
        }
    }

    pub(super) async fn investigate(&mut self, mut fault: Fault, frame: &str) -> Finding {
        let (mut frame, deadline) = (frame.to_owned(), Instant::now() + SHRINKING_TIME);
        while let Some(smaller) = self.shrink_once(&fault, &frame, deadline).await {
            (fault, frame) = smaller;
        }
        let mut fresh = Session::new(self.probe, self.dialer);
        fresh.slowest = self.slowest;
        let recurs = fresh.provoke(&frame, fault.kind, |it| it.kind == fault.kind).await.is_some();
        fresh.close().await;
        // A server that has crashed for good cannot show it again.
        let stands_alone = recurs || fault.kind == Kind::Crash && fresh.last_end.is_none();
        Finding { kind: fault.kind, detail: fault.detail, frame, stands_alone }
    }

    async fn shrink_once(
        &mut self,
        fault: &Fault,
        frame: &str,
        deadline: Instant,
    ) -> Option<(Fault, String)> {
        let (bundle, json) = (&self.probe.bundle, frame.parse::<JsonValue>().ok()?);
        let (sent, method) = (Sent::of(bundle, frame), json.get("method")?.as_str()?);
        let faults_of = |params: &JsonValue| {
            bundle.method(method).map(|it| count_faults(bundle.graph(), it.params, params))
        };
        let faults = faults_of(json.get("params")?);
        let candidates = smaller(json.get("params")?).take_while(|_| Instant::now() < deadline);
        for params in candidates.filter(|it| faults_of(it) <= faults) {
            // The id stays of its type, which may be what the server gets wrong.
            let id = json.get("id").map(|old| {
                let ids = [self.next_id(), self.next_id()];
                ids.into_iter()
                    .find(|new| new.as_str().is_some() == old.as_str().is_some())
                    .unwrap_or_else(|| old.clone())
            });
            let candidate = request(id, method, &params);
            if Sent::of(bundle, &candidate).is_like(&sent)
                && let Some(fault) =
                    self.provoke(&candidate, fault.kind, |it| it.is_like(fault)).await
            {
                return Some((fault, candidate));
            }
        }
        None
    }
}
