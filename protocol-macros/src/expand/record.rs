//! The `Record` impl of a struct or a variant, which describes it to the runtime.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};

use super::root::sorted_indices;
use super::view::{View, access};
use crate::model::{Brackets, Field, FieldKind, Form, Variant};
use crate::names::{json_string, plain};
use crate::tokens::first_and_last;

/// The runtime implements its traits for tuples of at most so many parts.
const WIDEST_TUPLE: usize = 12;

/// The private type that stands for the variant at `index`, or for a struct.
pub fn marker(view: &View<'_>, index: usize) -> Ident {
    format_ident!("__{}{index}", plain(&view.object.head.name), span = view.root.span)
}

pub fn record_impl<'a>(view: &View<'a>, index: usize, variant: &'a Variant) -> TokenStream {
    let (root, span, generics, ty) = (view.root, view.root.span, &view.generics, &view.ty);
    let (marker, name, path) = (marker(view, index), plain(&variant.name), view.path(variant));
    let local = |index: usize| format_ident!("__field{index}", span = span);
    let row = |part: &dyn Fn(usize, &Field) -> TokenStream| {
        nest(
            view,
            Vec::from_iter(
                variant.fields.iter().enumerate().map(|(index, field)| part(index, field)),
            ),
        )
    };

    let types = row(&|_, field| match field.ty() {
        Some(ty) => quote_spanned!(span=> __rt::Typed<#ty>),
        None => quote_spanned!(span=> __rt::Literal),
    });
    // This is the one place that reports a type which is not on the wire.
    let proofs = row(&|_, field| match field.ty() {
        Some(ty) => proof(view, ty),
        None => quote_spanned!(span=> __rt::Literal),
    });
    let locals = row(&|index, field| match field.ty() {
        Some(_) => local(index).into_token_stream(),
        None => quote_spanned!(span=> ()),
    });
    let bindings = view.slots(variant).into_iter().map(|slot| {
        let (name, local) = (slot.access, local(slot.index));
        quote_spanned!(span=> #name: #local)
    });
    let whole = quote_spanned!(span=> #path { #(#bindings),* });
    let fields = if view.object.form == Form::Struct {
        quote_spanned!(span=> let #whole = self;)
    } else {
        quote_spanned!(span=> let #whole = self else { return __rt::None };)
    };

    let members = variant.fields.iter().map(|field| member(view, variant, field));
    let notes =
        root.given_notes(&variant.attributes).map(|it| quote_spanned!(span=> .with_notes(#it)));
    let keyed = variant.fields.iter().enumerate().filter(|(_, field)| field.has_key());
    let sorted = sorted_indices(root, keyed.map(|(index, field)| (index, &field.wire)));
    let brackets = match view.object.brackets {
        Brackets { is_array: false, takes_either: false } => None,
        Brackets { is_array: true, takes_either: false } => Some(quote_spanned!(span=> Array)),
        Brackets { is_array: false, takes_either: true } => {
            Some(quote_spanned!(span=> ObjectOrArray))
        }
        Brackets { is_array: true, takes_either: true } => {
            Some(quote_spanned!(span=> ArrayOrObject))
        }
    };
    let brackets = brackets
        .map(|it| quote_spanned!(span=> const BRACKETS: __rt::Brackets = __rt::Brackets::#it;));
    quote_spanned! {span=>
        enum #marker {}
        impl<#generics> __rt::Record<#marker> for #ty {
            type Parts = #types;
            const LAYOUT: &'static __rt::Layout<Self> =
                &__rt::layout::<Self, #marker, _, _>(#name, &#proofs, [#(#members),*]) #notes;
            #sorted
            #brackets

            #[inline]
            fn build(#locals: __rt::Values<Self, #marker>) -> Self { #whole }

            #[inline]
            fn fields(&self) -> __rt::Option<__rt::Refs<'_, Self, #marker>> { #fields __rt::Some(#locals) }
        }
    }
}

/// `<Type as OnTheWire<_>>::PROOF`, which begins and ends where the type does, so that an error underlines that.
pub fn proof(view: &View<'_>, ty: impl ToTokens) -> TokenStream {
    let (first, last) = first_and_last(ty.to_token_stream());
    let (opening, name) = (quote_spanned!(first=> <), Ident::new("PROOF", last));
    quote_spanned!(view.root.span=> #opening #ty as __rt::OnTheWire<_>>::#name)
}

/// `parts` as a tuple, or as tuples within one if there are many.
fn nest(view: &View<'_>, mut parts: Vec<TokenStream>) -> TokenStream {
    let tuple = |parts: &[TokenStream]| quote_spanned!(view.root.span=> (#(#parts,)*));
    while parts.len() > WIDEST_TUPLE {
        parts = parts.chunks(WIDEST_TUPLE).map(tuple).collect();
    }
    tuple(&parts)
}

fn member(view: &View<'_>, variant: &Variant, field: &Field) -> TokenStream {
    let (span, wire) = (view.root.span, &field.wire);
    let key = format!(",{}:", json_string(wire));
    let name = access(variant, field).to_string().replace("r#", "");
    let literal = |shape: TokenStream| {
        let (key_end, written) = (
            Literal::usize_unsuffixed(key.len()),
            format!("{key}{}", field.only_value().unwrap_or_default()),
        );
        quote_spanned!(span=> __rt::literal_member(#wire, &__rt::Shape::#shape, #written, #key_end))
    };
    let mut member = match &field.kind {
        FieldKind::Typed(_) => quote_spanned!(span=> __rt::member(#wire, #name, #key)),
        FieldKind::Literal(value) => literal(quote_spanned!(span=> Literal(#value))),
        FieldKind::Constant(json) => literal(quote_spanned!(span=> Constant(#json))),
        FieldKind::Absent => quote_spanned!(span=> __rt::absent_member(#wire, #key)),
        FieldKind::Others => quote_spanned!(span=> __rt::other_members()),
        FieldKind::Flattened(ty) => {
            let proof = proof(view, ty);
            quote_spanned!(span=> __rt::flattened_member(&#proof, #name))
        }
        FieldKind::Whole(ty) => {
            let proof = proof(view, ty);
            quote_spanned!(span=> __rt::whole_member(&#proof, #name))
        }
    };
    member.extend(
        view.root.given_notes(&field.attributes).map(|it| quote_spanned!(span=> .with_notes(#it))),
    );
    if let Some(default) = &field.attributes.default {
        let json = &default.json;
        member.extend(quote_spanned!(span=> .with_default(#json)));
    }
    member.extend(field.is_filled_in().then(|| quote_spanned!(span=> .filled_in())));
    member
}
