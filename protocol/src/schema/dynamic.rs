//! A loaded bundle as the contract of a connection.

use super::bundle::{Bundle, ErrorEntry, MethodEntry, MethodKey};
use super::graph::NodeId;
use super::validate::Refusal;
use crate::rpc::decode::Methods;
use crate::rpc::{
    AnyParams, ClientKind, Contract, Decoded, Departure, Dialect, Encoder, Facts, Invocation,
    Limits, RpcError, Side, params,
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
    pub fn notification_call(
        &self,
        method: &str,
        params: JsonValue,
    ) -> Result<DynamicCall, Invalid> {
        self.invocation(MethodKey { name: method, is_notification: true }, params)
    }

    /// The call that a client makes with the JSON text `params`, unless it has no such call. As in a
    /// frame, `null` stands for params that are left out.
    pub fn parse_call(&self, method: &str, params: &str) -> Option<Result<DynamicCall, Invalid>> {
        let (client, reader) =
            (SentBy { bundle: self, sender: Side::Client }, &mut Limits::new().reader(params));
        let call = params::given_or_absent(reader, |reader| client.read(method, true, reader))?;
        Some(call.and_then(|call| reader.end().map(|()| call)))
    }

    fn invocation(&self, key: MethodKey<'_>, params: JsonValue) -> Result<DynamicCall, Invalid> {
        let unknown = || Invalid::new("a method of the protocol", quote(key.name));
        let method = key.position(&self.0.methods).ok_or_else(unknown)?;
        self.check(self.0.methods[method].params, &params)?;
        Ok(DynamicCall { bundle: self.clone(), method, params })
    }

    /// Checks the result of a call of `method`, which is one of this bundle's.
    pub fn check_result(&self, method: &MethodEntry, result: &RawJson) -> Result<(), Invalid> {
        let no_result = || Invalid::new("no result, as this is a notification", "one");
        self.check_text(method.result.ok_or_else(no_result)?, result)
    }

    /// Checks the data of `error`, if an error with its code is declared. Of several, one must fit.
    /// A fault's path starts at the error.
    pub fn check_error(&self, error: &RpcError) -> Result<(), Invalid> {
        let check = |declared: &ErrorEntry| match (declared.data, error.raw_data()) {
            (Some(schema), Some(data)) => {
                self.check_text(schema, data).map_err(|fault| fault.under("data"))
            }
            (_, None) if declared.requires_data => Err(Invalid::missing("data")),
            _ => Ok(()),
        };
        let declared = self.errors().iter().filter(|it| it.code == error.code());
        declared
            .map(check)
            .reduce(|first, next| first.or_else(|fault| next.or(Err(fault))))
            .unwrap_or(Ok(()))
    }

    /// As [`Codec::decode_result`](crate::rpc::Codec::decode_result).
    pub fn decode_result(&self, text: &str, limits: Limits) -> Result<RawJson, Invalid> {
        limits.read_result(text).map_err(|fault| self.conceal_keys(fault, &[""]))
    }

    fn check_text(&self, schema: NodeId, text: &RawJson) -> Result<(), Invalid> {
        self.check(schema, &text.parse().map_err(|fault| self.conceal_keys(fault, &[""]))?)
    }

    fn check(&self, schema: NodeId, value: &JsonValue) -> Result<(), Invalid> {
        let unchecked = |cause| Invalid::new("a value that can be checked", cause);
        match self.graph().validate(schema, value) {
            Ok(()) => Ok(()),
            Err(Refusal::Invalid(fault)) => Err(fault),
            // Whoever read the specification has been told of each keyword that is not enforced.
            Err(Refusal::Undecided(_)) if self.origin().is_some() => Ok(()),
            Err(Refusal::Undecided(cause)) => {
                Err(unchecked(format!("one whose schema cannot be enforced ({cause})")))
            }
            Err(Refusal::TooCostly) => {
                Err(unchecked("one for which the schema's unions take too many steps".to_owned()))
            }
        }
    }

    fn conceal_keys(&self, fault: Invalid, paths: &[&str]) -> Invalid {
        let concealed =
            paths.iter().fold(fault.clone(), |fault, path| fault.without_keys_below(path));
        if concealed != fault && self.graph().has_secret_keys() { concealed } else { fault }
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
        self.bundle.check_result(self.entry(), result)
    }

    fn name_and_params(&self) -> (&str, &dyn AnyParams) {
        // Some servers take only arrays and others only objects, but all take none for an empty one.
        let is_empty = self.params.as_object().is_some_and(<[_]>::is_empty);
        let takes_arrays = || {
            let empty = JsonValue::array([]).unwrap_or_default();
            self.bundle.graph().takes(self.entry().params, &empty) == Some(true)
        };
        (&self.entry().name, if is_empty && takes_arrays() { &() } else { &self.params })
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
        let taken = Vec::from_iter(self.bundle.methods().filter(|it| self.has(it, of_calls)));
        let has_all = |catalog: &&String| taken.iter().all(|it| it.catalogs.contains(catalog));
        // Of several such catalogs, a compiled server decodes with the one that is called so.
        let catalog = taken
            .first()?
            .catalogs
            .iter()
            .filter(has_all)
            .min_by_key(|it| (self.bundle.catalogs()[*it].len(), *it != "server"));
        Some(catalog.map_or_else(
            || format!("what the {} sends", self.sender),
            |name| format!("the catalog `{name}`"),
        ))
    }

    fn conceal_keys(&self, fault: Invalid, paths: &[&str]) -> Invalid {
        self.bundle.conceal_keys(fault, paths)
    }
}
