//! The verdict on one entry of a capture.

use std::collections::BTreeMap;

use moltzap_protocol::rpc::{
    Departure, Frame, Limits, MalformedFrame, MalformedKind, Protocol, RequestId, Side,
};
use moltzap_protocol::schema::Bundle;
use moltzap_protocol::wire::{Invalid, RawJson, Wire};

use super::judgement::{Judgement, Verdict};
use super::nesting::Nesting;
use super::pending::{Key, Pending};
use super::rules::{Compiled, Outline, Rules};

/// A label has a few short members around its frame.
const LARGEST_LABEL: usize = 4096;

/// Among which frames a response looks for its request.
#[derive(Clone, Copy)]
enum Scope<'a> {
    /// Raw frames, whose direction and connection are unknown.
    Capture,
    Connection(&'a str),
    Alone,
}

/// Judges frames one after another, and remembers each request until its response.
pub struct Judge {
    rules: Box<dyn Rules>,
    limits: Limits,
    pending: Pending,
}

impl Judge {
    /// A judge that uses the decoder of the protocol `P`.
    pub fn of<P: Protocol>() -> Self {
        Self::new(Compiled::<P>::new())
    }

    /// A judge that uses the schemas of `bundle`.
    pub fn for_bundle(bundle: &Bundle) -> Self {
        Self::new(bundle.clone())
    }

    fn new(rules: impl Rules + 'static) -> Self {
        Self { rules: Box::new(rules), limits: Limits::new(), pending: Pending::default() }
    }

