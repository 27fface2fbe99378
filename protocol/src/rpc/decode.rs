//! From text to a frame.
//!
//! A good frame takes one pass, or two over its params if they come before its method. Only a bad
//! one is read again, step by step, to find which of its faults comes first.

use std::borrow::Cow;

use super::{Failure, Frame, Limits, MalformedFrame, MalformedKind as Kind};
use super::{Request, RequestId, RpcError, Success};
use crate::wire::invalid::{Cause, quote};
use crate::wire::json::Mark;
use crate::wire::json::members::{Members, required};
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

    fn takes_numeric_ids(&self) -> bool;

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
    limits
        .check_size(text)
        .map_err(|fault| MalformedFrame::new(Kind::TooLarge, fault, None, None))?;
    let reader = &mut limits.reader(text);
    let frame = read_frame(reader, methods, Pace::OnePass);
    *memory = reader.memory();
    frame.or_else(|(_, first)| diagnose(text, limits, methods, first))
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
) -> Result<FrameOf<M>, MalformedFrame> {
    let syntax = limits.reader(text).document(Reader::skip);
    syntax
        // If the one pass met the same fault, it also knows the path.
        .map_err(|fault| if first.message() == fault.message() { first } else { fault })
        .map_err(|fault| match fault.cause() {
            Cause::Depth => (Kind::TooDeep, fault),
            _ => (Kind::NotJson, fault),
        })
        .and_then(|()| read_frame(&mut limits.reader(text), methods, Pace::EnvelopeFirst))
        .map_err(|(kind, fault)| {
            let (id, method) = salvage(&mut limits.reader(text), methods.takes_numeric_ids());
            let fault = methods.conceal_keys(fault, &["/result", "/error/data"]);
            MalformedFrame::new(kind, fault, id, method)
        })
}

/// A frame's params, as far as they have been read.
enum Params<C, N> {
    Call(C),
    Notification(N),
    Skipped(Mark),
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

    let mut read_members = || {
        let mut members = Members::open(reader)?;
        loop {
            if members.at(reader, 0, "\"jsonrpc\":") {
                members.literal(reader, &mut version, "jsonrpc", ("2.0", "\"2.0\""))?;
            }
            if members.at(reader, 1, "\"id\":") {
                members.fill(reader, &mut id, "id", |it| {
                    RequestId::read(it, methods.takes_numeric_ids())
                })?;
            }
            if members.at(reader, 2, "\"method\":") {
                members.fill(reader, &mut method, "method", Reader::string)?;
            }
            if members.at(reader, 3, "\"params\":") {
                let known = method.as_deref().filter(|_| pace == Pace::OnePass);
                members.fill(reader, &mut params, "params", |it| params_now(it, methods, known))?;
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
    match (id, params) {
        (Some(id), Some(Params::Call(call))) => Ok(Frame::Request(Request { id, call })),
        (None, Some(Params::Notification(notification))) => Ok(Frame::Notification(notification)),
        (Some(id), params) => {
            let call = params_later(reader, params, |it| methods.read_call(&method, it));
            let call = call.unwrap_or_else(|| Err(unknown_method(methods, &method, true)))?;
            Ok(Frame::Request(Request { id, call }))
        }
        (None, params) => params_later(reader, params, |it| methods.read_notification(&method, it))
            .unwrap_or_else(|| Err(unknown_method(methods, &method, false)))
            .map(Frame::Notification),
    }
}

/// Reads the params if the method is known by now, and otherwise notes where they are.
#[inline(always)]
fn params_now<M: Methods>(
    reader: &mut Reader<'_>,
    methods: &M,
    method: Option<&str>,
) -> Result<Params<M::Call, M::Notification>, Invalid> {
    if let (Some(method), Some(b'{')) = (method, reader.peek()) {
        // Names are unique across catalogs, so the id need not have been seen yet.
        if let Some(call) = methods.read_call(method, reader) {
            return call.map(Params::Call);
        }
        if let Some(notification) = methods.read_notification(method, reader) {
            return notification.map(Params::Notification);
        }
    }
    let start = reader.mark();
    reader.skip().map(|()| Params::Skipped(start))
}

/// Reads params that were skipped. Absent or null ones count as `{}`.
fn params_later<T, C, N>(
    frame: &mut Reader<'_>,
    params: Option<Params<C, N>>,
    read: impl FnOnce(&mut Reader<'_>) -> Option<Result<T, Invalid>>,
) -> Option<Result<T, Fault>> {
    let is_given = matches!(params, Some(Params::Skipped(start)) if {
        frame.rewind(start);
        !frame.null()
    });
    let read = if is_given { read(frame) } else { read(&mut Reader::new("{}", 1)) };
    Some(read?.map_err(|fault| (Kind::InvalidParams, fault.under("params"))))
}

#[cold]
fn unknown_method(methods: &impl Methods, method: &str, has_id: bool) -> Fault {
    if method.is_empty() {
        return (
            Kind::InvalidEnvelope,
            Invalid::new("a method's name", "an empty string").under("method"),
        );
    }
    let nothing = &mut Reader::new("", 1);
    let aside = if methods.read_call(method, nothing).is_some() {
        ", which is a call and needs an id"
    } else if methods.read_notification(method, nothing).is_some() {
        ", which is a notification and takes no id"
    } else {
        ""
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

/// The id and the method of a bad frame, if each stands once before the text stops making sense.
fn salvage(frame: &mut Reader<'_>, takes_numeric_ids: bool) -> (Option<RequestId>, Option<String>) {
    fn once<T>(slot: &mut Option<Option<T>>, value: Result<T, Invalid>) {
        *slot = Some(value.ok().filter(|_| slot.is_none()));
    }
    let (mut id, mut method) = (None, None);
    let _stopped = frame.document(|reader| {
        let mut more = reader.open_object()?;
        while more {
            let key = reader.key()?;
            let value = reader.mark();
            match &*key {
                "id" => once(&mut id, RequestId::read(reader, takes_numeric_ids)),
                "method" => once(&mut method, String::read(reader)),
                _ => {}
            }
            reader.rewind(value);
            reader.skip()?;
            more = reader.more_members()?;
        }
        Ok(())
    });
    (id.flatten(), method.flatten())
}
