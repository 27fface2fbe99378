//! The protocols that one extends, and the tokens in which each describes itself.
//!
//! Beside each `protocol!` stands a hidden module that has its markers, its catalogs and the like
//! modules of its own bases. A **route** is a path from that module.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

use super::catalogs::{Catalog, Form, Holds};
use super::header::Header;
use crate::syntax::Attributes;
use crate::tokens::{flatten, groups};

/// What a protocol tells those that extend it.
#[derive(Default)]
pub struct Description {
    pub default_caller: Option<Ident>,
    /// The `base` of each is its route, if it has a type.
    pub catalogs: Vec<Catalog>,
    pub parts: Vec<Part>,
}

/// The lines of one `protocol!`: the described one, or one that it extends.
#[derive(Clone)]
pub struct Part {
    /// The same along every way that leads to it.
    pub identity: String,
    /// The route of its hidden module. It is empty, or ends in `::`.
    pub route: TokenStream,
    pub extends_nothing: bool,
    /// The catalogs after which its handler traits are named.
    pub client_calls: Option<Ident>,
    pub server_calls: Option<Ident>,
    pub client_notifications: Option<Ident>,
    pub server_notifications: Option<Ident>,
    /// Its methods, each with its caller, and its errors.
    pub headers: Vec<Header>,
}

impl Part {
    /// Its catalog after which the handler traits of such methods are named.
    pub const fn handled(&self, holds: &Holds) -> Option<&Ident> {
        match holds {
            Holds::ClientCalls(_) => self.client_calls.as_ref(),
            Holds::ServerCalls => self.server_calls.as_ref(),
            Holds::ClientNotifications => self.client_notifications.as_ref(),
            Holds::ServerNotifications => self.server_notifications.as_ref(),
            Holds::Notifications => None,
        }
    }
}

/// The name under which a protocol passes on the hidden module of its base of that index.
pub fn alias(index: usize) -> Ident {
    format_ident!("__base{index}")
}

impl Description {
    /// Reads what `to_tokens` wrote for the base of that index, with each route from the extension.
    pub fn read(tokens: TokenStream, index: usize) -> Self {
        let Ok([default_caller, catalogs, parts]) = <[_; 3]>::try_from(groups(tokens)) else {
            return Self::default();
        };
        let alias = alias(index);
        let catalog = |tokens| {
            let [name, holds, callers, route] = groups(tokens).try_into().ok()?;
            let holds = match holds.to_string().as_str() {
                "clients" => Holds::ClientCalls(
                    flatten(callers)
                        .iter()
                        .filter(|it| matches!(it, TokenTree::Ident(_)))
                        .map(TokenTree::to_string)
                        .collect(),
                ),
                "server" => Holds::ServerCalls,
                "client_notifications" => Holds::ClientNotifications,
                "server_notifications" => Holds::ServerNotifications,
                _ => Holds::Notifications,
            };
            let base = (!route.is_empty()).then(|| quote!(#alias::#route));
            Some(Catalog {
                base,
                form: Form::Reused,
                ..Catalog::new(Attributes::default(), syn::parse2(name).ok()?, holds)
            })
        };
        let part = |tokens| {
            let [
                identity,
                route,
                extends_nothing,
                client_calls,
                server_calls,
                client_notifications,
                server_notifications,
                headers,
            ] = groups(tokens).try_into().ok()?;
            Some(Part {
                identity: syn::parse2::<syn::LitStr>(identity).ok()?.value(),
                route: quote!(#alias::#route),
                extends_nothing: extends_nothing.to_string() == "true",
                client_calls: syn::parse2(client_calls).ok(),
                server_calls: syn::parse2(server_calls).ok(),
                client_notifications: syn::parse2(client_notifications).ok(),
                server_notifications: syn::parse2(server_notifications).ok(),
                headers: groups(headers).into_iter().filter_map(Header::read).collect(),
            })
        };
        Self {
            default_caller: syn::parse2(default_caller).ok(),
            catalogs: groups(catalogs).into_iter().filter_map(catalog).collect(),
            parts: groups(parts).into_iter().filter_map(part).collect(),
        }
    }
}

impl ToTokens for Description {
    fn to_tokens(&self, output: &mut TokenStream) {
        let catalogs =
            self.catalogs.iter().map(|catalog @ Catalog { name, base: route, .. }| {
                let holds = match catalog.holds {
                    Holds::ClientCalls(_) => quote!(clients),
                    Holds::ServerCalls => quote!(server),
                    Holds::Notifications => quote!(notifications),
                    Holds::ClientNotifications => quote!(client_notifications),
                    Holds::ServerNotifications => quote!(server_notifications),
                };
                let callers = catalog.callers().into_iter().map(|caller| format_ident!("{caller}"));
                quote!({ [#name] [#holds] [#(#callers)*] [#route] })
            });
        let parts = self.parts.iter().map(|part| {
            let Part { identity, route, extends_nothing, client_calls, server_calls, client_notifications, server_notifications, headers } = part;
            quote!({ [#identity] [#route] [#extends_nothing] [#client_calls] [#server_calls] [#client_notifications] [#server_notifications] [#({ #headers })*] })
        });
        let default_caller = &self.default_caller;
        output.extend(quote!([#default_caller] [#(#catalogs)*] [#(#parts)*]));
    }
}
