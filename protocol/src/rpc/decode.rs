//! From text to a frame.
//!
//! A good frame takes one pass. If its params come first, its method is looked for at its end. Only a bad
//! one is read again, step by step, to find which of its faults comes first.

use std::borrow::Cow;

use super::salvage::Salvaged;
use super::{Departure, Dialect, Failure, Frame, Limits, MalformedFrame, MalformedKind as Kind};
use super::{Request, RequestId, RpcError, Side, Success, params};
use crate::wire::invalid::quote;
use crate::wire::json::members::{Members, required};
use crate::wire::json::{Mark, scan};
use crate::wire::{Invalid, RawJson, Reader, Wire};

/// The methods that one side may be sent.
pub(crate) trait Methods {
    type Call;
    type Notification;

    /// Reads the params of the call `method`, unless there is no such call.
    fn read_call(
        &self,
        method: &str,
        reader: &mut Reader<'_>,
    ) -> Option<Result<Self::Call, Invalid>>;

    fn read_notification(
        &self,
        method: &str,
        reader: &mut Reader<'_>,
    ) -> Option<Result<Self::Notification, Invalid>>;

    fn dialect(&self) -> Dialect;

    /// The side that sends the notification `method`, if that is not the side whose frames these are.
    fn other_sender(&self, method: &str) -> Option<Side>;

    /// Where the known calls, or else the notifications, are listed, if there are any.
    fn listing(&self, of_calls: bool) -> Option<String>;

    /// `fault`, which was found in untyped JSON at one of `paths`, without keys that may be secrets.
    fn conceal_keys(&self, fault: Invalid, paths: &[&str]) -> Invalid;
}

type FrameOf<M> = Frame<<M as Methods>::Call, <M as Methods>::Notification>;
type Fault = (Kind, Invalid);

/// `memory` is set to the bytes that the frame's lists, maps and boxes take.
pub(crate) fn decode<M: Methods>(
    text: &str,
    limits: Limits,
    methods: &M,
    memory: &mut usize,
) -> Result<FrameOf<M>, MalformedFrame> {
    limits.check_size(text).map_err(|fault| MalformedFrame::new(Kind::TooLarge, fault))?;
    let reader = &mut limits.reader(text);
    let frame = read_frame(reader, methods, Pace::OnePass);
    *memory = reader.memory();
    frame.or_else(|(_, first)| diagnose(text, limits, methods, first, memory))
}

#[derive(Clone, Copy, PartialEq)]
enum Pace {
    OnePass,
    EnvelopeFirst,
}

/// `first` is the fault at which the one pass stopped.
#[cold]
fn diagnose<M: Methods>(
    text: &str,
    limits: Limits,
    methods: &M,
    first: Invalid,
    memory: &mut usize,
) -> Result<FrameOf<M>, MalformedFrame> {
    let reader = &mut limits.reader(text);
    let syntax = limits.reader(text).document(Reader::skip);
    let frame = syntax
        // If the one pass met the same fault, it also knows the path.
        .map_err(|fault| if first.message() == fault.message() { first } else { fault })
        .map_err(|fault| (Kind::of_unreadable(&fault), fault))
        .and_then(|()| read_frame(reader, methods, Pace::EnvelopeFirst));
    *memory = reader.memory();
    frame.map_err(|(kind, fault)| {
        let found = Salvaged::from(&mut limits.reader(text), methods.dialect());
        let fault = methods.conceal_keys(fault, &["/result", "/error/data"]);
        MalformedFrame::with_members(kind, fault, found, methods.dialect())
    })
}

/// A frame's params, as far as they have been read.
enum Params<C, N> {
    Call(C),
    Notification(N),
    Skipped,
}

const KEYS: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];

