//! The verdict on one entry of a capture.

use std::collections::BTreeMap;

use moltzap_protocol::rpc::{
    Catalog, Codec, Departure, ErrorInfo, Frame, Limits, MalformedFrame, MalformedKind, Protocol,
    RequestId, Side,
};
use moltzap_protocol::wire::{Invalid, RawJson, Wire};

use super::judgement::{Judgement, Verdict};
use super::nesting::Nesting;
use super::pending::{Key, Pending};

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

pub struct Judge<P> {
    codec: Codec<P>,
    errors: Vec<&'static ErrorInfo>,
    pending: Pending,
}

impl<P: Protocol> Judge<P> {
    pub fn new(limits: Limits) -> Self {
        let errors = P::INFO.all_errors().collect();
        Self { codec: Codec::with_limits(limits), errors, pending: Pending::default() }
    }

    /// How many unanswered requests there was no room for.
    pub fn forgotten(&self) -> u64 {
        self.pending.forgotten
    }

    /// One judgement, or for a batch one for each of its frames.
    pub fn judge(&mut self, entry: &str) -> Vec<Judgement> {
        // Only the text within a label can make a line longer than a frame. Any other such line is
        // refused by its length, before anything is built from it.
        let is_too_long = entry.len() > self.codec.limits().max_bytes()
            && bytes_outside_strings(entry) > LARGEST_LABEL;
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
        match self.codec.split_batch(text) {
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
        match self.codec.decode_client_inbound(text) {
            Err(fault) if is_of_the_server::<P>(&fault) => {
                self.frame(self.codec.decode_server_inbound(text), Side::Server, Scope::Capture)
            }
            Err(fault)
                if text.starts_with('[') && fault.kind() == MalformedKind::InvalidEnvelope =>
            {
                let aside = if P::INFO.dialect().has(Departure::NoBatches) {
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
        let answered = role.strip_prefix("result:").and_then(|method| P::INFO.find(method));
        Ok(match (role.as_str(), answered.filter(|method| method.result.is_some())) {
            ("client-inbound", _) => self.each_frame(&text, |judge, text| {
                judge.frame(judge.codec.decode_client_inbound(text), Side::Client, scope)
            }),
            ("server-inbound", _) => self.each_frame(&text, |judge, text| {
                judge.frame(judge.codec.decode_server_inbound(text), Side::Server, scope)
            }),
            (_, Some(method)) => {
                vec![
                    match self.codec.decode_result(&text).and_then(|it| method.check_result(&it)) {
                        Ok(()) => Judgement::new(Some(method.name), Verdict::Valid),
                        Err(fault) => {
                            Judgement::rejected(Some(method.name), "invalid result", &fault)
                        }
                    },
                ]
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

    fn frame<C: Catalog, N: Catalog>(
        &mut self,
        decoded: Result<Frame<C, N>, MalformedFrame>,
        sender: Side,
        scope: Scope<'_>,
    ) -> Judgement {
        match decoded {
            Ok(Frame::Request(request)) => {
                if let Some(key) = self.key(scope, sender, &request.id) {
                    self.pending.add(key, request.call.info());
                }
                Judgement::new(Some(request.call.method()), Verdict::Request)
            }
            Ok(Frame::Notification(notice)) => {
                Judgement::new(Some(notice.method()), Verdict::Notification)
            }
            Ok(Frame::Error(failure)) => {
                let key = self.key(scope, sender.other(), &failure.id);
                let method = key.and_then(|key| self.pending.answer(key, |_| true));
                // With no request there is no telling whose error this is, so its data is left alone.
                let declared = method.and_then(|_| ErrorInfo::pick(&self.errors, &failure.error));
                let name = method.map(|method| method.name);
                match declared.map_or(Ok(()), |it| it.check_data(&failure.error)) {
                    Ok(()) => Judgement::new(name, Verdict::Error),
                    Err(fault) => {
                        Judgement::rejected(name, "invalid error data", &fault.under("error"))
                    }
                }
            }
            Ok(Frame::Success(success)) => {
                let key = self.key(scope, sender.other(), &success.id);
                let method = key.and_then(|key| {
                    self.pending.answer(key, |it| it.check_result(&success.result).is_ok())
                });
                let name = method.map(|method| method.name);
                match method.map_or(Ok(()), |method| method.check_result(&success.result)) {
                    Ok(()) => Judgement::new(name, Verdict::Success),
                    Err(fault) => {
                        Judgement::rejected(name, "invalid result", &fault.under("result"))
                    }
                }
            }
            Err(malformed) => {
                let method = malformed.method().and_then(|name| P::INFO.find(name));
                // A request with bad params is answered too, and its response is its own.
                if malformed.kind() == MalformedKind::InvalidParams
                    && let Some((method, key)) =
                        method.zip(malformed.id().and_then(|id| self.key(scope, sender, id)))
                {
                    self.pending.add(key, method);
                }
                let what = match malformed.error() {
                    Some(error) => format!("{}, with the error {error}", malformed.kind()),
                    None => malformed.kind().to_string(),
                };
                Judgement::rejected(method.map(|method| method.name), what, malformed.fault())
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

/// Whether a frame that does not decode as a client's has a method that the server sends.
fn is_of_the_server<P: Protocol>(fault: &MalformedFrame) -> bool {
    let methods =
        if fault.id().is_some() { P::ServerCall::INFO } else { P::ServerNotification::INFO };
    fault.method().is_some_and(|name| methods.find(name).is_some())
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
