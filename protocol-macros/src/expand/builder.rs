//! Constructors and setters.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};

use super::parameters::Parameters;
use super::root::code;
use super::view::{Slot, View};
use crate::model::{Field, Form, Style, Variant};
use crate::names::{function_name, plain};

/// The items import names of their own, and so need a block of their own.
pub fn items(view: &View<'_>) -> TokenStream {
    let (span, object, generics, ty) = (view.root.span, view.object, &view.generics, &view.ty);
    let mut parameters = Parameters::new(view.root, object.fields().filter_map(Field::ty));
    if object.form != Form::Struct {
        let mut names = HashSet::new();
        let constructors = object.variants.iter().filter_map(|variant| {
            let name = function_name(&variant.name);
            let is_free =
                variant.style == Style::Named && name != variant.name && names.insert(name.clone());
            is_free.then(|| constructor(view, variant, &name, &mut parameters))
        });
        let constructors: TokenStream = constructors.collect();
        return quote_spanned!(span=> #parameters impl<#generics> #ty { #constructors });
    }

    let only = &object.variants[0];
    let slots = view.slots(only);
    let new = constructor(view, only, &Ident::new("new", span), &mut parameters);
    let may_be_left_out =
        |slot: &Slot<'_>| slot.field.optional().is_some() || slot.field.is_filled_in();
    let value = slots.iter().any(may_be_left_out).then(|| parameters.name("value"));
    let setters = slots.iter().filter(|slot| may_be_left_out(slot)).map(
        |Slot { field, name, ty, .. }| {
            let (inner, given) = match field.optional() {
                Some(inner) => {
                    (inner.into_token_stream(), quote_spanned!(span=> __rt::Some(#value)))
                }
                None => (ty.to_token_stream(), value.to_token_stream()),
            };
            let setter = format_ident!("with_{}", plain(name), span = name.span());
            let (docs, deprecated) =
                (format!("Sets {}.", code(&plain(name))), field.attributes.deprecated.iter());
            quote_spanned! {span=>
                #[doc = #docs]
                #(#[#deprecated])*
                #[must_use]
                pub fn #setter(mut self, #value: #inner) -> Self {
                    self.#name = #given;
                    self
                }
            }
        },
    );
    let is_all_optional =
        slots.iter().all(|slot| may_be_left_out(slot) || slot.field.keeps_others());
    let default = (is_all_optional && !object.head.attributes.derives("Default")).then(|| {
        quote_spanned! {span=>
            impl<#generics> ::core::default::Default for #ty {
                fn default() -> Self { Self::new() }
            }
        }
    });
    quote_spanned!(span=> #parameters impl<#generics> #ty { #new #(#setters)* } #default)
}

fn constructor<'a>(
    view: &View<'a>,
    variant: &'a Variant,
    name: &Ident,
    names: &mut Parameters,
) -> TokenStream {
    let span = view.root.span;
    let (mut parameters, mut values) = (Vec::new(), Vec::new());
    for Slot { field, name, ty, .. } in view.slots(variant) {
        if field.optional().is_some() {
            values.push(quote_spanned!(span=> #name: __rt::None));
        } else if let Some(default) = &field.attributes.default {
            let (json, key) = (&default.json, &field.wire);
            values.push(quote_spanned!(span=> #name: __rt::default_of(#key, #json)));
        } else if field.keeps_others() {
            values.push(quote_spanned!(span=> #name: ::core::default::Default::default()));
        } else {
            let parameter = names.named_like(name);
            parameters.push(quote_spanned!(span=> #parameter: #ty));
            values.push(quote_spanned!(span=> #name: #parameter));
        }
    }
    let path = view.path(variant);
    let docs = format!(
        "A {} with its required fields, and none of the others.",
        code(&plain(&variant.name))
    );
    let deprecated = variant.attributes.deprecated.iter();
    quote_spanned! {span=>
        #[doc = #docs]
        #(#[#deprecated])*
        #[must_use]
        pub fn #name(#(#parameters),*) -> Self { #path { #(#values),* } }
    }
}
