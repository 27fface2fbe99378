//! A struct or an enum of objects: its definition, its traits and its checks.

use proc_macro2::{Literal, TokenStream};
use quote::quote_spanned;

use super::builder;
use super::record::{marker, proof, record_impl};
use super::root::{Root, code};
use super::view::{Slot, View};
use crate::model::{FieldKind, Form, Object, Style, Variant};
use crate::names::plain;
use crate::syntax::DefaultValue;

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
        ([], Form::Tagged | Form::Keyed | Form::FirstFitting) => {
            checks.map(|it| root.apart(&it)).collect()
        }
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
            let fallback = if field.has_key() {
                format!("The member {}.", code(&field.wire))
            } else {
                "Further members, which stand among the others.".to_owned()
            };
            let attributes = root.documented(&field.attributes, &fallback);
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
        let fields = match variant.style {
            Style::Unit => TokenStream::new(),
            Style::Named => fields(variant, &TokenStream::new()),
            Style::Wrapper => {
                let wrapped = variant.fields.last().and_then(|field| field.ty());
                quote_spanned!(span=> (#wrapped))
            }
        };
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
        Form::Tagged | Form::Keyed | Form::FirstFitting => {
            (quote_spanned!(span=> unions), union_impl(view))
        }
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
    let are_closed = variants.iter().all(|variant| variant.is_closed() && !variant.is_fallback);
    let telling = match view.object.form {
        Form::Tagged => quote_spanned!(span=> ByTag { are_closed: #are_closed }),
        Form::Keyed => quote_spanned!(span=> ByKeys),
        Form::Struct | Form::FirstFitting => quote_spanned!(span=> ByTrial),
    };
    let listing = variants.iter().any(|variant| variant.is_fallback).then(|| listing_impl(view));
    // A union with no variants has been reported, and its shape still needs a marker.
    let (first, count) = (marker(view, 0), Literal::usize_unsuffixed(variants.len()));
    let stand_in = variants.is_empty().then_some(&first).into_iter();
    quote_spanned! {span=>
        #(enum #stand_in {})*
        #listing
        impl<#generics> __rt::unions::Union<#first> for #ty {
            const VARIANTS: &'static [&'static __rt::Layout<Self>] = &[#(<Self as __rt::Record<#markers>>::LAYOUT),*];
            const ARMS: &'static [__rt::Arm] = &__rt::unions::arms::<Self, #count>(<Self as __rt::unions::Union<#first>>::VARIANTS);
            const TELLING: __rt::unions::Telling = __rt::unions::Telling::#telling;

            #[inline]
            fn variant(&self) -> __rt::usize { match *self { #(#paths { .. } => #indices,)* } }
        }
    }
}

/// The tags that an open union knows.
fn listing_impl(view: &View<'_>) -> TokenStream {
    let (span, generics, ty) = (view.root.span, &view.generics, &view.ty);
    let tags = view.object.variants.iter().filter_map(|variant| {
        let (FieldKind::Literal(tag), name) = (&variant.fields.first()?.kind, plain(&variant.name))
        else {
            return None;
        };
        Some(quote_spanned!(span=> __rt::choice(#tag, #name, __rt::Notes::NONE)))
    });
    quote_spanned! {span=>
        #[doc(hidden)]
        impl<#generics> __rt::Listing for #ty {
            const CHOICES: &'static [__rt::Choice] = &[#(#tags),*];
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
        let Object { form, brackets, .. } = view.object;
        let decides_the_reading =
            *form == Form::Keyed || brackets.is_array || brackets.takes_either;
        let must_be_there =
            decides_the_reading && field.is_required() || matches!(field.kind, FieldKind::Whole(_));
        let function = if must_be_there { "required_member" } else { "member" };
        let mut check =
            root.check(function, ty, &quote_spanned!(span=> __LAYER, __members, #index));
        if matches!(field.kind, FieldKind::Flattened(_)) {
            check.extend(root.check("flattened", ty, &quote_spanned!(span=> __members, #index)));
        }
        if let Some(default) = &field.attributes.default {
            let literal = literal_outline(root, default);
            let arguments =
                quote_spanned!(span=> __members[#index].shape, __rt::checks::Literal::#literal);
            check.extend(root.check("default", &default.tokens, &arguments));
        }
        check
    });
    quote_spanned!(span=> let __members = #members; #(#checks)*)
}

/// As much of a default's literal as the compiler can hold against a shape.
fn literal_outline(root: &Root, DefaultValue { tokens, json }: &DefaultValue) -> TokenStream {
    match (json.as_bytes()[0], json.parse::<i128>()) {
        (_, Ok(value)) => quote_spanned!(root.span=> Int(#value)),
        (b'"', _) => {
            let length = syn::parse2::<syn::LitStr>(tokens.clone())
                .map_or(0, |text| text.value().chars().count());
            quote_spanned!(root.span=> Text(#length))
        }
        (b't' | b'f', _) => quote_spanned!(root.span=> Bool),
        (first @ (b'n' | b'[' | b'{'), _) => quote_spanned!(root.span=> Empty(#first)),
        _ => quote_spanned!(root.span=> Float),
    }
}
