//! Judges what a server has sent. Nothing here does any I/O.

use moltzap_protocol::rpc::{Contract, Frame, Limits, MalformedKind, RpcError};
use moltzap_protocol::schema::Bundle;
use moltzap_protocol::wire::{Invalid, JsonValue, RawJson};
use moltzap_protocol_net::{CallError, Closed};

use super::finding::{Fault, Kind};
use super::frames::Sent;

/// What has come of one frame of ours so far.
pub(super) struct Exchange<'a> {
    bundle: &'a Bundle,
    pub(super) sent: Sent<'a>,
    /// The id of the latest call on this connection that has had its reply.
    pub(super) answered: Option<JsonValue>,
    /// Whether all that is due has come, or will never come.
    pub(super) is_over: bool,
    /// Whether anything has come that looks like JSON-RPC.
    pub(super) has_heard: bool,
    pub(super) outcome: Option<Result<RawJson, RpcError>>,
    pub(super) faults: Vec<Fault>,
}

impl<'a> Exchange<'a> {
    pub(super) fn new(bundle: &'a Bundle, frame: &str, answered: Option<JsonValue>) -> Self {
        let sent = Sent::of(bundle, frame);
        let is_over = matches!(&sent, Sent::Notification)
            || matches!(&sent, Sent::Batch { ids } if ids.is_empty());
        Self {
            bundle,
            sent,
            answered,
            is_over,
            has_heard: false,
            outcome: None,
            faults: Vec::new(),
        }
    }

    fn report(&mut self, fault: Fault) {
        const MOST_FAULTS: usize = 16;
        if self.faults.len() < MOST_FAULTS && !self.faults.iter().any(|it| it.is_like(&fault)) {
            self.faults.push(fault);
        }
    }

    fn report_at(&mut self, kind: Kind, fault: &Invalid) {
        self.report(Fault::new(kind, fault).at(fault.path()));
    }

    /// Takes a frame of the server's. If it is a call, this gives its id.
    pub(super) fn hear(&mut self, bytes: &[u8]) -> Option<JsonValue> {
        let text = str::from_utf8(bytes).unwrap_or_default();
        let is_meant_as_a_frame = |json: &JsonValue| {
            json.as_array().is_some()
                || ["jsonrpc", "id", "result", "method"].iter().any(|key| json.get(key).is_some())
        };
        let Some(json) = text.parse().ok().filter(is_meant_as_a_frame) else {
            let quoted = format!("{:.80}", String::from_utf8_lossy(bytes));
            self.report(Fault::new(Kind::InvalidFrame, format!("this is no frame: {quoted}")));
            // It may be the reply, with something like `NaN` in it.
            let is_a_reply = text.starts_with('{')
                && text.contains("\"jsonrpc\"")
                && !text.contains("\"method\"");
            (self.is_over, self.has_heard) =
                (self.is_over || is_a_reply, self.has_heard || is_a_reply);
            return None;
        };
        self.has_heard = true;
        if let Some(method) = json.get("method") {
            self.hear_invocation(method.as_str().unwrap_or_default(), text);
            return json.get("id").cloned();
        }
        self.hear_reply(&json, text);
        None
    }

    fn hear_invocation(&mut self, method: &str, text: &str) {
        let Err(malformed) = Bundle::decode_from_server(self.bundle, Limits::new(), text).frame
        else {
            return;
        };
        let kind = match malformed.kind() {
            // The peers of other people's protocols ignore what they do not know.
            MalformedKind::UnknownMethod if self.bundle.origin().is_some() => return,
            MalformedKind::UnknownMethod | MalformedKind::InvalidParams => {
                Kind::InvalidNotification
            }
            _ => Kind::InvalidFrame,
        };
        let fault = malformed.fault();
        self.report(
            Fault::new(kind, format!("{method}: {fault}")).at(&format!("{method}{}", fault.path())),
        );
    }

    fn hear_reply(&mut self, json: &JsonValue, text: &str) {
        if json.get("id").is_some() && json.get("id") == self.answered.as_ref() {
            return self.report(Fault::new(Kind::WrongId, format!("a second reply: {text}")));
        }
        let was_over = std::mem::replace(&mut self.is_over, true);
        let (own_id, id) = match &self.sent {
            Sent::Notification => return self.report(Fault::new(Kind::ReplyToNotification, text)),
            _ if was_over => {
                return self.report(Fault::new(Kind::WrongId, format!("a second reply: {text}")));
            }
            Sent::Batch { ids } => {
                let replies = json.as_array().unwrap_or_default();
                let is_sound = |reply: &JsonValue| {
                    Bundle::decode_from_server(self.bundle, Limits::new(), &reply.to_string())
                        .frame
                        .is_ok()
                };
                let is_answered =
                    |id| replies.iter().any(|reply| reply.get("id") == Some(id) && is_sound(reply));
                if replies.len() != ids.len() || !ids.iter().all(is_answered) {
                    self.report(Fault::new(Kind::BatchMishandled, text));
                }
                return;
            }
            Sent::Broken { code } => {
                let has_the_code =
                    json.get("error").and_then(|it| it.get("code")) == Some(&(*code).into());
                // MCP leaves out an id that cannot be read.
                if !has_the_code || json.get("id").is_none() && self.bundle.origin() != Some("mcp")
                {
                    self.report(Fault::new(
                        Kind::BadRequestMishandled,
                        format!("expected {code} with an id or null, found {text}"),
                    ));
                }
                return;
            }
            Sent::Call { id, .. } | Sent::UnknownMethod { id } => (id, json.get("id")),
        };
        if let Some(id) = id.filter(|id| *id != own_id) {
            return self.report(Fault::new(
                Kind::WrongId,
                format!("expected the id {own_id}, found {id}"),
            ));
        }
        self.answered = Some(own_id.clone());
        let outcome = match Bundle::decode_from_server(self.bundle, Limits::new(), text).frame {
            Ok(Frame::Success(success)) => Ok(success.result),
            Ok(Frame::Error(failure)) => Err(failure.error),
            Ok(Frame::Request(_) | Frame::Notification(_)) => return,
            Err(malformed) => return self.report_at(Kind::InvalidFrame, malformed.fault()),
        };
        self.judge(&outcome);
        self.outcome = Some(outcome);
    }

