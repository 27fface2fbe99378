//! A struct or an enum of closed objects: its definition, its plain traits and its checks.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote_spanned};
use syn::Lit;

use super::{Root, builder, code, codec};
use crate::model::{Field, Form, Object, Variant};
use crate::names::plain;
use crate::syntax::Type;

pub fn declared_object(root: &Root, object: &Object) -> TokenStream {
    let root = &root.at(&object.head.name);
    let (definition, impls) =
        parts(root, object, &format!("The wire type {}.", code(&plain(&object.head.name))));
    definition.into_iter().chain(root.impls_in_layer(&object.head, &impls)).collect()
}

/// The definition, and the impls that go where `__rt` and `__LAYER` are in scope.
pub fn parts(root: &Root, object: &Object, fallback_docs: &str) -> (TokenStream, TokenStream) {
    let view = View::new(root, object);
    let (krate, generics, ty) = (root.krate(), &view.generics, &view.ty);
    let plain_traits =
        if object.parameters.is_empty() { plain_traits(&view) } else { TokenStream::new() };
    let parts = [plain_traits, builder::impls(&view), codec::wire_impl(&view), checks(&view)];
    let impls = quote_spanned! {root.span=>
        #(#parts)*
        #krate::__citizen!([#generics] #ty);
    };
    (definition(&view, fallback_docs), impls)
}

/// An object, with the pieces that all its impls share.
pub struct View<'a> {
    pub root: &'a Root,
    pub object: &'a Object,
    /// What stands between the brackets of `impl<..>`.
    pub generics: TokenStream,
    pub ty: TokenStream,
}

/// A field that exists in Rust.
pub struct Slot<'a> {
    pub field: &'a Field,
    pub name: &'a Ident,
    pub ty: &'a Type,
    /// `<Type as Field>`.
    pub via: TokenStream,
    /// A local variable for it, which no name of the user's can clash with.
    pub local: Ident,
}

