//! The paths of the items that a protocol lists.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::root::Root;
use crate::model::Listed;
use crate::names::suffixed;

impl Listed {
    pub(super) const fn name(&self) -> &Ident {
        &self.header.name
    }

    pub(super) fn path(&self) -> TokenStream {
        let (module, name) = (&self.module, self.name());
        quote_spanned!(name.span()=> #module::#name)
    }

    /// The type of a method's params.
    pub(super) fn params(&self, root: &Root) -> TokenStream {
        let (module, params) = (&self.module, suffixed(self.name(), "Params"));
        let (marker, runtime) = (self.path(), root.runtime());
        match self.part {
            None => quote_spanned!(params.span()=> #module::#params),
            Some(_) => quote_spanned!(root.span=> <#marker as #runtime::Method>::Params),
        }
    }

    /// Its module, with `::` after it, as seen from two modules below the protocol's.
    pub(super) fn module_from_below(&self, root: &Root) -> TokenStream {
        let span = root.at(self.name()).span;
        let is_absolute = self.module.leading_colon.is_some()
            || ["crate", "$crate"].iter().any(|root| self.module.segments[0].ident == root);
        let segments = self.module.segments.iter().filter(|segment| segment.ident != "self");
        let start = match (is_absolute, self.module.leading_colon) {
            (true, colons) => quote_spanned!(span=> #colons),
            (false, _) => quote_spanned!(span=> super::super::),
        };
        quote_spanned!(span=> #start #(#segments::)*)
    }
}
