//! From a model to tokens.
//!
//! Impls stand in a `const _` block that imports the runtime support as `__rt`, so that they depend
//! on no name in the user's scope.

mod brand;
mod builder;
mod catalog;
mod codec;
mod error;
mod graph;
mod handlers;
mod method;
mod object;
mod parameters;
mod protocol;
mod string_enum;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};

pub use brand::brand;
pub use error::{error, error_set};
pub use graph::graph;
pub use method::method;
pub use object::declared_object;
pub use protocol::{block, gather, protocol};
pub use string_enum::string_enum;

use crate::model::Head;
use crate::names::plain;
use crate::syntax::{Attributes, first_and_last};

/// The runtime crate's path, and the span for generated tokens.
#[derive(Clone)]
pub struct Root {
    krate: Ident,
    span: Span,
}

impl Root {
    pub fn new(krate: Ident) -> Self {
        Self { krate, span: Span::call_site() }
    }

    /// Generated tokens keep their hygiene but point at `name`. Left alone they would point into
    /// the runtime crate, whose shim is the call site.
    fn at(&self, name: &Ident) -> Self {
        let mut krate = self.krate.clone();
        krate.set_span(krate.span().located_at(name.span()));
        Self { krate, span: Span::call_site().located_at(name.span()) }
    }

    /// `name`, with the span of the generated tokens.
    fn locate(&self, name: &Ident) -> Ident {
        Ident::new(&plain(name), self.span)
    }

    pub fn krate(&self) -> &Ident {
        &self.krate
    }

    pub fn span(&self) -> Span {
        self.span
    }

    /// The runtime support's path, for where `__rt` is not in scope.
    fn runtime(&self) -> TokenStream {
        let krate = &self.krate;
        quote_spanned!(self.span=> #krate::__private)
    }

    /// The user did not write this code, and cannot act on lints in it.
    fn quiet(&self) -> TokenStream {
        quote_spanned!(self.span=> #[allow(dead_code, unreachable_pub, clippy::all, clippy::pedantic)])
    }

    fn impls(&self, impls: &TokenStream) -> TokenStream {
        let (runtime, quiet) = (self.runtime(), self.quiet());
        quote_spanned! {self.span=>
            #quiet
            #[allow(deprecated, non_snake_case, unused_imports, unreachable_code, unused_variables)]
            const _: () = {
                use #runtime as __rt;
                #impls
            };
        }
    }

    /// As [`Self::impls`], with the layer as `__LAYER` and the check of the `layer =` claim.
    fn impls_in_layer(&self, head: &Head, impls: &TokenStream) -> TokenStream {
        let layer = &head.layer;
        self.impls_with_layer(
            head,
            &quote_spanned!(self.span=> <#layer as __rt::Layer>::INFO),
            impls,
        )
    }

    fn impls_with_layer(
        &self,
        head: &Head,
        info: &TokenStream,
        impls: &TokenStream,
    ) -> TokenStream {
        let layer = &head.layer;
        let claim = self.check(
            "claim",
            layer,
            &quote_spanned!(self.span=> __LAYER, ::core::module_path!()),
        );
        self.impls(&quote_spanned! {self.span=>
            const __LAYER: &__rt::LayerInfo = #info;
            #claim
            #impls
        })
    }

    /// A call of one of the runtime's checks, whose failure underlines `blamed`.
    fn check(&self, function: &str, blamed: impl ToTokens, arguments: &TokenStream) -> TokenStream {
        let (first, last) = first_and_last(blamed.into_token_stream());
        let function = Ident::new(function, first);
        let mut parentheses = Group::new(Delimiter::Parenthesis, arguments.clone());
        parentheses.set_span(last);
        let call = quote_spanned!(first=> __rt::checks::#function #parentheses);
        quote_spanned!(self.span=> const _: () = #call;)
    }

    /// The check that `protocol!` has found the method or error `name`.
    fn check_listed(&self, name: &Ident) -> TokenStream {
        let text = plain(name);
        let arguments = quote_spanned! {self.span=>
            __LAYER, ::core::module_path!(), #text, { use __rt::Unlisted as _; #name::__LISTED }
        };
        self.check("listed", name, &arguments)
    }

    /// The user's docs or else `fallback`, and the attributes that any item can have.
    fn documented(&self, attributes: &Attributes, fallback: &str) -> TokenStream {
        let Attributes { docs, deprecated, others, .. } = attributes;
        let fallback = docs.is_empty().then(|| quote_spanned!(self.span=> #[doc = #fallback]));
        let deprecated = deprecated.iter();
        quote_spanned!(self.span=> #fallback #(#[doc = #docs])* #(#[#deprecated])* #(#[#others])*)
    }

    /// As [`Self::documented`], with what only a struct or an enum can have.
    fn decorated(&self, attributes: &Attributes, fallback: &str) -> TokenStream {
        let derives = attributes.derives.iter().map(|(_, path)| path);
        let (documented, quiet) = (self.documented(attributes, fallback), self.quiet());
        let structural = &attributes.structural;
        // Derives come first, since they introduce their helper attributes.
        quote_spanned!(self.span=> #(#[derive(#derives)])* #documented #(#[#structural])* #quiet)
    }

    /// The doc comment as one string, and the deprecation.
    fn notes(&self, attributes: &Attributes) -> TokenStream {
        let (docs, deprecation) = (&attributes.docs, attributes.deprecation_note());
        if docs.is_empty() && deprecation.is_none() {
            return quote_spanned!(self.span=> __rt::Notes::NONE);
        }
        let deprecation = self.option(deprecation);
        quote_spanned!(self.span=> __rt::Notes { docs: ::core::concat!(#(#docs, "\n"),*), deprecation: #deprecation })
    }

    fn about(&self, head: &Head) -> TokenStream {
        let (name, notes) = (plain(&head.name), self.notes(&head.attributes));
        quote_spanned!(self.span=> &__rt::shapes::About { name: #name, layer: __LAYER, notes: #notes })
    }

    fn option(&self, value: Option<impl ToTokens>) -> TokenStream {
        match value {
            Some(value) => quote_spanned!(self.span=> __rt::Some(#value)),
            None => quote_spanned!(self.span=> __rt::None),
        }
    }
}

/// `text` as inline code in a doc comment, whatever it holds.
fn code(text: &str) -> String {
    format!("`{}`", text.replace(|c: char| c == '`' || c.is_control(), " "))
}
