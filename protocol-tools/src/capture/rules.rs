//! What a capture is judged by: a compiled protocol's decoder, or a bundle's schemas.

use std::marker::PhantomData;

use moltzap_protocol::rpc::{
    Codec, Contract, Dialect, ErrorInfo, Frame, Invocation, Limits, MalformedFrame, MethodInfo,
    Protocol, Request, RpcError, Side,
};
use moltzap_protocol::schema::Bundle;
use moltzap_protocol::wire::{Invalid, RawJson};

/// A frame of which only the method's name has been kept.
pub type Outline = Frame<String, String>;

pub trait Rules: Send {
    fn dialect(&self) -> Dialect;

    fn decode(&self, sender: Side, limits: Limits, text: &str) -> Result<Outline, MalformedFrame>;

    fn decode_result(&self, limits: Limits, text: &str) -> Result<RawJson, Invalid>;

    /// Whether `side` may send a call, or else a notification, of that name.
    fn may_send(&self, side: Side, method: &str, is_call: bool) -> bool;

    /// Checks the result of a call, which must be a known one.
    fn check_result(&self, method: &str, result: &RawJson) -> Result<(), Invalid>;

    fn check_error(&self, error: &RpcError) -> Result<(), Invalid>;

    /// Whether there is a call, or else a notification, of that name.
    fn has(&self, method: &str, is_call: bool) -> bool {
        [Side::Client, Side::Server].into_iter().any(|side| self.may_send(side, method, is_call))
    }
}

fn decode<C: Contract>(
    rules: &C::Rules,
    sender: Side,
    limits: Limits,
    text: &str,
) -> Result<Outline, MalformedFrame> {
    match sender {
        Side::Client => C::decode_from_client(rules, limits, text).frame.map(outline),
        Side::Server => C::decode_from_server(rules, limits, text).frame.map(outline),
    }
}

fn outline(frame: Frame<impl Invocation, impl Invocation>) -> Outline {
    match frame {
        Frame::Request(Request { id, call }) => {
            Frame::Request(Request { id, call: call.facts().name.to_owned() })
        }
        Frame::Notification(notice) => Frame::Notification(notice.facts().name.to_owned()),
        Frame::Success(success) => Frame::Success(success),
        Frame::Error(failure) => Frame::Error(failure),
    }
}

pub struct Compiled<P> {
    errors: Vec<&'static ErrorInfo>,
    protocol: PhantomData<fn() -> P>,
}

impl<P: Protocol> Compiled<P> {
    pub fn new() -> Self {
        Self { errors: P::INFO.all_errors().collect(), protocol: PhantomData }
    }

    fn find(method: &str, is_call: bool) -> Option<&'static MethodInfo> {
        let found = if is_call { P::INFO.find(method) } else { P::INFO.find_notification(method) };
        found.filter(|it| it.result.is_some() == is_call)
    }
}

impl<P: Protocol> Rules for Compiled<P> {
    fn dialect(&self) -> Dialect {
        P::INFO.dialect()
    }

    fn decode(&self, sender: Side, limits: Limits, text: &str) -> Result<Outline, MalformedFrame> {
        decode::<P>(&(), sender, limits, text)
    }

    fn decode_result(&self, limits: Limits, text: &str) -> Result<RawJson, Invalid> {
        Codec::<P>::with_limits(limits).decode_result(text)
    }

    fn may_send(&self, side: Side, method: &str, is_call: bool) -> bool {
        Self::find(method, is_call).is_some_and(|it| it.is_sent_by(side))
    }

    fn check_result(&self, method: &str, result: &RawJson) -> Result<(), Invalid> {
        Self::find(method, true).map_or(Ok(()), |it| it.check_result(result))
    }

    fn check_error(&self, error: &RpcError) -> Result<(), Invalid> {
        ErrorInfo::pick(&self.errors, error).map_or(Ok(()), |it| it.check_data(error))
    }
}

impl Rules for Bundle {
    fn dialect(&self) -> Dialect {
        self.dialect()
    }

    fn decode(&self, sender: Side, limits: Limits, text: &str) -> Result<Outline, MalformedFrame> {
        decode::<Self>(self, sender, limits, text)
    }

    fn decode_result(&self, limits: Limits, text: &str) -> Result<RawJson, Invalid> {
        self.decode_result(text, limits)
    }

    fn may_send(&self, side: Side, method: &str, is_call: bool) -> bool {
        let found = if is_call { self.method(method) } else { self.notification(method) };
        found.is_some_and(|it| it.result.is_some() == is_call && it.is_sent_by(side))
    }

    fn check_result(&self, method: &str, result: &RawJson) -> Result<(), Invalid> {
        self.method(method).map_or(Ok(()), |it| self.check_result(it, result))
    }

    fn check_error(&self, error: &RpcError) -> Result<(), Invalid> {
        self.check_error(error)
    }
}
