//! The names of parameters that rustdoc shows.
//!
//! A macro's hygiene does not cover items, so a user's `const value` would turn a parameter `value`
//! into a pattern. Most generated names begin with `__`, but these should read well. An import of a
//! function hides the constant, and a parameter may hide a function.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};

use super::Root;
use crate::names::plain;
use crate::syntax::{flatten, mentions};

/// As tokens it is the import, which goes into the block that has the functions.
pub struct Parameters {
    span: Span,
    /// The user's types in that block, which must still see the user's constants.
    types: Vec<proc_macro2::TokenTree>,
    names: Vec<Ident>,
}

impl Parameters {
    pub fn new(root: &Root, types: impl IntoIterator<Item = impl ToTokens>) -> Self {
        let types = flatten(types.into_iter().map(ToTokens::into_token_stream).collect());
        Self { span: root.span, types, names: Vec::new() }
    }

    pub fn name(&mut self, wanted: &str) -> Ident {
        self.named_like(&Ident::new(wanted, self.span))
    }

    pub fn named_like(&mut self, wanted: &Ident) -> Ident {
        if mentions(&self.types, wanted) {
            return format_ident!("__{}", plain(wanted), span = self.span);
        }
        if !self.names.iter().any(|name| plain(name) == plain(wanted)) {
            self.names.push(wanted.clone());
        }
        wanted.clone()
    }
}

impl ToTokens for Parameters {
    fn to_tokens(&self, output: &mut TokenStream) {
        let names = &self.names;
        if !names.is_empty() {
            output.extend(quote_spanned!(self.span=> use __rt::{#(parameter as #names),*};));
        }
    }
}
