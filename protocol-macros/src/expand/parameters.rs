//! The names of parameters that rustdoc shows.
//!
//! A macro's hygiene does not cover items, so a user's `const value` would turn a parameter `value`
//! into a pattern. Most generated names begin with `__`, but these should read well. An import of a
//! function hides the constant, and a parameter may hide a function.

use std::collections::{BTreeMap, HashSet};

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote_spanned};

use super::root::Root;
use crate::names::plain;

/// As tokens it is the import, which goes into the block that has the functions.
pub struct Parameters {
    span: Span,
    /// The names in the user's types in that block, which must still see the user's constants.
    mentioned: HashSet<String>,
    names: BTreeMap<String, Ident>,
}

impl Parameters {
    pub fn new(root: &Root, types: impl IntoIterator<Item = impl ToTokens>) -> Self {
        let mut mentioned = HashSet::new();
        types.into_iter().for_each(|ty| gather_names(ty.into_token_stream(), &mut mentioned));
        Self { span: root.span, mentioned, names: BTreeMap::new() }
    }

    pub fn name(&mut self, wanted: &str) -> Ident {
        self.named_like(&Ident::new(wanted, self.span))
    }

    pub fn named_like(&mut self, wanted: &Ident) -> Ident {
        let name = plain(wanted);
        if self.mentioned.contains(&name) {
            return format_ident!("__{name}", span = self.span);
        }
        self.names.entry(name).or_insert_with(|| wanted.clone());
        wanted.clone()
    }
}

impl ToTokens for Parameters {
    fn to_tokens(&self, output: &mut TokenStream) {
        let names = self.names.values();
        if !self.names.is_empty() {
            output.extend(quote_spanned!(self.span=> use __rt::{#(parameter as #names),*};));
        }
    }
}

fn gather_names(tokens: TokenStream, names: &mut HashSet<String>) {
    for token in tokens {
        match token {
            TokenTree::Ident(name) => names.extend([plain(&name)]),
            TokenTree::Group(group) => gather_names(group.stream(), names),
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
    }
}
