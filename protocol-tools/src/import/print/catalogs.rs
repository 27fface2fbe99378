//! Who calls what, in the words of `protocol!`. A bundle has only the members of each catalog.

use std::collections::{BTreeMap, BTreeSet};

use moltzap_protocol::rpc::Side;
use moltzap_protocol::schema::{Bundle, MethodEntry};

use super::layout::Item;
use crate::import::names::{module_name, pascal_case};

const CLIENT: &str = "client";
const SERVER: &str = "server";

pub struct Catalogs<'a> {
    bundle: &'a Bundle,
    /// The callers of each catalog of clients' calls.
    of_clients: BTreeMap<&'a str, BTreeSet<String>>,
    of_server: Option<&'a str>,
}

impl<'a> Catalogs<'a> {
    pub fn new(bundle: &'a Bundle) -> Self {
        let mut calls = BTreeMap::<&str, Vec<&MethodEntry>>::new();
        for method in bundle.methods().filter(|it| it.result.is_some()) {
            method
                .catalogs
                .iter()
                .for_each(|catalog| calls.entry(catalog).or_default().push(method));
        }
        // Where every call may go both ways, only the name is left to tell by.
        let of_server = calls
            .iter()
            .filter(|(_, methods)| methods.iter().all(|it| it.is_sent_by(Side::Server)))
            .max_by_key(|(name, methods)| {
                (methods.iter().any(|it| !it.is_two_way), name.contains(SERVER))
            })
            .map(|(name, _)| *name);
        let mut catalogs = Self { bundle, of_clients: BTreeMap::new(), of_server };
        for (name, methods) in calls.iter().filter(|(name, _)| Some(**name) != of_server) {
            let callers = methods.iter().filter_map(|method| catalogs.client_of(method)).collect();
            catalogs.of_clients.insert(name, callers);
        }
        // One catalog must have every caller, even one that sends only notifications.
        let everyone =
            BTreeSet::from_iter(bundle.methods().filter_map(|it| catalogs.client_of(it)));
        let has_all_calls = |callers: &&mut BTreeSet<String>| {
            calls
                .values()
                .flatten()
                .filter_map(|it| client_of(bundle, it))
                .all(|it| callers.contains(&it))
        };
        match catalogs.of_clients.values_mut().filter(has_all_calls).last() {
            Some(callers) => *callers = everyone,
            None if everyone.is_empty() => {
                _ = catalogs.of_clients.insert("clientCall", [CLIENT.to_owned()].into());
            }
            None => _ = catalogs.of_clients.insert("clientCall", everyone),
        }
        catalogs
    }

    fn client_of(&self, method: &MethodEntry) -> Option<String> {
        client_of(self.bundle, method)
    }

    /// Whether they are what a `protocol!` has that lists none.
    fn are_implied(&self) -> bool {
        let usual = BTreeMap::from([("clientCall", BTreeSet::from([CLIENT.to_owned()]))]);
        self.of_clients == usual && self.of_server.is_none_or(|name| name == "serverCall")
    }

    /// The value of a method's key `caller`, unless it can be left out.
    pub fn caller(&self, method: &MethodEntry) -> Option<String> {
        let is_call = method.result.is_some();
        match self.client_of(method) {
            Some(client) if method.is_two_way => Some(format!("[{client}, {SERVER}]")),
            Some(client) => (!is_call || !self.are_implied()).then_some(client),
            None => is_call.then(|| SERVER.to_owned()),
        }
    }

    /// The entries of the key `catalogs`, unless it can be left out.
    pub fn entries(&self) -> Option<Vec<Item>> {
        let of_clients = self.of_clients.iter().map(|(name, callers)| {
            format!(
                "{} = [{}]",
                pascal_case(name),
                Vec::from_iter(callers.iter().cloned()).join(", ")
            )
        });
        let of_server = self.of_server.map(|name| format!("{} = [{SERVER}]", pascal_case(name)));
        let notifies = |side: &Side| {
            self.bundle.methods().any(|it| it.result.is_none() && it.is_sent_by(*side))
        };
        let notifications = [Side::Client, Side::Server].into_iter().filter(notifies).map(|side| {
            format!("{}Notification = notifications[{side}]", pascal_case(&side.to_string()))
        });
        (!self.are_implied())
            .then(|| of_clients.chain(of_server).chain(notifications).map(Item::plain).collect())
    }
}

/// The kind of client that sends `method`, if one does. Where a bundle does not say, it is named for
/// the smallest catalog that has the method.
fn client_of(bundle: &Bundle, method: &MethodEntry) -> Option<String> {
    let smallest = method
        .catalogs
        .iter()
        .filter(|_| method.result.is_some())
        .min_by_key(|it| bundle.catalogs()[*it].len());
    let name = method.caller.as_ref().or(smallest).map_or(CLIENT.to_owned(), |it| module_name(it));
    method.is_sent_by(Side::Client).then(|| if name == SERVER { CLIENT.to_owned() } else { name })
}
