//! An object's `Wire` impl: its shape, its reader and its writer.

use proc_macro2::{Literal, TokenStream};
use quote::quote_spanned;

use super::object::{Slot, View};
use crate::model::{Field, FieldKind, Form, Variant};
use crate::names::json_string;

pub fn wire_impl(view: &View<'_>) -> TokenStream {
    let (span, generics, ty) = (view.root.span, &view.generics, &view.ty);
    let (shape, read) = (shape(view), read(view));
    let write = view.match_self(|variant| write_variant(view, variant));
    quote_spanned! {span=>
        impl<#generics> __rt::Wire for #ty {
            const SHAPE: &'static __rt::Shape = #shape;

            fn read(__reader: &mut __rt::Reader<'_>) -> __rt::Result<Self, __rt::Invalid> { #read }

            fn write(&self, __writer: &mut __rt::Writer) { __writer.object(|__object| #write); }
        }
    }
}

fn shape(view: &View<'_>) -> TokenStream {
    let (root, object, span) = (view.root, view.object, view.root.span);
    let members = |variant: &Variant| {
        let members = variant.fields.iter().map(|field| member(view, field));
        quote_spanned!(span=> &[#(#members),*])
    };
    let body = if object.form == Form::Struct {
        let members = members(&object.variants[0]);
        quote_spanned!(span=> Object(#members))
    } else {
        let docs = object.variants.iter().map(|variant| root.notes(&variant.attributes));
        let members = object.variants.iter().map(members);
        quote_spanned!(span=> Union(&[#(__rt::shapes::arm(const { #members }, #docs)),*]))
    };
    let about = root.about(&object.head);
    let parameters: Vec<_> = object.parameters.iter().map(|parameter| &parameter.ident).collect();
    let arguments = quote_spanned!(span=> #about, &[#(<#parameters as __rt::Wire>::SHAPE),*], || const { &__rt::Shape::#body });
    if parameters.is_empty() {
        quote_spanned!(span=> &__rt::shapes::object::<Self, Self>(#arguments))
    } else {
        quote_spanned!(span=> &{ struct __Declaration; __rt::shapes::object::<Self, __Declaration>(#arguments) })
    }
}

fn member(view: &View<'_>, field: &Field) -> TokenStream {
    let (root, span, wire) = (view.root, view.root.span, &field.wire);
    let docs = root.notes(&field.attributes);
    let ty = match &field.kind {
        FieldKind::Typed(ty) => ty,
        FieldKind::Literal(value) => {
            return quote_spanned!(span=> __rt::shapes::member(#wire, &__rt::Shape::Literal(#value), true, #docs));
        }
    };
    let via = quote_spanned!(span=> <#ty as __rt::Field>);
    let member =
        quote_spanned!(span=> __rt::shapes::member(#wire, #via::SHAPE, #via::REQUIRED, #docs));
    let default = field.attributes.default.as_ref().map(|default| &default.json);
    if default.is_none() {
        return member;
    }
    let default = root.option(default.map(|json| quote_spanned!(span=> (#json, #via::validate))));
    quote_spanned!(span=> __rt::shapes::annotated(#member, #default))
}

fn read(view: &View<'_>) -> TokenStream {
    let (span, variants) = (view.root.span, &view.object.variants);
    let Some((last, others)) = variants.split_last() else {
        return quote_spanned!(span=> <__rt::Hole as __rt::Wire>::read(__reader).map(|__never| match __never {}));
    };
    let last = read_variant(view, last);
    let (indices, others) =
        ((0..).map(Literal::usize_unsuffixed), others.iter().map(|it| read_variant(view, it)));
    let by_arm = quote_spanned!(span=> match __arm { #(#indices => #others,)* _ => #last, });
    match &view.object.form {
        Form::Struct => last,
        Form::Tagged(tag) => {
            let arms = variants.iter().map(|variant| tagged_arm(view, variant));
            quote_spanned!(span=> __rt::read_tagged(__reader, #tag, &[#(#arms),*], |__reader, __arm| #by_arm))
        }
        Form::Keyed => {
            let arms = variants.iter().map(|Variant { fields, .. }| {
                let keys = fields.iter().map(|field| &field.wire);
                let required = fields.iter().filter(|field| field.optional().is_none()).map(|field| &field.wire);
                quote_spanned!(span=> __rt::KeyedArm { keys: &[#(#keys),*], required: &[#(#required),*] })
            });
            quote_spanned!(span=> let __arm = __rt::find_keyed_arm(__reader, &[#(#arms),*])?; #by_arm)
        }
    }
}

fn tagged_arm(view: &View<'_>, variant: &Variant) -> TokenStream {
    let Some((Field { wire: key, kind: FieldKind::Literal(tag), .. }, rest)) =
        variant.fields.split_first()
    else {
        return TokenStream::new();
    };
    let opening = format!("{{{}:{}", json_string(key), json_string(tag));
    let is_unique =
        |field: &&Field| view.object.fields().filter(|other| other.wire == field.wire).count() == 1;
    let hints =
        rest.iter().filter(is_unique).map(|field| format!("{{{}:", json_string(&field.wire)));
    quote_spanned!(view.root.span=> __rt::TaggedArm { tag: #tag, opening: #opening, hints: &[#(#hints),*] })
}

fn read_variant<'a>(view: &View<'a>, variant: &'a Variant) -> TokenStream {
    let span = view.root.span;
    let locals = (0..variant.fields.len()).map(|index| view.local(index));
    let offers = variant.fields.iter().enumerate().map(|(index, field)| {
        let (wire, local) = (&field.wire, view.local(index));
        let read = match &field.kind {
            FieldKind::Typed(ty) => quote_spanned!(span=> <#ty as __rt::Field>::read(&mut #local, &mut __members, __reader, #wire)),
            FieldKind::Literal(value) => {
                let json = json_string(value);
                quote_spanned!(span=> __members.literal(__reader, &mut #local, #wire, (#value, #json)))
            }
        };
        let (index, literal) = (Literal::usize_unsuffixed(index), format!("{}:", json_string(wire)));
        quote_spanned!(span=> if __members.at(__reader, #index, #literal) { #read?; })
    });
    let keys = variant.fields.iter().map(|field| &field.wire);
    let literals = variant.fields.iter().enumerate().filter(|(_, field)| field.ty().is_none()).map(
        |(index, field)| {
            let (wire, local) = (&field.wire, view.local(index));
            quote_spanned!(span=> __rt::required(#local, #wire)?;)
        },
    );
    let value = view.build(variant, |Slot { field, via, local, .. }| {
        let wire = &field.wire;
        quote_spanned!(span=> #via::finish(#local, #wire)?)
    });
    quote_spanned! {span=> {
        #(let mut #locals = __rt::None;)*
        let mut __members = __rt::Members::open(__reader)?;
        loop {
            #(#offers)*
            if __members.ended(__reader, &[#(#keys),*])? { break; }
        }
        #(#literals)*
        __rt::Ok(#value)
    }}
}

fn write_variant(view: &View<'_>, variant: &Variant) -> TokenStream {
    let span = view.root.span;
    let members = variant.fields.iter().enumerate().map(|(index, field)| {
        let (key, local) = (format!(",{}:", json_string(&field.wire)), view.local(index));
        match &field.kind {
            FieldKind::Typed(ty) => {
                quote_spanned!(span=> <#ty as __rt::Field>::write(#local, __object, #key);)
            }
            FieldKind::Literal(value) => {
                let member = key + &json_string(value);
                quote_spanned!(span=> __object.key(#member);)
            }
        }
    });
    quote_spanned!(span=> { #(#members)* })
}
