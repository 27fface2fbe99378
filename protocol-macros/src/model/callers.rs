//! The `caller` of a method.

use proc_macro2::{Delimiter, Ident, TokenTree};

use crate::report::Report;
use crate::syntax::Value;
use crate::tokens::stream;

/// The one caller that is no client.
pub const SERVER: &str = "server";

/// The caller of a protocol that names none.
pub const CLIENT: &str = "client";

/// One caller, or a client and then the server. It is empty if the value is at fault.
pub fn parse(value: &Value, report: &mut Report) -> Vec<Ident> {
    if value.group(Delimiter::Bracket).is_none() {
        return Vec::from_iter(value.name(report));
    }
    let pieces = value.list(report);
    if pieces.is_empty() {
        report.error(value, "a method needs a caller, as in `[client, server]`");
    }
    let mut callers: Vec<Ident> = Vec::new();
    for piece in pieces {
        match &piece.tokens[..] {
            [TokenTree::Ident(caller)] if callers.contains(caller) => {
                report.error(caller, "this caller is listed twice; remove one");
            }
            [TokenTree::Ident(caller)]
                if caller != SERVER && callers.iter().any(|it| it != SERVER) =>
            {
                report.error(caller, "a method has one kind of client as its caller, and perhaps `server`; for several, name a caller such as `anyone` and list it in each of their catalogs");
            }
            [TokenTree::Ident(caller)] => callers.push(caller.clone()),
            other => report.error(stream(other), "a caller is a single name, such as `client`"),
        }
    }
    callers.sort_by_key(|caller| caller == SERVER);
    callers
}
