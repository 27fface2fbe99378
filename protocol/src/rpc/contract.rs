//! What a compiled protocol and a loaded bundle have in common, so that one connection engine
//! serves both.

use std::marker::PhantomData;

use super::decode::{Methods, decode};
use super::{
    Caller, Catalog, Departure, Dialect, Encoder, Frame, Invocation, Limits, MalformedFrame,
    Protocol, Side,
};
use crate::wire::{Invalid, Reader};

/// What says which frames are valid: any [`Protocol`], or [`Bundle`](crate::schema::Bundle) for one
/// that is loaded at run time.
pub trait Contract: Send + Sync + 'static {
    /// What is needed at run time: nothing for a compiled protocol, and else the bundle.
    type Rules: Clone + Send + Sync + 'static;
    /// Any call that a client makes.
    type ClientCall: Invocation;
    /// Any call that the server makes.
    type ServerCall: Invocation;
    /// Any notification that a client sends.
    type ClientNotification: Invocation;
    /// Any notification that the server sends.
    type ServerNotification: Invocation;

    /// Decodes what a client sent.
    fn decode_from_client(
        rules: &Self::Rules,
        limits: Limits,
        text: &str,
    ) -> Decoded<Self::ClientCall, Self::ClientNotification>;

    /// Decodes what a server sent.
    fn decode_from_server(
        rules: &Self::Rules,
        limits: Limits,
        text: &str,
    ) -> Decoded<Self::ServerCall, Self::ServerNotification>;

    /// What writes its frames.
    fn encoder(rules: &Self::Rules, limits: Limits) -> Encoder;
}

/// A frame, or why it was refused, and about how much memory that takes.
#[derive(Debug)]
#[non_exhaustive]
pub struct Decoded<C, N> {
    /// The frame.
    pub frame: Result<Frame<C, N>, MalformedFrame>,
    /// Its bytes in memory, which a queue counts against its limit.
    pub bytes: usize,
}

impl<C, N> Decoded<C, N> {
    #[inline]
    pub(crate) fn new(
        text: &str,
        limits: Limits,
        methods: &impl Methods<Call = C, Notification = N>,
    ) -> Self {
        let mut memory = 0;
        let frame = decode(text, limits, methods, &mut memory);
        // The strings take at most as much as the text.
        Self { frame, bytes: memory + text.len() + size_of::<Frame<C, N>>() }
    }
}

/// What names a kind of client: the [`Caller`] catalog of what it may call, or
/// [`Bundle`](crate::schema::Bundle) for one that may call whatever a loaded bundle has.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a client's catalog",
    note = "name a catalog from `protocol!` whose callers are clients"
)]
pub trait ClientKind: Send + Sync + 'static {
    /// The protocol that it speaks.
    type Contract: Contract;
    /// Any call that it may make.
    type Call: Invocation;
}

#[diagnostic::do_not_recommend]
impl<K: Caller> ClientKind for K {
    type Contract = K::Protocol;
    type Call = K;
}

impl<P: Protocol> Contract for P {
    type Rules = ();
    type ClientCall = P::ClientCall;
    type ServerCall = P::ServerCall;
    type ClientNotification = P::ClientNotification;
    type ServerNotification = P::ServerNotification;

    fn decode_from_client(
        (): &(),
        limits: Limits,
        text: &str,
    ) -> Decoded<P::ClientCall, P::ClientNotification> {
        Decoded::new(text, limits, &Catalogs::<P, _, _>::sent_by(Side::Client))
    }

    fn decode_from_server(
        (): &(),
        limits: Limits,
        text: &str,
    ) -> Decoded<P::ServerCall, P::ServerNotification> {
        Decoded::new(text, limits, &Catalogs::<P, _, _>::sent_by(Side::Server))
    }

    fn encoder((): &(), limits: Limits) -> Encoder {
        Encoder::new(limits, P::INFO.dialect())
    }
}

/// The calls `C` and the notifications `N` of the protocol `P`, as one side sends them.
pub(super) struct Catalogs<P, C, N> {
    sender: Side,
    types: PhantomData<(P, C, N)>,
}

impl<P, C, N> Catalogs<P, C, N> {
    pub(super) const fn sent_by(sender: Side) -> Self {
        Self { sender, types: PhantomData }
    }
}

impl<P: Protocol, C: Catalog, N: Catalog> Methods for Catalogs<P, C, N> {
    type Call = C;
    type Notification = N;

    #[inline(always)]
    fn read_call(&self, method: &str, reader: &mut Reader<'_>) -> Option<Result<C, Invalid>> {
        C::read(method, reader)
    }

    #[inline(always)]
    fn read_notification(
        &self,
        method: &str,
        reader: &mut Reader<'_>,
    ) -> Option<Result<N, Invalid>> {
        // One enum may have the notifications of both sides.
        let is_taken = self.dialect().has(Departure::DecodeNotificationsOfBothSides)
            || N::INFO.find(method)?.is_sent_by(self.sender);
        if is_taken { N::read(method, reader) } else { None }
    }

    #[inline(always)]
    fn dialect(&self) -> Dialect {
        P::INFO.dialect()
    }

    fn other_sender(&self, method: &str) -> Option<Side> {
        let notification = P::INFO.find_notification(method)?;
        (!notification.is_sent_by(self.sender)).then_some(self.sender.other())
    }

    fn listing(&self, of_calls: bool) -> Option<String> {
        let catalog = if of_calls { C::INFO } else { N::INFO };
        (!catalog.methods().is_empty()).then(|| format!("the catalog `{}`", catalog.name()))
    }

    fn conceal_keys(&self, fault: Invalid, paths: &[&str]) -> Invalid {
        P::INFO.conceal_keys(fault, paths)
    }
}
