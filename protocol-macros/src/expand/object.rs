//! A struct or an enum of closed objects: its definition, its traits and its checks.

use proc_macro2::{Literal, TokenStream};
use quote::quote_spanned;
use syn::Lit;

use super::builder;
use super::record::{marker, proof, record_impl};
use super::root::{Root, code};
use super::view::{Slot, View};
use crate::model::{Form, Object, Variant};
use crate::names::plain;

pub fn declared_object(root: &Root, object: &Object) -> TokenStream {
    let root = &root.at(&object.head.name);
    let docs = format!("The wire type {}.", code(&plain(&object.head.name)));
    let Parts { mut definition, impls } = parts(root, object, &docs);
    definition.extend(root.impls_in_layer(&object.head, &impls, &TokenStream::new()));
    definition
}

pub struct Parts {
    pub definition: TokenStream,
    /// These go where `__rt` and `__LAYER` are in scope.
    pub impls: TokenStream,
}

pub fn parts(root: &Root, object: &Object, fallback_docs: &str) -> Parts {
    let view = View::new(root, object);
    let variants = object.variants.iter().enumerate();
    let records = variants.clone().map(|(index, variant)| record_impl(&view, index, variant));
    let checks = variants.map(|(index, variant)| checks(&view, index, variant));
    let checks: TokenStream = match (&object.parameters[..], &object.form) {
        ([], Form::Struct) => checks.collect(),
        ([], Form::Tagged(_) | Form::Keyed) => checks.map(|it| root.apart(&it)).collect(),
        (parameters, _) => {
            let names = parameters.iter().map(|parameter| &parameter.ident);
            quote_spanned!(root.span=> { #(type #names = __rt::Hole;)* #(#checks)* })
        }
    };
    // Each constant costs the compiler time, so the constructors' block is that of the checks too.
    let block = root.apart(&[builder::items(&view), checks].into_iter().collect());
    let impls = records.chain([traits(&view), block]).collect();
    Parts { definition: definition(&view, fallback_docs), impls }
}

fn definition(view: &View<'_>, fallback_docs: &str) -> TokenStream {
    let (root, object, span) = (view.root, view.object, view.root.span);
    let fields = |variant, visibility: &TokenStream| {
        let fields = view.slots(variant).into_iter().map(|Slot { field, name, ty, .. }| {
            let attributes =
                root.documented(&field.attributes, &format!("The member {}.", code(&field.wire)));
            quote_spanned!(span=> #attributes #visibility #name: #ty)
        });
        quote_spanned!(span=> { #(#fields),* })
    };
    let mut attributes = root.decorated(&object.head.attributes, fallback_docs);
    if !object.parameters.is_empty() {
        // A user's `derive(Eq)` needs a `PartialEq` that asks no more of a parameter than that.
        attributes.extend(quote_spanned!(span=> #[derive(::core::fmt::Debug, ::core::clone::Clone, ::core::cmp::PartialEq)]));
    }
    let (name, parameters) = (&object.head.name, &object.parameters);
    let generics = (!parameters.is_empty()).then(|| quote_spanned!(span=> <#(#parameters),*>));
    if object.form == Form::Struct {
        let fields = fields(&object.variants[0], &quote_spanned!(span=> pub));
        return quote_spanned!(span=> #attributes pub struct #name #generics #fields);
    }
    let variants = object.variants.iter().map(|variant| {
        let (name, structural) = (&variant.name, &variant.attributes.structural);
        let attributes =
            root.documented(&variant.attributes, &format!("The variant {}.", code(&plain(name))));
        let fields = (!variant.is_unit).then(|| fields(variant, &TokenStream::new()));
        quote_spanned!(span=> #attributes #(#[#structural])* #name #fields)
    });
    quote_spanned!(span=> #attributes pub enum #name #generics { #(#variants),* })
}

/// `Wire` and the plain traits, each of which hands its work to a record's layout.
fn traits(view: &View<'_>) -> TokenStream {
    let (root, object, span) = (view.root, view.object, view.root.span);
    let (krate, generics, ty) = (root.krate(), &view.generics, &view.ty);
    let (about, first) = (root.about(&object.head), marker(view, 0));
    let parameters = object.parameters.iter().map(|parameter| &parameter.ident);
    let (kind, mut impls) = match object.form {
        Form::Struct => (quote_spanned!(span=> structs), TokenStream::new()),
        Form::Tagged(_) | Form::Keyed => (quote_spanned!(span=> unions), union_impl(view)),
    };
    impls.extend(quote_spanned! {span=>
        #krate::__object!(__rt #kind #first [#generics] #ty, #about, &[#(<#parameters as __rt::Wire>::SHAPE),*]);
    });
    if object.parameters.is_empty() {
        impls.extend(quote_spanned!(span=> #krate::__plain_traits!(__rt #kind #first #ty);));
    }
    impls
}

fn union_impl(view: &View<'_>) -> TokenStream {
    let (span, generics, ty, variants) =
        (view.root.span, &view.generics, &view.ty, &view.object.variants);
    let markers = (0..variants.len()).map(|index| marker(view, index));
    let paths = variants.iter().map(|variant| view.path(variant));
    let indices = (0..).map(Literal::usize_unsuffixed);
    let is_tagged = matches!(view.object.form, Form::Tagged(_));
    // A union with no variants has been reported, and its shape still needs a marker.
    let (first, count) = (marker(view, 0), Literal::usize_unsuffixed(variants.len()));
    let stand_in = variants.is_empty().then_some(&first).into_iter();
    quote_spanned! {span=>
        #(enum #stand_in {})*
        impl<#generics> __rt::unions::Union<#first> for #ty {
            const VARIANTS: &'static [&'static __rt::Layout<Self>] = &[#(<Self as __rt::Record<#markers>>::LAYOUT),*];
            const ARMS: &'static [__rt::Arm] = &__rt::unions::arms::<Self, #count>(<Self as __rt::unions::Union<#first>>::VARIANTS);
            const IS_TAGGED: __rt::bool = #is_tagged;

            #[inline]
            fn variant(&self) -> __rt::usize { match *self { #(#paths { .. } => #indices,)* } }
        }
    }
}

/// A statement for each field of one record, which fails at that field's type.
fn checks<'a>(view: &View<'a>, index: usize, variant: &'a Variant) -> TokenStream {
    let (root, span, ty, marker) = (view.root, view.root.span, &view.ty, marker(view, index));
    let slots = view.slots(variant);
    if slots.is_empty() {
        return TokenStream::new();
    }
    let members = if view.object.parameters.is_empty() {
        quote_spanned!(span=> &<#ty as __rt::Record<#marker>>::LAYOUT.members)
    } else {
        // The object itself may ask more of a parameter than its stand-in has.
        let members = variant.fields.iter().map(|field| {
            let name = plain(&field.name);
            let ty = field.ty().map_or_else(
                || quote_spanned!(span=> __rt::bool),
                quote::ToTokens::to_token_stream,
            );
            let proof = proof(view, ty);
            quote_spanned!(span=> __rt::typed_member(&#proof, #name))
        });
        quote_spanned!(span=> &[#(#members),*])
    };
    let checks = slots.into_iter().map(|Slot { index, field, ty, .. }| {
        let index = Literal::usize_unsuffixed(index);
        let tells_variants_apart = view.object.form == Form::Keyed && field.optional().is_none();
        let function = if tells_variants_apart { "union_member" } else { "member" };
        let mut check =
            root.check(function, ty, &quote_spanned!(span=> __LAYER, __members, #index));
        if let Some(default) = &field.attributes.default {
            let literal = literal_outline(root, &default.literal);
            let arguments =
                quote_spanned!(span=> __members[#index].shape, __rt::checks::Literal::#literal);
            check.extend(root.check("default", &default.literal, &arguments));
        }
        check
    });
    quote_spanned!(span=> let __members = #members; #(#checks)*)
}

/// As much of a default's literal as the compiler can hold against a shape.
fn literal_outline(root: &Root, literal: &Lit) -> TokenStream {
    match literal {
        Lit::Str(text) => {
            let length = text.value().chars().count();
            quote_spanned!(root.span=> Text(#length))
        }
        Lit::Int(number) => {
            let value = number.base10_parse::<i64>().unwrap_or_default();
            quote_spanned!(root.span=> Int(#value))
        }
        Lit::Bool(_) => quote_spanned!(root.span=> Bool),
        _ => quote_spanned!(root.span=> Float),
    }
}
