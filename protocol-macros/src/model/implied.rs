//! The catalogs that a `protocol!` has without listing them.

use proc_macro2::{Ident, Span};

use super::callers::{CLIENT, SERVER};
use super::catalogs::{Catalog, Holds};
use super::header::{Header, Kind};
use crate::syntax::Attributes;

/// The one catalog of calls that a protocol has if it lists none.
pub fn client_calls() -> Catalog {
    named("ClientCall", Holds::ClientCalls(vec![CLIENT.to_owned()]))
}

/// Adds a catalog for the server's calls, and for each side's notifications, where one of `lines`
/// needs it and `catalogs` have none.
pub fn complete<'a>(catalogs: &mut Vec<Catalog>, lines: impl Iterator<Item = &'a Header>) {
    for line in lines {
        let Kind::Method { is_call, callers, .. } = &line.kind else { continue };
        let has_server = callers.iter().any(|caller| caller == SERVER);
        let has_client = callers.iter().any(|caller| caller != SERVER);
        let needs_own = !is_call && catalogs.iter().all(|it| it.holds != Holds::Notifications);
        let needed = [
            ("ServerCall", Holds::ServerCalls, *is_call && has_server),
            ("ClientNotification", Holds::ClientNotifications, needs_own && has_client),
            (
                "ServerNotification",
                Holds::ServerNotifications,
                needs_own && (has_server || !has_client),
            ),
        ];
        for (name, holds, is_needed) in needed {
            if is_needed && catalogs.iter().all(|it| it.holds != holds) {
                catalogs.push(named(name, holds));
            }
        }
    }
}

fn named(name: &str, holds: Holds) -> Catalog {
    Catalog::new(Attributes::default(), Ident::new(name, Span::call_site()), holds)
}
