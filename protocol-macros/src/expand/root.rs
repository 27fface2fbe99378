//! What all expansions share: the path of the runtime crate, spans, attributes and checks.

use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote_spanned};

use crate::model::Head;
use crate::names::plain;
use crate::syntax::Attributes;
use crate::tokens::first_and_last;

/// The runtime crate's path, and the span for generated tokens.
#[derive(Clone)]
pub struct Root {
    krate: Ident,
    pub(super) span: Span,
}

impl Root {
    pub fn new(krate: Ident) -> Self {
        Self { krate, span: Span::call_site() }
    }

    /// Generated tokens keep their hygiene but point at `name`. Left alone they would point into
    /// the runtime crate, whose shim is the call site.
    pub(super) fn at(&self, name: &Ident) -> Self {
        let mut krate = self.krate.clone();
        krate.set_span(krate.span().located_at(name.span()));
        Self { krate, span: Span::call_site().located_at(name.span()) }
    }

    /// `name`, with the span of the generated tokens.
    pub(super) fn locate(&self, name: &Ident) -> Ident {
        Ident::new(&plain(name), self.span)
    }

    pub fn krate(&self) -> &Ident {
        &self.krate
    }

    pub fn span(&self) -> Span {
        self.span
    }

    /// The runtime support's path, for where `__rt` is not in scope.
    pub fn runtime(&self) -> TokenStream {
        let krate = &self.krate;
        quote_spanned!(self.span=> #krate::__private)
    }

    /// The user did not write this code, and cannot act on lints in it.
    pub(super) fn quiet(&self) -> TokenStream {
        quote_spanned!(self.span=> #[allow(dead_code, unreachable_pub, missing_debug_implementations, clippy::all, clippy::pedantic)])
    }

    pub(super) fn impls(&self, impls: &TokenStream) -> TokenStream {
        let runtime = self.runtime();
        quote_spanned! {self.span=>
            #[allow(unused, deprecated, non_snake_case, unreachable_pub, clippy::all, clippy::pedantic)]
            const _: () = {
                use #runtime as __rt;
                #impls
            };
        }
    }

    /// The marker of a declaration's layer.
    pub(super) fn layer(&self, head: &Head) -> TokenStream {
        head.layer
            .as_ref()
            .map_or_else(|| quote_spanned!(self.span=> __rt::Main), ToTokens::to_token_stream)
    }

    /// As [`Self::impls`], with the layer as `__LAYER`. The `layer =` claim is checked before `checks`.
    pub(super) fn impls_in_layer(
        &self,
        head: &Head,
        impls: &TokenStream,
        checks: &TokenStream,
    ) -> TokenStream {
        let layer = self.layer(head);
        let info = quote_spanned!(self.span=> <#layer as __rt::Layer>::INFO);
        self.impls_with_layer(head, &info, impls, checks)
    }

    pub(super) fn impls_with_layer(
        &self,
        head: &Head,
        info: &TokenStream,
        impls: &TokenStream,
        checks: &TokenStream,
    ) -> TokenStream {
        let arguments = quote_spanned!(self.span=> __LAYER, ::core::module_path!());
        let claim = head.layer.as_ref().map(|layer| self.check("claim", layer, &arguments));
        // The checks are the statements of the block's own constant, which costs no further item.
        self.impls(&quote_spanned! {self.span=>
            const __LAYER: &__rt::LayerInfo = #info;
            #impls
            #claim
            #checks
        })
    }

    /// A statement that calls one of the runtime's checks, whose failure underlines `blamed`.
    pub(super) fn check(
        &self,
        function: &str,
        blamed: impl ToTokens,
        arguments: &TokenStream,
    ) -> TokenStream {
        let (first, last) = first_and_last(blamed.into_token_stream());
        let function = Ident::new(function, first);
        let mut parentheses = Group::new(Delimiter::Parenthesis, arguments.clone());
        parentheses.set_span(last);
        quote_spanned!(first=> __rt::checks::#function #parentheses;)
    }

    /// A constant of its own for `checks`, so that they run even if others have failed.
    pub(super) fn apart(&self, checks: &TokenStream) -> TokenStream {
        if checks.is_empty() {
            TokenStream::new()
        } else {
            quote_spanned!(self.span=> const _: () = { #checks };)
        }
    }

    /// The check that `protocol!` has found the method or error `name`.
    pub(super) fn check_listed(&self, name: &Ident) -> TokenStream {
        let text = plain(name);
        let arguments = quote_spanned! {self.span=>
            __LAYER, ::core::module_path!(), #text, { use __rt::InNoCatalog as _; #name::__LISTED }
        };
        self.check("listed", name, &arguments)
    }

    /// The user's docs or else `fallback`, and the attributes that any item can have.
    pub(super) fn documented(&self, attributes: &Attributes, fallback: &str) -> TokenStream {
        let Attributes { docs, deprecated, others, .. } = attributes;
        let fallback = docs.is_empty().then(|| quote_spanned!(self.span=> #[doc = #fallback]));
        let deprecated = deprecated.iter();
        quote_spanned!(self.span=> #fallback #(#[doc = #docs])* #(#[#deprecated])* #(#[#others])*)
    }

    /// As [`Self::documented`], with what only a struct or an enum can have.
    pub(super) fn decorated(&self, attributes: &Attributes, fallback: &str) -> TokenStream {
        let derives = attributes.derives.iter().map(|(_, path)| path);
        let (documented, quiet) = (self.documented(attributes, fallback), self.quiet());
        let structural = &attributes.structural;
        // Derives come first, since they introduce their helper attributes.
        quote_spanned!(self.span=> #(#[derive(#derives)])* #documented #(#[#structural])* #quiet)
    }

    /// The doc comment as one string, and the deprecation.
    pub(super) fn notes(&self, attributes: &Attributes) -> TokenStream {
        self.given_notes(attributes)
            .unwrap_or_else(|| quote_spanned!(self.span=> __rt::Notes::NONE))
    }

    /// As [`Self::notes`], unless there are none.
    pub(super) fn given_notes(&self, attributes: &Attributes) -> Option<TokenStream> {
        let (docs, deprecation) = (&attributes.docs, attributes.deprecation_note());
        (!docs.is_empty() || deprecation.is_some()).then(|| {
            let deprecation = self.option(deprecation);
            quote_spanned!(self.span=> __rt::Notes { docs: ::core::concat!(#(#docs, "\n"),*), deprecation: #deprecation })
        })
    }

    pub(super) fn about(&self, head: &Head) -> TokenStream {
        let (name, notes) = (plain(&head.name), self.notes(&head.attributes));
        quote_spanned!(self.span=> __rt::About { name: #name, layer: __LAYER, notes: #notes })
    }

    pub(super) fn option(&self, value: Option<impl ToTokens>) -> TokenStream {
        match value {
            Some(value) => quote_spanned!(self.span=> __rt::Some(#value)),
            None => quote_spanned!(self.span=> __rt::None),
        }
    }
}

/// `text` as inline code in a doc comment, whatever it holds.
pub(super) fn code(text: &str) -> String {
    format!("`{}`", text.replace(|c: char| c == '`' || c.is_control(), " "))
}

/// Up to so many keys or values, comparing each in turn is quicker than a binary search.
const MOST_COMPARED_IN_TURN: usize = 24;

/// If there are enough of `names` to search, a constant with their indices in their order as text.
pub(super) fn sorted_indices<S: Ord>(
    root: &Root,
    names: impl Iterator<Item = (usize, S)>,
) -> Option<TokenStream> {
    let mut names = Vec::from_iter(names.map(|(index, name)| (name, index)));
    (names.len() > MOST_COMPARED_IN_TURN).then(|| {
        names.sort();
        let indices = names.iter().map(|(_, index)| Literal::usize_unsuffixed(*index));
        quote_spanned!(root.span=> const SORTED: &'static [__rt::u32] = &[#(#indices),*];)
    })
}
