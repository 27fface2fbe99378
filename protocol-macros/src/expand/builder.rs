//! Constructors and setters.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};

use super::code;
use super::object::{Slot, View};
use crate::model::{Form, Variant};
use crate::names::{function_name, plain};

pub fn impls(view: &View<'_>) -> TokenStream {
    let (span, object, generics, ty) = (view.root.span, view.object, &view.generics, &view.ty);
    if object.form != Form::Struct {
        let mut names: Vec<Ident> = Vec::new();
        let constructors = object.variants.iter().filter_map(|variant| {
            let name = function_name(&variant.name);
            let is_free = !variant.is_unit && name != variant.name && !names.contains(&name);
            names.push(name.clone());
            is_free.then(|| constructor(view, variant, &name))
        });
        return quote_spanned!(span=> impl<#generics> #ty { #(#constructors)* });
    }

    let only = &object.variants[0];
    let slots = view.slots(only);
    let new = constructor(view, only, &Ident::new("new", span));
    let setters = slots.iter().filter_map(|Slot { field, name, .. }| {
        let (inner, setter) =
            (field.optional()?, format_ident!("with_{}", plain(name), span = name.span()));
        let (docs, deprecated) =
            (format!("Sets {}.", code(&plain(name))), field.attributes.deprecated.iter());
        Some(quote_spanned! {span=>
            #[doc = #docs]
            #(#[#deprecated])*
            #[must_use]
            pub fn #setter(mut self, value: #inner) -> Self {
                self.#name = __rt::Some(value);
                self
            }
        })
    });
    let is_all_optional = slots.iter().all(|slot| slot.field.optional().is_some());
    let default = (is_all_optional && !object.head.attributes.derives("Default")).then(|| {
        quote_spanned! {span=>
            impl<#generics> ::core::default::Default for #ty {
                fn default() -> Self { Self::new() }
            }
        }
    });
    quote_spanned!(span=> impl<#generics> #ty { #new #(#setters)* } #default)
}

fn constructor<'a>(view: &View<'a>, variant: &'a Variant, name: &Ident) -> TokenStream {
    let span = view.root.span;
    let required = view.slots(variant).into_iter().filter(|slot| slot.field.optional().is_none());
    let parameters = required.map(|Slot { name, ty, .. }| quote_spanned!(span=> #name: #ty));
    let value = view.build(variant, |slot| match slot.field.optional() {
        Some(_) => quote_spanned!(span=> __rt::None),
        None => slot.name.to_token_stream(),
    });
    let docs = format!(
        "A {} with its required fields, and none of the others.",
        code(&plain(&variant.name))
    );
    let deprecated = variant.attributes.deprecated.iter();
    quote_spanned! {span=>
        #[doc = #docs]
        #(#[#deprecated])*
        #[must_use]
        pub fn #name(#(#parameters),*) -> Self { #value }
    }
}