    /// Sets how large and how deep a frame may be.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    pub(super) const fn limits(&self) -> Limits {
        self.limits
    }

    /// How many unanswered requests there was no room for.
    pub(super) fn forgotten(&self) -> u64 {
        self.pending.forgotten
    }

    /// Judges what `sender` has sent on the one connection that this judge follows. A batch gets a
    /// judgement for each of its frames.
    pub fn judge(&mut self, sender: Side, text: &str) -> Vec<Judgement> {
        self.sent_by(sender, text, Scope::Connection(""))
    }

    fn sent_by(&mut self, sender: Side, text: &str, scope: Scope<'_>) -> Vec<Judgement> {
        self.each_frame(text, |judge, text| judge.frame(judge.decode(sender, text), sender, scope))
    }

    fn decode(&self, sender: Side, text: &str) -> Result<Outline, MalformedFrame> {
        self.rules.decode(sender, self.limits, text)
    }

    /// Judges one entry of a capture, which may have a label.
    pub(super) fn entry(&mut self, entry: &str) -> Vec<Judgement> {
        // Only the text within a label can make a line longer than a frame. Any other such line is
        // refused by its length, before anything is built from it.
        let is_too_long =
            entry.len() > self.limits.max_bytes() && bytes_outside_strings(entry) > LARGEST_LABEL;
        match (!is_too_long).then(|| envelope(entry)).flatten() {
            Some(members) => self.labelled(&members).unwrap_or_else(|fault| {
                vec![Judgement::unreadable(format!("invalid capture line: {fault}"))]
            }),
            None => self.each_frame(entry, Self::raw),
        }
    }

    /// Gives `judge` the frame `text`, or each frame of that batch. A fault's path starts at the batch.
    fn each_frame(
        &mut self,
        text: &str,
        judge: impl Fn(&mut Self, &str) -> Judgement,
    ) -> Vec<Judgement> {
        match self.rules.dialect().split_batch(text, self.limits) {
            None => vec![judge(self, text)],
            Some(Err(malformed)) => {
                vec![Judgement::rejected(None, malformed.kind(), malformed.fault())]
            }
            Some(Ok(frames)) => frames
                .iter()
                .enumerate()
                .map(|(index, it)| judge(self, it).in_batch(index))
                .collect(),
        }
    }

    /// A frame whose sender is not known is a client's, unless only the server can have sent it.
    fn raw(&mut self, text: &str) -> Judgement {
        let is_of_the_server = |fault: &MalformedFrame| {
            let is_call = fault.id().is_some();
            fault.method().is_some_and(|name| self.rules.may_send(Side::Server, name, is_call))
        };
        match self.decode(Side::Client, text) {
            Err(fault) if is_of_the_server(&fault) => {
                self.frame(self.decode(Side::Server, text), Side::Server, Scope::Capture)
            }
            Err(fault)
                if text.starts_with('[') && fault.kind() == MalformedKind::InvalidEnvelope =>
            {
                let aside = if self.rules.dialect().has(Departure::NoBatches) {
                    "; this protocol has no batches"
                } else {
                    ""
                };
                Judgement::unreadable(format!("expected a frame, found an array{aside}"))
            }
            Err(fault) if has_more_than_a_frame(text, &fault) => Judgement::unreadable(format!(
                "a line must be one JSON frame and nothing else: {}",
                fault.fault().message()
            )),
            decoded => self.frame(decoded, Side::Client, Scope::Capture),
        }
    }

    fn labelled(&mut self, members: &BTreeMap<String, RawJson>) -> Result<Vec<Judgement>, Invalid> {
        let string = |key: &str| {
            let member = members.get(key).ok_or_else(|| Invalid::new("a string", "nothing"));
            member.and_then(RawJson::parse::<String>).map_err(|fault| fault.under(key))
        };
        let (role, text) = (string("as")?, string("text")?);
        let connection =
            members.get("connection").map(RawJson::as_str).filter(|name| *name != "null");
        let scope = connection.map_or(Scope::Alone, Scope::Connection);
        let answered = role.strip_prefix("result:").filter(|name| self.rules.has(name, true));
        Ok(match (role.as_str(), answered) {
            ("client-inbound", _) => self.sent_by(Side::Client, &text, scope),
            ("server-inbound", _) => self.sent_by(Side::Server, &text, scope),
            (_, Some(method)) => {
                let result = self.rules.decode_result(self.limits, &text);
                vec![match result.and_then(|it| self.rules.check_result(method, &it)) {
                    Ok(()) => Judgement::new(Some(method), Verdict::Valid),
                    Err(fault) => Judgement::rejected(Some(method), "invalid result", &fault),
                }]
            }
            _ => {
                let expected =
                    "\"client-inbound\", \"server-inbound\", or \"result:\" and a method's name";
                return Err(
                    Invalid::new(expected, format!("{:?}", format!("{role:.80}"))).under("as")
                );
            }
        })
    }

    fn frame(
        &mut self,
        decoded: Result<Outline, MalformedFrame>,
        sender: Side,
        scope: Scope<'_>,
    ) -> Judgement {
        match decoded {
            Ok(Frame::Request(request)) => {
                let judgement = Judgement::new(Some(&request.call), Verdict::Request);
                if let Some(key) = self.key(scope, sender, &request.id) {
                    self.pending.add(key, request.call);
                }
                judgement
            }
            Ok(Frame::Notification(method)) => Judgement::new(Some(&method), Verdict::Notification),
            Ok(Frame::Error(failure)) => {
                let key = self.key(scope, sender.other(), &failure.id);
                let method = key.and_then(|key| self.pending.answer(key, |_| true));
                let method = method.as_deref();
                // With no request there is no telling whose error this is, so its data is left alone.
                match method.map_or(Ok(()), |_| self.rules.check_error(&failure.error)) {
                    Ok(()) => Judgement::new(method, Verdict::Error),
                    Err(fault) => {
                        Judgement::rejected(method, "invalid error data", &fault.under("error"))
                    }
                }
            }
            Ok(Frame::Success(success)) => {
                let key = self.key(scope, sender.other(), &success.id);
                let check = |method: &str| self.rules.check_result(method, &success.result);
                let method = key.and_then(|key| self.pending.answer(key, |it| check(it).is_ok()));
                let method = method.as_deref();
                match method.map_or(Ok(()), check) {
                    Ok(()) => Judgement::new(method, Verdict::Success),
                    Err(fault) => {
                        Judgement::rejected(method, "invalid result", &fault.under("result"))
                    }
                }
            }
            Err(malformed) => {
                let is_known =
                    |name: &&str| self.rules.has(name, true) || self.rules.has(name, false);
                let method = malformed.method().filter(is_known);
                // A request with bad params is answered too, and its response is its own.
                if malformed.kind() == MalformedKind::InvalidParams
                    && let Some((method, key)) =
                        method.zip(malformed.id().and_then(|id| self.key(scope, sender, id)))
                {
                    self.pending.add(key, method.to_owned());
                }
                let is_json = malformed.kind() != moltzap_protocol::rpc::MalformedKind::NotJson;
                let what = match malformed.error().filter(|_| is_json) {
                    Some(error) => format!("{}, with the error {error}", malformed.kind()),
                    None => malformed.kind().to_string(),
                };
                Judgement::rejected(method, what, malformed.fault())
            }
        }
    }

    /// Each side of a connection counts its own ids.
    fn key(&self, scope: Scope<'_>, caller: Side, id: &RequestId) -> Option<Key> {
        match scope {
            Scope::Capture => Some(self.pending.key((None::<(&str, Side)>, id))),
            Scope::Connection(name) => Some(self.pending.key((Some((name, caller)), id))),
            Scope::Alone => None,
        }
    }
}

impl std::fmt::Debug for Judge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Judge").field("limits", &self.limits).finish_non_exhaustive()
    }
}

/// Whether something stands before or after the frame, as a log's timestamp or arrow does.
fn has_more_than_a_frame(line: &str, fault: &MalformedFrame) -> bool {
    let mut nesting = Nesting::default();
    let line = line.trim_ascii();
    let end = line.bytes().position(|byte| {
        nesting.step(byte);
        nesting.depth == 0
    });
    fault.kind() == MalformedKind::NotJson
        && (!line.starts_with('{') || end.is_some_and(|end| end + 1 < line.len()))
}

/// The members of an entry that labels a frame, or `None` for a raw frame.
fn envelope(entry: &str) -> Option<BTreeMap<String, RawJson>> {
    let may_be_labelled = !entry.starts_with("{\"jsonrpc\"");
    let members = may_be_labelled.then(|| BTreeMap::<String, RawJson>::from_json(entry).ok())??;
    let has = |key: &str| members.contains_key(key);
    (!has("jsonrpc") && (has("as") || has("text"))).then_some(members)
}

fn bytes_outside_strings(text: &str) -> usize {
    let mut nesting = Nesting::default();
    let is_outside = |byte: &u8| {
        nesting.step(*byte);
        !nesting.is_in_string && !byte.is_ascii_whitespace()
    };
    text.bytes().filter(is_outside).count()
}
