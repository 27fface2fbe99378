//! A loaded bundle as the contract of a connection.

use super::bundle::{Bundle, MethodEntry, MethodKey};
use super::graph::NodeId;
use super::validate::Refusal;
use crate::rpc::decode::Methods;
use crate::rpc::{
    AnyParams, ClientKind, Contract, Decoded, Departure, Dialect, Encoder, Facts, Invocation,
    Limits, Side,
};
use crate::wire::invalid::quote;
use crate::wire::{Invalid, JsonValue, RawJson, Reader, Wire};

/// A call or a notification of a loaded bundle, with params that fit its schema.
///
/// `Debug` shows only the method, since the params may hold secrets.
#[derive(Clone)]
pub struct DynamicCall {
    bundle: Bundle,
    /// The place of its method among the bundle's.
    method: usize,
    params: JsonValue,
}

impl Bundle {
    /// The call of that name, or else the notification, once `params` have been checked.
    ///
    /// ```
    /// # #[cfg(feature = "moltzap")] {
    /// use moltzap_protocol::{catalog::Protocol, schema::Bundle};
    ///
    /// let bundle = Bundle::of::<Protocol>()?;
    /// assert!(bundle.call("task/list", r#"{"limit": 5}"#.parse()?).is_ok());
    /// assert_eq!(bundle.call("task/list", r#"{"limit": 0}"#.parse()?).unwrap_err().path(), "/limit");
    /// # }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn call(&self, method: &str, params: JsonValue) -> Result<DynamicCall, Invalid> {
        let key = self
            .method(method)
            .map_or(MethodKey { name: method, is_notification: false }, MethodEntry::key);
        self.invocation(key, params)
    }

    /// As [`Self::call`], for a notification whose name is a call's too.
    pub fn notice(&self, method: &str, params: JsonValue) -> Result<DynamicCall, Invalid> {
        self.invocation(MethodKey { name: method, is_notification: true }, params)
    }

    fn invocation(&self, key: MethodKey<'_>, params: JsonValue) -> Result<DynamicCall, Invalid> {
        let unknown = || Invalid::new("a method of the protocol", quote(key.name));
        let method = key.position(&self.0.methods).ok_or_else(unknown)?;
        self.check(self.0.methods[method].params, &params)?;
        Ok(DynamicCall { bundle: self.clone(), method, params })
    }

    /// A value that cannot be checked is not passed.
    fn check(&self, schema: NodeId, value: &JsonValue) -> Result<(), Invalid> {
        self.graph().validate(schema, value).map_err(|refusal| match refusal {
            Refusal::Invalid(fault) => fault,
            Refusal::Undecided(cause) => {
                Invalid::new("a value that can be checked", format!("that {cause}"))
            }
        })
    }
}

impl DynamicCall {
    /// Its method, as the bundle describes it.
    pub fn entry(&self) -> &MethodEntry {
        &self.bundle.0.methods[self.method]
    }

    /// Its params.
    pub const fn params(&self) -> &JsonValue {
        &self.params
    }
}

impl Invocation for DynamicCall {
    fn facts(&self) -> Facts<'_> {
        let entry = self.entry();
        Facts {
            name: &entry.name,
            only_sender: (!entry.is_two_way).then_some(entry.sender),
            is_idempotent: entry.is_idempotent,
            is_long_running: false,
        }
    }

    fn check_result_of(&self, result: &RawJson) -> Result<(), Invalid> {
        let schema = self
            .entry()
            .result
            .ok_or_else(|| Invalid::new("no result, as this is a notification", "one"))?;
        self.bundle.check(schema, &result.parse()?)
    }

    fn name_and_params(&self) -> (&str, &dyn AnyParams) {
        (&self.entry().name, &self.params)
    }
}

impl PartialEq for DynamicCall {
    fn eq(&self, other: &Self) -> bool {
        self.entry().key() == other.entry().key() && self.params == other.params
    }
}

impl std::fmt::Debug for DynamicCall {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("DynamicCall").field(&self.entry().name).finish_non_exhaustive()
    }
}

impl Contract for Bundle {
    type Rules = Self;
    type ClientCall = DynamicCall;
    type ServerCall = DynamicCall;
    type ClientNotification = DynamicCall;
    type ServerNotification = DynamicCall;

    fn decode_from_client(
        bundle: &Self,
        limits: Limits,
        text: &str,
    ) -> Decoded<DynamicCall, DynamicCall> {
        Decoded::new(text, limits, &SentBy { bundle, sender: Side::Client })
    }

    fn decode_from_server(
        bundle: &Self,
        limits: Limits,
        text: &str,
    ) -> Decoded<DynamicCall, DynamicCall> {
        Decoded::new(text, limits, &SentBy { bundle, sender: Side::Server })
    }

    fn encoder(bundle: &Self, limits: Limits) -> Encoder {
        Encoder::new(limits, bundle.dialect())
    }
}

impl ClientKind for Bundle {
    type Contract = Self;
    type Call = DynamicCall;
}

/// The methods of a bundle that one side sends.
struct SentBy<'a> {
    bundle: &'a Bundle,
    sender: Side,
}

impl SentBy<'_> {
    fn has(&self, entry: &MethodEntry, is_call: bool) -> bool {
        let is_of_either_side =
            !is_call && self.dialect().has(Departure::DecodeNotificationsOfBothSides);
        entry.result.is_some() == is_call && (is_of_either_side || entry.is_sent_by(self.sender))
    }

    fn read(
        &self,
        method: &str,
        is_call: bool,
        reader: &mut Reader<'_>,
    ) -> Option<Result<DynamicCall, Invalid>> {
        let key = MethodKey { name: method, is_notification: !is_call };
        self.bundle.find(key).filter(|entry| self.has(entry, is_call))?;
        let params = JsonValue::read(reader).map_err(|fault| self.conceal_keys(fault, &[""]));
        Some(params.and_then(|params| self.bundle.invocation(key, params)))
    }
}

impl Methods for SentBy<'_> {
    type Call = DynamicCall;
    type Notification = DynamicCall;

    fn read_call(
        &self,
        method: &str,
        reader: &mut Reader<'_>,
    ) -> Option<Result<DynamicCall, Invalid>> {
        self.read(method, true, reader)
    }

    fn read_notification(
        &self,
        method: &str,
        reader: &mut Reader<'_>,
    ) -> Option<Result<DynamicCall, Invalid>> {
        self.read(method, false, reader)
    }

    fn dialect(&self) -> Dialect {
        self.bundle.dialect()
    }

    fn other_sender(&self, method: &str) -> Option<Side> {
        let notification = self.bundle.notification(method)?;
        (!notification.is_sent_by(self.sender)).then_some(self.sender.other())
    }

    fn listing(&self, of_calls: bool) -> Option<String> {
        let listing = if of_calls {
            format!("the {}'s calls", self.sender)
        } else {
            "the notifications".to_owned()
        };
        self.bundle.methods().any(|entry| self.has(entry, of_calls)).then_some(listing)
    }

    fn conceal_keys(&self, fault: Invalid, paths: &[&str]) -> Invalid {
        let graph = self.bundle.graph();
        if !graph.definitions().any(|(_, id)| graph.is_secret(id)) {
            return fault;
        }
        paths.iter().fold(fault, |fault, path| fault.without_keys_below(path))
    }
}