fn read_frame<M: Methods>(
    reader: &mut Reader<'_>,
    methods: &M,
    pace: Pace,
) -> Result<FrameOf<M>, Fault> {
    let envelope = |fault| (Kind::InvalidEnvelope, fault);
    let (mut version, mut id, mut method) = (None, None, None::<Cow<'_, str>>);
    let (mut params, mut result, mut error) = (None, None, None);
    let (mut params_start, mut guess) = (None, None);

    let mut read_members = || {
        let mut members = Members::open(reader)?;
        loop {
            if members.at(reader, 0, "\"jsonrpc\":") {
                members.literal(reader, &mut version, "jsonrpc", ("2.0", "\"2.0\""))?;
            }
            if members.at(reader, 1, "\"id\":") {
                members.fill(reader, &mut id, "id", |it| RequestId::read(it, methods.dialect()))?;
            }
            if members.at(reader, 2, "\"method\":") {
                members.fill(reader, &mut method, "method", Reader::string)?;
            }
            if members.at(reader, 3, "\"params\":") {
                guess =
                    method.is_none().then(|| method_near_the_end(reader.rest_of_text())).flatten();
                let known = method.as_deref().or(guess).filter(|_| pace == Pace::OnePass);
                params_start = Some(reader.mark());
                members.fill(reader, &mut params, "params", |it| {
                    params_now(it, methods, known, id.is_some())
                })?;
            }
            if members.at(reader, 4, "\"result\":") {
                members.fill(reader, &mut result, "result", RawJson::read)?;
            }
            if members.at(reader, 5, "\"error\":") {
                members.fill(reader, &mut error, "error", RpcError::read)?;
            }
            if members.ended(reader, &KEYS)? {
                return reader.end().and(required(version, "jsonrpc"));
            }
        }
    };
    read_members().map_err(envelope)?;

    let Some(method) = method else {
        return response(id, params.is_some(), result, error).map_err(envelope);
    };
    if result.is_some() || error.is_some() {
        let stray = if result.is_some() { "result" } else { "error" };
        return Err(envelope(Invalid::unknown_key(stray, &KEYS[..4])));
    }
    if !methods.dialect().takes_numeric_ids() && id.as_ref().is_some_and(RequestId::is_null) {
        return Err(envelope(Invalid::new("a string", "null").under("id")));
    }
    match (id, params.filter(|_| guess.is_none_or(|guess| guess == method))) {
        (Some(id), Some(Params::Call(call))) => Ok(Frame::Request(Request { id, call })),
        (None, Some(Params::Notification(notification))) => Ok(Frame::Notification(notification)),
        (Some(id), _) => {
            let call = params_later(reader, params_start, |it| methods.read_call(&method, it));
            let call = call.unwrap_or_else(|| Err(unknown_method(methods, &method, true)))?;
            Ok(Frame::Request(Request { id, call }))
        }
        (None, _) => {
            params_later(reader, params_start, |it| methods.read_notification(&method, it))
                .unwrap_or_else(|| Err(unknown_method(methods, &method, false)))
                .map(Frame::Notification)
        }
    }
}

/// A guess at the method of a frame whose text ends with `rest`. Only an id and a version can follow it.
fn method_near_the_end(rest: &str) -> Option<&str> {
    const OPENING: &[u8; 10] = b"\"method\":\"";
    const FURTHEST: usize = 160;
    let (bytes, tail) = (rest.as_bytes(), rest.len().saturating_sub(FURTHEST));
    let start = tail + scan::rfind(&bytes[tail..], OPENING)? + OPENING.len();
    rest.get(start..scan::plain_run_end(bytes, start))
}

/// Reads the params if the method is known by now, and otherwise skips them.
#[inline(always)]
fn params_now<M: Methods>(
    reader: &mut Reader<'_>,
    methods: &M,
    method: Option<&str>,
    has_id: bool,
) -> Result<Params<M::Call, M::Notification>, Invalid> {
    if let (Some(method), Some(b'{' | b'[')) = (method, reader.peek()) {
        // An id may still follow. Only where one name is both a call and a notification can this
        // guess be wrong, and the params are then read again.
        if !has_id && let Some(notification) = methods.read_notification(method, reader) {
            return notification.map(Params::Notification);
        }
        if let Some(call) = methods.read_call(method, reader) {
            return call.map(Params::Call);
        }
    }
    reader.skip().map(|()| Params::Skipped)
}

/// Reads the params that begin at `start`, or are left out.
fn params_later<T>(
    frame: &mut Reader<'_>,
    start: Option<Mark>,
    read: impl FnMut(&mut Reader<'_>) -> Option<Result<T, Invalid>>,
) -> Option<Result<T, Fault>> {
    let read = match start {
        Some(start) => {
            frame.rewind(start);
            params::given_or_absent(frame, read)
        }
        None => params::absent(read),
    };
    Some(read?.map_err(|fault| (Kind::InvalidParams, fault.under("params"))))
}

#[cold]
fn unknown_method(methods: &impl Methods, method: &str, has_id: bool) -> Fault {
    // Where the kind of fault decides whether a reply has its id, an empty name is no name.
    if method.is_empty() && methods.dialect().has(Departure::AnswerEveryBadFrame) {
        return (
            Kind::InvalidEnvelope,
            Invalid::new("a method's name", "an empty string").under("method"),
        );
    }
    let nothing = &mut Reader::new("", 1);
    let aside = match methods.other_sender(method) {
        Some(side) if !has_id => format!(", which only the {side} sends"),
        _ if methods.read_call(method, nothing).is_some() => {
            ", which is a call and needs an id".to_owned()
        }
        _ if methods.read_notification(method, nothing).is_some() => {
            ", which is a notification and takes no id".to_owned()
        }
        _ => String::new(),
    };
    let expected = match methods.listing(has_id) {
        Some(listing) => format!("a name from {listing}"),
        None => "no frame of this kind from this side".to_owned(),
    };
    (
        Kind::UnknownMethod,
        Invalid::new(expected, format!("{}{aside}", quote(method))).under("method"),
    )
}

fn response<C, N>(
    id: Option<RequestId>,
    has_params: bool,
    result: Option<RawJson>,
    error: Option<RpcError>,
) -> Result<Frame<C, N>, Invalid> {
    let one_outcome = "either `result` or `error`";
    match (result, error) {
        (None, None) if has_params || id.is_none() => Err(Invalid::missing("method")),
        (None, None) => Err(Invalid::new("`method`, `result` or `error`", "none of them")),
        _ if has_params => Err(Invalid::new(one_outcome, "`params` beside it").under("params")),
        (Some(_), Some(_)) => Err(Invalid::new(one_outcome, "both").under("error")),
        (Some(result), _) => Ok(Frame::Success(Success { id: required(id, "id")?, result })),
        (_, Some(error)) => Ok(Frame::Error(Failure { id: required(id, "id")?, error })),
    }
}