    fn judge(&mut self, outcome: &Result<RawJson, RpcError>) {
        if let Err(error) = outcome
            && let Err(fault) = self.bundle.check_error(error)
        {
            self.report_at(Kind::InvalidErrorData, &fault.under("error"));
        }
        let about = |error: &RpcError, fault: &Invalid| format!("{error}, for params with {fault}");
        let fault = match (&self.sent, outcome) {
            (Sent::Call { fault: Some(fault), .. }, Ok(_)) => {
                Fault::new(Kind::InvalidAccepted, fault).at(fault.path())
            }
            (Sent::Call { method, .. }, Ok(result)) => match self
                .bundle
                .check_result(method, result)
            {
                Ok(()) => return,
                Err(fault) => return self.report_at(Kind::InvalidResult, &fault.under("result")),
            },
            (Sent::Call { fault: Some(fault), .. }, Err(error))
                if error.is(RpcError::INTERNAL_ERROR) =>
            {
                Fault::new(Kind::InternalError, about(error, fault)).at("invalid params")
            }
            (Sent::Call { fault: Some(fault), .. }, Err(error))
                if error.is(RpcError::PARSE_ERROR) || error.is(RpcError::METHOD_NOT_FOUND) =>
            {
                Fault::new(Kind::BadRequestMishandled, about(error, fault)).after_a_result()
            }
            (Sent::Call { fault: None, .. }, Err(error)) => match i32::try_from(error.code()) {
                Ok(RpcError::INTERNAL_ERROR) => Fault::new(Kind::InternalError, error),
                Ok(RpcError::INVALID_PARAMS | RpcError::PARSE_ERROR) => {
                    Fault::new(Kind::ValidRefused, error)
                }
                Ok(RpcError::INVALID_REQUEST) => {
                    Fault::new(Kind::ValidRefused, error).after_a_result()
                }
                Ok(RpcError::METHOD_NOT_FOUND) => Fault::new(Kind::MethodNotFound, error),
                _ => return,
            },
            (Sent::UnknownMethod { .. }, Ok(result)) => Fault::new(
                Kind::BadRequestMishandled,
                format!("an unknown method has the result {result}"),
            ),
            // A code of the server's own may ask for a login or a handshake, which comes first.
            (Sent::UnknownMethod { .. }, Err(error)) if error.is(RpcError::INTERNAL_ERROR) => {
                Fault::new(Kind::BadRequestMishandled, format!("an unknown method gets {error}"))
            }
            _ => return,
        };
        self.report(fault);
    }

    /// Takes the end of the connection, of an HTTP response, or of our patience.
    pub(super) fn end(&mut self, cause: &CallError) {
        let was_over = std::mem::replace(&mut self.is_over, true);
        let kind = match cause {
            // HTTP lets a server refuse any request, and say why in the body.
            CallError::Refused { status: status @ 400..500, .. } => {
                self.faults.retain(|it| {
                    !matches!(it.kind, Kind::ReplyToNotification | Kind::InvalidFrame)
                });
                let is_due_a_reply =
                    !was_over && matches!(self.sent, Sent::Call { fault: None, .. });
                return match status {
                    400 | 422 if is_due_a_reply => {
                        self.report(Fault::new(Kind::ValidRefused, cause).after_a_result());
                    }
                    404 if is_due_a_reply => self.report(Fault::new(Kind::MethodNotFound, cause)),
                    _ => {}
                };
            }
            CallError::Closed(Closed { code: Closed::TOO_BIG, .. }) => return,
            CallError::Timeout | CallError::Refused { .. } if was_over => return,
            _ if matches!(self.sent, Sent::Broken { .. }) => Kind::BadRequestMishandled,
            CallError::Closed(_) => Kind::Crash,
            _ if matches!(self.sent, Sent::Batch { .. }) => Kind::BatchMishandled,
            CallError::Refused { status: 500.., .. } => Kind::InternalError,
            _ => Kind::Hang,
        };
        let detail = if *cause == CallError::Timeout {
            "no reply has come".into()
        } else {
            cause.to_string()
        };
        self.report(Fault::new(kind, detail));
    }
}
