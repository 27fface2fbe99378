//! What `protocol!` needs to know of a line, and the tokens in which `declare!` hands it over.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{LitInt, LitStr};

use super::{callers, error, method, object};
use crate::names::{plain, suffixed};
use crate::report::Report;
use crate::tokens::{flatten, stream};

#[derive(Clone)]
pub struct Header {
    pub name: Ident,
    pub kind: Kind,
    /// A method's doc comment, for its handler.
    pub docs: Vec<TokenStream>,
}

#[derive(Clone)]
pub enum Kind {
    Method {
        is_call: bool,
        method: LitStr,
        layer: Option<Ident>,
        /// None, one, or a client and then the server.
        callers: Vec<Ident>,
    },
    /// The code is missing where the line has reported it.
    Error {
        code: Option<LitInt>,
        has_data: bool,
        shares_code: bool,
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
            let callers =
                keys.take("caller").map(|it| callers::parse(&it, report)).unwrap_or_default();
            return Some(Self {
                name,
                kind: Kind::Method { is_call: kind == "rpc", method, layer, callers },
                docs: keys.attributes.docs,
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
                has_data: keys.take("data").or(keys.take("required_data")).is_some(),
                shares_code: keys.flag("shared_code", report),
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

    pub const fn is_notification(&self) -> bool {
        matches!(self.kind, Kind::Method { is_call: false, .. })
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
            (kind @ ("rpc" | "notification"), [method, TokenTree::Group(layer), callers @ ..]) => {
                Kind::Method {
                    is_call: kind == "rpc",
                    method: syn::parse2(method.to_token_stream()).ok()?,
                    layer: syn::parse2(layer.stream()).ok(),
                    callers: callers
                        .iter()
                        .filter_map(|it| syn::parse2(it.to_token_stream()).ok())
                        .collect(),
                }
            }
            ("error", [has_data, shares_code, code @ ..]) => Kind::Error {
                code: syn::parse2(stream(code)).ok(),
                has_data: has_data.to_string() == "true",
                shares_code: shares_code.to_string() == "true",
            },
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
            Kind::Method { is_call, method, layer, callers } => {
                let kind = if *is_call { quote!(rpc) } else { quote!(notification) };
                quote!(#kind #name #method [#layer] #(#callers)*)
            }
            Kind::Error { code, has_data, shares_code } => {
                quote!(error #name #has_data #shares_code #code)
            }
            Kind::Type => quote!(declared #name),
            Kind::Unlisted => quote!(unlisted #name),
        });
    }
}
