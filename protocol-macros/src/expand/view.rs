//! An object, with the pieces that all its impls share.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::root::Root;
use crate::model::{Field, Form, Object, Style, Variant};
use crate::syntax::Type;

pub struct View<'a> {
    pub root: &'a Root,
    pub object: &'a Object,
    /// What stands between the brackets of `impl<..>`.
    pub generics: TokenStream,
    pub ty: TokenStream,
}

/// A field that exists in Rust.
pub struct Slot<'a> {
    /// Its place among the members, of which the literals have no field.
    pub index: usize,
    pub field: &'a Field,
    pub name: &'a Ident,
    /// What stands for it in a pattern: its name, or `0` in a variant `Name(Type)`.
    pub access: TokenStream,
    pub ty: &'a Type,
}

impl<'a> View<'a> {
    pub fn new(root: &'a Root, object: &'a Object) -> Self {
        let name = &object.head.name;
        let names = Vec::from_iter(object.parameters.iter().map(|parameter| &parameter.ident));
        let bounds = object.parameters.iter().map(|parameter| &parameter.bounds);
        let generics = quote_spanned!(root.span=> #(#names: __rt::Wire + #bounds),*);
        let arguments = (!names.is_empty()).then(|| quote_spanned!(root.span=> <#(#names),*>));
        Self { root, object, generics, ty: quote_spanned!(root.span=> #name #arguments) }
    }

    pub fn slots(&self, variant: &'a Variant) -> Vec<Slot<'a>> {
        let slot = |(index, field): (usize, &'a Field)| {
            Some(Slot {
                index,
                field,
                name: &field.name,
                access: access(variant, field),
                ty: field.ty()?,
            })
        };
        variant.fields.iter().enumerate().filter_map(slot).collect()
    }

    /// `Self` or `Self::Variant`.
    pub fn path(&self, variant: &Variant) -> TokenStream {
        let (span, name) = (self.root.span, &variant.name);
        if self.object.form == Form::Struct {
            quote_spanned!(span=> Self)
        } else {
            quote_spanned!(span=> Self::#name)
        }
    }
}

pub fn access(variant: &Variant, field: &Field) -> TokenStream {
    if variant.style == Style::Wrapper { quote!(0) } else { field.name.to_token_stream() }
}