impl<'a> View<'a> {
    fn new(root: &'a Root, object: &'a Object) -> Self {
        let name = &object.head.name;
        let names: Vec<_> = object.parameters.iter().map(|parameter| &parameter.ident).collect();
        let bounds = object.parameters.iter().map(|parameter| &parameter.bounds);
        let generics = quote_spanned!(root.span=> #(#names: __rt::Wire + #bounds),*);
        let arguments = (!names.is_empty()).then(|| quote_spanned!(root.span=> <#(#names),*>));
        Self { root, object, generics, ty: quote_spanned!(root.span=> #name #arguments) }
    }

    pub fn slot(&self, index: usize, field: &'a Field) -> Option<Slot<'a>> {
        let ty = field.ty()?;
        let via = quote_spanned!(self.root.span=> <#ty as __rt::Field>);
        Some(Slot { field, name: &field.name, ty, via, local: self.local(index) })
    }

    pub fn local(&self, index: usize) -> Ident {
        format_ident!("__field{index}", span = self.root.span)
    }

    pub fn slots(&self, variant: &'a Variant) -> Vec<Slot<'a>> {
        variant
            .fields
            .iter()
            .enumerate()
            .filter_map(|(index, field)| self.slot(index, field))
            .collect()
    }

    /// `Self { a: .., b: .. }` or `Self::Variant { .. }`, as an expression or a pattern.
    pub fn build(
        &self,
        variant: &'a Variant,
        value: impl Fn(&Slot<'a>) -> TokenStream,
    ) -> TokenStream {
        let (span, name, slots) = (self.root.span, &variant.name, self.slots(variant));
        let path = (self.object.form != Form::Struct).then(|| quote_spanned!(span=> ::#name));
        let (names, values) = (slots.iter().map(|slot| slot.name), slots.iter().map(value));
        quote_spanned!(span=> Self #path { #(#names: #values),* })
    }

    /// A `match self` that binds each field's local, with `body` for each variant.
    pub fn match_self(&self, body: impl Fn(&'a Variant) -> TokenStream) -> TokenStream {
        let (span, variants) = (self.root.span, &self.object.variants);
        let patterns = variants.iter().map(|variant| {
            self.build(variant, |Slot { local, .. }| quote_spanned!(span=> ref #local))
        });
        let bodies = variants.iter().map(body);
        quote_spanned!(span=> match *self { #(#patterns => #bodies,)* })
    }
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

/// Derives would add an error each to the one about a field that is no wire type.
fn plain_traits(view: &View<'_>) -> TokenStream {
    let (span, generics, ty) = (view.root.span, &view.generics, &view.ty);
    let debug = view.match_self(|variant| {
        let name = plain(&variant.name);
        let fields = view.slots(variant).into_iter().map(|Slot { name, via, local, .. }| {
            let name = plain(name);
            quote_spanned!(span=> .field(#name, #via::debug(#local)))
        });
        quote_spanned!(span=> __formatter.debug_struct(#name) #(#fields)* .finish())
    });
    let clone = view.match_self(|variant| {
        view.build(variant, |Slot { via, local, .. }| quote_spanned!(span=> #via::copy(#local)))
    });
    let eq = view.match_self(|variant| {
        let theirs = |slot: &Slot<'_>| format_ident!("__other{}", slot.local);
        let pattern = view.build(variant, |slot| quote::ToTokens::into_token_stream(theirs(slot)));
        let tests = view.slots(variant).into_iter().map(|slot| {
            let (theirs, Slot { via, local, .. }) = (theirs(&slot), slot);
            quote_spanned!(span=> && #via::same(#local, #theirs))
        });
        let otherwise =
            (view.object.variants.len() > 1).then(|| quote_spanned!(span=> _ => false,));
        quote_spanned!(span=> match __other { #pattern => true #(#tests)*, #otherwise })
    });
    quote_spanned! {span=>
        #[automatically_derived]
        impl<#generics> ::core::fmt::Debug for #ty {
            fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { #debug }
        }
        #[automatically_derived]
        impl<#generics> ::core::clone::Clone for #ty {
            #[inline]
            fn clone(&self) -> Self { #clone }
        }
        #[automatically_derived]
        impl<#generics> ::core::cmp::PartialEq for #ty {
            #[inline]
            fn eq(&self, __other: &Self) -> __rt::bool { #eq }
        }
    }
}

/// A constant for each field, so that one build reports them all.
fn checks(view: &View<'_>) -> TokenStream {
    let (root, span) = (view.root, view.root.span);
    let slots = view.object.variants.iter().flat_map(|variant| view.slots(variant));
    let checks = slots.map(|Slot { field, ty, via, .. }| {
        let mut check = match view.object.form {
            Form::Keyed if field.optional().is_none() => root.check(
                "key_field",
                ty,
                &quote_spanned!(span=> __LAYER, #via::SHAPE, #via::REQUIRED),
            ),
            _ => root.check("field", ty, &quote_spanned!(span=> __LAYER, #via::SHAPE)),
        };
        if let Some(default) = &field.attributes.default {
            let literal = match &default.literal {
                Lit::Str(text) => {
                    let length = text.value().chars().count();
                    quote_spanned!(span=> Text(#length))
                }
                Lit::Int(number) => {
                    let value = number.base10_parse::<i64>().unwrap_or_default();
                    quote_spanned!(span=> Int(#value))
                }
                Lit::Bool(_) => quote_spanned!(span=> Bool),
                _ => quote_spanned!(span=> Float),
            };
            check.extend(root.check(
                "default",
                &default.literal,
                &quote_spanned!(span=> #via::SHAPE, __rt::checks::Literal::#literal),
            ));
        }
        check
    });
    match &view.object.parameters[..] {
        [] => checks.collect(),
        parameters => {
            let names = parameters.iter().map(|parameter| &parameter.ident);
            quote_spanned!(span=> const _: () = { #(type #names = __rt::Hole;)* #(#checks)* };)
        }
    }
}
