//! The `catalogs` of a `protocol!`, as they are written.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;

use super::callers::SERVER;
use crate::names::wire_name;
use crate::report::{Report, nearest};
use crate::syntax::{Attributes, Piece, Takes, Value, split};
use crate::tokens::{is_punct, stream};

#[derive(Clone)]
pub struct Catalog {
    pub attributes: Attributes,
    pub name: Ident,
    pub holds: Holds,
    pub form: Form,
    /// The catalog of the extended protocol that has all of this one's inherited methods.
    pub base: Option<TokenStream>,
}

#[derive(Clone, PartialEq)]
pub enum Holds {
    ClientCalls(Vec<String>),
    ServerCalls,
    /// Those of both sides in one enum, which has no handler traits.
    Notifications,
    ClientNotifications,
    ServerNotifications,
}

impl Holds {
    pub const fn are_notifications(&self) -> bool {
        matches!(self, Self::Notifications | Self::ClientNotifications | Self::ServerNotifications)
    }
}

/// What a catalog is in Rust.
#[derive(Clone)]
pub enum Form {
    /// An enum of this name. That is the catalog's, unless a line has taken it.
    Enum(Ident),
    /// Its base's enum, since an extension neither lists it nor adds to it.
    Reused,
    /// Nothing but an entry of the bundle, since an extension adds to it and does not list it.
    DataOnly,
}

impl Catalog {
    pub fn new(attributes: Attributes, name: Ident, holds: Holds) -> Self {
        Self { attributes, form: Form::Enum(name.clone()), name, holds, base: None }
    }

    pub fn callers(&self) -> Vec<&str> {
        match &self.holds {
            Holds::ClientCalls(callers) => callers.iter().map(String::as_str).collect(),
            Holds::ServerCalls => vec![SERVER],
            Holds::Notifications | Holds::ClientNotifications | Holds::ServerNotifications => {
                Vec::new()
            }
        }
    }

    pub const fn is_of_clients(&self) -> bool {
        matches!(self.holds, Holds::ClientCalls(_))
    }

    pub fn bundle_name(&self) -> String {
        if self.holds.are_notifications() {
            "notifications".to_owned()
        } else {
            wire_name(&self.name)
        }
    }

    /// Its type, if it has one.
    pub fn rust_type(&self) -> Option<TokenStream> {
        match &self.form {
            Form::Enum(name) => Some(name.to_token_stream()),
            Form::Reused => self.base.clone(),
            Form::DataOnly => None,
        }
    }
}

/// Every caller of `catalogs` but the server, sorted.
pub fn clients(catalogs: &[Catalog]) -> Vec<&str> {
    let mut clients =
        Vec::from_iter(catalogs.iter().filter(|it| it.is_of_clients()).flat_map(Catalog::callers));
    clients.sort_unstable();
    clients.dedup();
    clients
}

/// The catalog that a server decodes with: of those with every client, `Server` or the last.
pub fn served(catalogs: &[Catalog]) -> Option<usize> {
    let everyone = clients(catalogs);
    let is_complete = |it: &Catalog| {
        it.is_of_clients() && everyone.iter().all(|client| it.callers().contains(client))
    };
    let complete = catalogs.iter().enumerate().filter(|(_, catalog)| is_complete(catalog));
    complete.max_by_key(|(_, catalog)| catalog.name == "Server").map(|(index, _)| index)
}

pub fn parse(value: &Value, report: &mut Report) -> Vec<Catalog> {
    let mut catalogs: Vec<Catalog> = Vec::new();
    for piece in split(value.braces(report), Some('='), report) {
        let Some(catalog) = catalog(piece, report) else { continue };
        let name = &catalog.name;
        let is_role = !catalog.is_of_clients();
        let overlaps = |other: &Holds| {
            let both = [other, &catalog.holds];
            *other == catalog.holds
                || both.contains(&&Holds::Notifications)
                    && both.iter().all(|it| it.are_notifications())
        };
        if name == "Protocol" || name == "AnyError" || name == "handlers" {
            report.error(
                name,
                format!("`protocol!` generates a `{name}` of its own; choose another name"),
            );
        } else if let Some(other) = catalogs.iter().find(|it| is_role && overlaps(&it.holds)) {
            report.error(
                name,
                format!("`{}` already holds these; a protocol has one such catalog", other.name),
            );
        } else if catalogs.iter().any(|other| {
            other.name == *name
                || other.bundle_name() == catalog.bundle_name()
                    && !(other.holds.are_notifications() && catalog.holds.are_notifications())
        }) {
            report.error(
                name,
                format!("there already is a catalog named `{name}`; remove or rename one"),
            );
        } else {
            catalogs.push(catalog);
        }
    }
    catalogs
}

fn catalog(piece: Piece, report: &mut Report) -> Option<Catalog> {
    let expected = "a catalog is `Name = [callers]`, `Name = notifications[client]`, `Name = notifications[server]` or `Name = notifications`";
    let (Ok(name), [equals, rest @ ..]) =
        (syn::parse2::<Ident>(piece.tokens[0].to_token_stream()), &piece.tokens[1..])
    else {
        report.error(stream(&piece.tokens), expected);
        return None;
    };
    if !is_punct(equals, '=') {
        report.error(equals, expected);
    }
    let attributes = piece.attributes.restrict(Takes::DocsOnly, report);
    if let [TokenTree::Ident(word), side @ ..] = rest
        && nearest(&word.to_string(), ["notifications"]).is_some()
    {
        if word != "notifications" {
            report.error(word, format!("{expected}; did you mean `notifications`?"));
        }
        let holds = match stream(side).to_string().replace(' ', "").as_str() {
            "" => Holds::Notifications,
            "[client]" => Holds::ClientNotifications,
            "[server]" => Holds::ServerNotifications,
            _ => {
                report.error(
                    stream(side),
                    "the side that sends these notifications is `[client]` or `[server]`",
                );
                Holds::ClientNotifications
            }
        };
        return Some(Catalog::new(attributes, name, holds));
    }
    let value =
        Value { key: name.clone(), attributes: Attributes::default(), tokens: rest.to_vec() };
    let mut callers = Vec::new();
    let pieces = value.list(report);
    for piece in &pieces {
        match &piece.tokens[..] {
            [TokenTree::Ident(caller)] if caller == SERVER && pieces.len() > 1 => {
                report.error(caller, "the server's calls go the other way; give them a catalog of their own: `Callback = [server]`");
            }
            [TokenTree::Ident(caller)] => callers.push(caller.clone()),
            other => report.error(stream(other), "a caller is a single name, such as `agent`"),
        }
    }
    if pieces.is_empty() {
        report.error(&value, "a catalog needs at least one caller, as in `[agent]`");
    }
    let holds = match callers.pop_if(|caller| caller == SERVER) {
        Some(_) => Holds::ServerCalls,
        None => Holds::ClientCalls(callers.iter().map(Ident::to_string).collect()),
    };
    Some(Catalog::new(attributes, name, holds))
}
