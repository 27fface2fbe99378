//! What `protocol!` needs to know of a line, and the tokens in which `declare!` hands it over.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{LitInt, LitStr};

use super::{error, method, object};
use crate::names::{plain, suffixed};
use crate::report::Report;
use crate::tokens::{flatten, stream};

#[derive(Clone)]
pub struct Header {
    pub name: Ident,
    pub kind: Kind,
    /// A call's doc comment, for its handler.
    pub docs: Vec<TokenStream>,
}

#[derive(Clone)]
pub enum Kind {
    Method {
        is_call: bool,
        method: LitStr,
        layer: Ident,
        caller: Option<Ident>,
    },
    /// The code is missing where the line has reported it.
    Error {
        code: Option<LitInt>,
        has_data: bool,
    },
    Type,
    /// A generic type or an error set, which takes up its name and nothing more.
    Unlisted,
}

impl Header {
    /// The header of `kind! { input }`, if that declares anything. The line reports its own mistakes.
    pub fn of_line(kind: &str, input: TokenStream) -> Option<Self> {
        let report = &mut Report::default();
        let mut keys = super::head::keys(kind, input, report)?;
        if let "rpc" | "notification" = kind {
            let (method, name) = method::names(&mut keys, report)?;
            let layer = keys.take("layer").and_then(|layer| layer.into_type().head().cloned());
            let layer = layer.unwrap_or_else(|| Ident::new("unknown", name.span()));
            let caller = keys.take("caller").and_then(|caller| caller.name(report));
            return Some(Self {
                name,
                kind: Kind::Method { is_call: kind == "rpc", method, layer, caller },
                docs: if kind == "rpc" { keys.attributes.docs } else { Vec::new() },
            });
        }
        let name = keys.take("name")?;
        if let "entity" | "tagged" | "union" = kind {
            let (name, parameters) = object::generic_name(&name, report)?;
            return Some(Self {
                name,
                kind: if parameters.is_empty() { Kind::Type } else { Kind::Unlisted },
                docs: Vec::new(),
            });
        }
        let kind = match kind {
            "error" => Kind::Error {
                code: error::code(&mut keys, report)
                    .and_then(|(_, it)| syn::parse2(it.into_token_stream()).ok()),
                has_data: keys.take("data").is_some(),
            },
            "error_set" => Kind::Unlisted,
            _ => Kind::Type,
        };
        Some(Self { name: name.name(report)?, kind, docs: Vec::new() })
    }

    /// Every name that the line adds to its module, apart from those in `spelt_out`, which it
    /// refers to instead.
    pub fn names(&self, spelt_out: &dyn Fn(&Ident) -> bool) -> Vec<String> {
        let suffixes: &[_] = match self.kind {
            Kind::Method { is_call: true, .. } => &["Params", "Result", "Errors"],
            Kind::Method { .. } => &["Params"],
            Kind::Error { has_data: true, .. } => &["Data"],
            _ => &[],
        };
        let derived = suffixes
            .iter()
            .map(|suffix| suffixed(&self.name, suffix))
            .filter(|name| !spelt_out(name));
        [self.name.clone()].into_iter().chain(derived).map(|name| plain(&name)).collect()
    }

    /// The line, for a message.
    pub fn describe(&self) -> String {
        match &self.kind {
            Kind::Method { method, .. } => format!("{:?}", method.value()),
            _ => format!("`{}`", self.name),
        }
    }

    /// Reads what `to_tokens` wrote, which is all but the docs.
    pub fn read(tokens: TokenStream) -> Option<Self> {
        let tokens = flatten(tokens);
        let [TokenTree::Ident(kind), TokenTree::Ident(name), rest @ ..] = &tokens[..] else {
            return None;
        };
        let kind = match (kind.to_string().as_str(), rest) {
            (kind @ ("rpc" | "notification"), [method, TokenTree::Ident(layer), caller @ ..]) => {
                Kind::Method {
                    is_call: kind == "rpc",
                    method: syn::parse2(method.to_token_stream()).ok()?,
                    layer: layer.clone(),
                    caller: syn::parse2(stream(caller)).ok(),
                }
            }
            (kind @ ("error" | "error_with_data"), code) => {
                Kind::Error { code: syn::parse2(stream(code)).ok(), has_data: kind != "error" }
            }
            ("declared", _) => Kind::Type,
            _ => Kind::Unlisted,
        };
        Some(Self { name: name.clone(), kind, docs: Vec::new() })
    }
}

impl ToTokens for Header {
    fn to_tokens(&self, output: &mut TokenStream) {
        let name = &self.name;
        output.extend(match &self.kind {
            Kind::Method { is_call: true, method, layer, caller } => {
                quote!(rpc #name #method #layer #caller)
            }
            Kind::Method { method, layer, caller, .. } => {
                quote!(notification #name #method #layer #caller)
            }
            Kind::Error { code, has_data: true } => quote!(error_with_data #name #code),
            Kind::Error { code, .. } => quote!(error #name #code),
            Kind::Type => quote!(declared #name),
            Kind::Unlisted => quote!(unlisted #name),
        });
    }
}
