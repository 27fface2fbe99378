//! `rpc!` and `notification!`.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::LitStr;

use super::{Head, ListedError, Payload, callers, error};
use crate::names::type_name;
use crate::report::Report;
use crate::syntax::Keys;

pub struct Method {
    /// Its name is the marker's.
    pub head: Head,
    pub method: LitStr,
    pub params: Payload,
    /// A notification has none.
    pub call: Option<Call>,
}

pub struct Call {
    pub result: Payload,
    pub errors: Vec<ListedError>,
    pub idempotent: bool,
    pub long_running: bool,
}

impl Method {
    pub fn parse(kind: &str, input: TokenStream, report: &mut Report) -> Option<Self> {
        let mut keys = super::head::keys(kind, input, report)?;
        let (method, name) = names(&mut keys, report)?;
        let head = Head::new(&mut keys, name, report);
        // Only `protocol!` knows the callers. Here it is just checked to be well formed.
        if let Some(caller) = keys.take("caller") {
            callers::parse(&caller, report);
        }
        let params = Payload::params(&mut keys, &head, report);
        let call = (kind == "rpc").then(|| Call {
            result: Payload::parse(keys.require("result = {}", report), &head, "Result", report),
            errors: keys.take("errors").map(|list| error::list(&list, report)).unwrap_or_default(),
            idempotent: keys.flag("idempotent", report),
            long_running: keys.flag("long_running", report),
        });
        Some(Self { head, method, params, call })
    }
}

/// The method's name on the wire, and its marker's name.
pub fn names(keys: &mut Keys, report: &mut Report) -> Option<(LitStr, Ident)> {
    let value = keys.require("method = \"topic/action\"", report)?;
    let method = value.string(report).or_else(|| {
        let is_wordy =
            !value.tokens.is_empty() && !matches!(value.tokens.last(), Some(TokenTree::Group(_)));
        let unquoted: String = value.tokens.iter().map(ToString::to_string).collect();
        is_wordy.then(|| LitStr::new(&unquoted, value.tokens[0].span()))
    })?;
    let text = method.value();
    let fault = name_fault(&text);
    if let Some(fault) = &fault {
        report.error(&method, fault);
    }
    let name = match keys.take("name") {
        Some(name) => name.name(report),
        None => type_name(&text, method.span()).or_else(|| {
            if fault.is_none() {
                report.error(
                    &method,
                    format!("no Rust name can be derived from {text:?}; add `name = MarkerName`"),
                );
            }
            None
        }),
    };
    Some((method, name?))
}

fn name_fault(method: &str) -> Option<String> {
    if method.is_empty() {
        Some("a method's name cannot be empty; write one like \"task/create\"".to_owned())
    } else if method.starts_with("rpc.") {
        Some(
            "JSON-RPC reserves the names that start with \"rpc.\"; choose another prefix"
                .to_owned(),
        )
    } else {
        None
    }
}
