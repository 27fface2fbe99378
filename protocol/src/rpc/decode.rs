//! From text to a frame.
//!
//! A good frame takes one pass, or two over its params if they come before its method. Only a bad
//! one is read again, step by step, to find which of its faults comes first.

use std::borrow::Cow;

use super::{Catalog, Failure, Frame, Limits, MalformedFrame, MalformedKind as Kind};
use super::{ProtocolInfo, Request, RequestId, RpcError, Success};
use crate::wire::invalid::{Cause, quote};
use crate::wire::json::Mark;
use crate::wire::json::members::{Members, required};
use crate::wire::{Invalid, RawJson, Reader, Wire};

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub(super) limits: Limits,
    pub(super) protocol: &'static ProtocolInfo,
}

type Fault = (Kind, Invalid);

pub(super) fn decode<C: Catalog, N: Catalog>(
    text: &str,
    rules: Rules,
) -> Result<Frame<C, N>, MalformedFrame> {
    rules
        .limits
        .check_size(text)
        .map_err(|fault| MalformedFrame::new(Kind::TooLarge, fault, None, None))?;
    read_frame(text, rules, Pace::OnePass).or_else(|(_, first)| diagnose(text, rules, first))
}

#[derive(Clone, Copy, PartialEq)]
enum Pace {
    OnePass,
    EnvelopeFirst,
}

/// `first` is the fault at which the one pass stopped.
#[cold]
fn diagnose<C: Catalog, N: Catalog>(
    text: &str,
    rules: Rules,
    first: Invalid,
) -> Result<Frame<C, N>, MalformedFrame> {
    let syntax = rules.limits.reader(text).document(Reader::skip);
    syntax
        // If the one pass met the same fault, it also knows the path.
        .map_err(|fault| if first.message() == fault.message() { first } else { fault })
        .map_err(|fault| match fault.cause() {
            Cause::Depth => (Kind::TooDeep, fault),
            _ => (Kind::NotJson, fault),
        })
        .and_then(|()| read_frame(text, rules, Pace::EnvelopeFirst))
        .map_err(|(kind, fault)| {
            let (id, method) = salvage(text, rules);
            let fault = rules.protocol.conceal_keys(fault, &["/result", "/error/data"]);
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

fn read_frame<C: Catalog, N: Catalog>(
    text: &str,
    rules: Rules,
    pace: Pace,
) -> Result<Frame<C, N>, Fault> {
    let envelope = |fault| (Kind::InvalidEnvelope, fault);
    let reader = &mut rules.limits.reader(text);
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
                    RequestId::read(it, rules.protocol.numeric_ids)
                })?;
            }
            if members.at(reader, 2, "\"method\":") {
                members.fill(reader, &mut method, "method", Reader::string)?;
            }
            if members.at(reader, 3, "\"params\":") {
                let known = method.as_deref().filter(|_| pace == Pace::OnePass);
                members.fill(reader, &mut params, "params", |it| params_now(it, known))?;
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
            let call = params_later::<C, C, N>(reader, &method, params)?;
            Ok(Frame::Request(Request { id, call }))
        }
        (None, params) => params_later::<N, C, N>(reader, &method, params).map(Frame::Notification),
    }
}

/// Reads the params if the method is known by now, and otherwise notes where they are.
#[inline(always)]
fn params_now<C: Catalog, N: Catalog>(
    reader: &mut Reader<'_>,
    method: Option<&str>,
) -> Result<Params<C, N>, Invalid> {
    if let (Some(method), Some(b'{')) = (method, reader.peek()) {
        // Names are unique across catalogs, so the id need not have been seen yet.
        if let Some(call) = C::read(method, reader) {
            return call.map(Params::Call);
        }
        if let Some(notification) = N::read(method, reader) {
            return notification.map(Params::Notification);
        }
    }
    let start = reader.mark();
    reader.skip().map(|()| Params::Skipped(start))
}

/// Reads params that were skipped. Absent or null ones count as `{}`.
fn params_later<K: Catalog, C: Catalog, N: Catalog>(
    frame: &mut Reader<'_>,
    method: &str,
    params: Option<Params<C, N>>,
) -> Result<K, Fault> {
    let mut empty = Reader::new("{}", 1);
    let read = match params {
        Some(Params::Skipped(start)) => {
            frame.rewind(start);
            if frame.null() { K::read(method, &mut empty) } else { K::read(method, frame) }
        }
        _ => K::read(method, &mut empty),
    };
    match read {
        Some(read) => read.map_err(|fault| (Kind::InvalidParams, fault.under("params"))),
        None => Err(unknown_method::<K, C, N>(method)),
    }
}

#[cold]
fn unknown_method<K: Catalog, C: Catalog, N: Catalog>(method: &str) -> Fault {
    let (kind, expected, found) = if method.is_empty() {
        (Kind::InvalidEnvelope, "a method's name".to_owned(), "an empty string".to_owned())
    } else {
        let aside = match (C::INFO.find(method), N::INFO.find(method)) {
            (Some(_), _) => ", which is a call and needs an id",
            (_, Some(_)) => ", which is a notification and takes no id",
            _ => "",
        };
        let expected = match K::INFO.methods().is_empty() {
            true => "no frame of this kind from this side".to_owned(),
            false => format!("a name from the catalog `{}`", K::INFO.name()),
        };
        (Kind::UnknownMethod, expected, format!("{}{aside}", quote(method)))
    };
    (kind, Invalid::new(expected, found).under("method"))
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
fn salvage(text: &str, rules: Rules) -> (Option<RequestId>, Option<String>) {
    fn once<T>(slot: &mut Option<Option<T>>, value: Result<T, Invalid>) {
        *slot = Some(value.ok().filter(|_| slot.is_none()));
    }
    let (mut id, mut method) = (None, None);
    let _stopped = rules.limits.reader(text).document(|reader| {
        let mut more = reader.open_object()?;
        while more {
            let key = reader.key()?;
            let value = reader.mark();
            match &*key {
                "id" => once(&mut id, RequestId::read(reader, rules.protocol.numeric_ids)),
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
