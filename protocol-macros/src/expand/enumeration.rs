//! An enum whose values are strings or integers.

use proc_macro2::{Literal, TokenStream};
use quote::quote_spanned;

use super::root::{Root, code, sorted_indices};
use crate::model::Enumeration;
use crate::names::plain;

pub fn enumeration(root: &Root, model: &Enumeration) -> TokenStream {
    let Enumeration { head, are_integers, choices, other } = model;
    let root = &root.at(&head.name);
    let (span, krate, runtime, name, about) =
        (root.span, root.krate(), root.runtime(), &head.name, root.about(head));
    let kind = if *are_integers { "integer" } else { "string" };
    let attributes =
        root.decorated(&head.attributes, &format!("The {kind} enum {}.", code(&plain(name))));
    let variants: Vec<_> = choices.iter().map(|choice| &choice.name).collect();
    let values = choices.iter().map(|choice| &choice.value);
    let descriptions = choices.iter().map(|choice| root.notes(&choice.attributes));
    let docs = choices.iter().map(|it| {
        let shown =
            if *are_integers { it.value.value() } else { format!("{:?}", it.value.value()) };
        root.documented(&it.attributes, &format!("{}.", code(&shown)))
    });
    let names = variants.iter().copied().map(plain);
    let sorted =
        sorted_indices(root, choices.iter().map(|choice| choice.value.value()).enumerate());
    let (is_open, own) = (
        other.is_some(),
        if *are_integers { of_integers(root, model) } else { of_strings(root, model) },
    );

    let impls = quote_spanned! {span=>
        #[doc(hidden)]
        impl __rt::Listing for #name {
            const CHOICES: &'static [__rt::Choice] = &[#(__rt::choice(#values, #names, #descriptions)),*];
            #sorted
        }
        #[doc(hidden)]
        impl __rt::Enumeration for #name {
            const VARIANTS: &'static [Self] = &[#(Self::#variants),*];
            const ARE_INTEGERS: __rt::bool = #are_integers;
            const IS_OPEN: __rt::bool = #is_open;
        }
        impl #name {
            /// Every listed value, in the order of the declaration.
            pub const ALL: &'static [Self] = __rt::variants::<Self>();
        }
        #own
        #krate::__interop!(__rt [] #name {});
    };
    let Own { read, write } = reading_and_writing(root, model);
    let impls = root.impls_in_layer(
        head,
        &quote_spanned! {span=>
            #impls
            impl __rt::Wire for #name {
                const SHAPE: &'static __rt::Shape = &__rt::enumeration_shape::<Self>(#about);

                #[doc(hidden)]
                fn read(__reader: &mut __rt::Reader<'_>) -> __rt::Result<Self, __rt::Invalid> { #read }

                #[doc(hidden)]
                fn write(&self, __writer: &mut __rt::Writer) { #write; }
            }
        },
        &TokenStream::new(),
    );
    let other = other.as_ref().map(|(attributes, other)| {
        let docs =
            root.documented(attributes, "Any other value. It is written out as it was read.");
        let base = are_integers.then(|| quote_spanned!(span=> #runtime::Int));
        quote_spanned!(span=> #docs #other(#runtime::Unlisted<#name, #base>))
    });
    // A closed enum of integers can be cast to them. A closed one of strings has a `Debug` of its own.
    let is_numbered = *are_integers && !is_open && !choices.is_empty();
    let numbers = choices
        .iter()
        .map(|it| is_numbered.then(|| integer(&it.value)).map(|it| quote_spanned!(span=> = #it)));
    let repr = is_numbered.then(|| quote_spanned!(span=> #[repr(i64)]));
    let copy =
        (*are_integers || !is_open).then(|| quote_spanned!(span=> #[derive(::core::marker::Copy)]));
    let debug =
        (*are_integers || is_open).then(|| quote_spanned!(span=> #[derive(::core::fmt::Debug)]));
    quote_spanned! {span=>
        #attributes
        #copy
        #debug
        #[derive(::core::clone::Clone, ::core::hash::Hash)]
        #[derive(::core::cmp::PartialEq, ::core::cmp::Eq, ::core::cmp::PartialOrd, ::core::cmp::Ord)]
        #repr
        pub enum #name { #(#docs #variants #numbers,)* #other }
        #impls
    }
}

fn integer(digits: &syn::LitStr) -> Literal {
    Literal::i64_unsuffixed(digits.value().parse().unwrap_or_default())
}

/// The bodies of `Wire`'s two methods.
struct Own {
    read: TokenStream,
    write: TokenStream,
}

fn reading_and_writing(root: &Root, model: &Enumeration) -> Own {
    let span = root.span;
    Own {
        read: match &model.other {
            Some((_, other)) => {
                quote_spanned!(span=> __rt::Wire::read(__reader).map(|__value| __rt::open_choice(__value, Self::#other)))
            }
            None => quote_spanned!(span=> __rt::read_choice(__reader)),
        },
        write: match model.are_integers {
            true => quote_spanned!(span=> __rt::Wire::write(&self.value(), __writer)),
            false => quote_spanned!(span=> __rt::write_choice(self.as_str(), __writer)),
        },
    }
}

fn of_strings(root: &Root, Enumeration { head, choices, other, .. }: &Enumeration) -> TokenStream {
    let (span, krate, name) = (root.span, root.krate(), &head.name);
    let (variants, values) =
        (choices.iter().map(|it| &it.name), choices.iter().map(|it| &it.value));
    let parse = match other {
        Some((_, other)) => {
            quote_spanned!(span=> |__text: &__rt::str| __rt::Ok(__rt::open_choice(__rt::String::from(__text), #name::#other)))
        }
        None => quote_spanned!(span=> __rt::parse_choice),
    };
    let own = match other {
        Some((_, other)) => quote_spanned! {span=>
            impl #name {
                /// The string on the wire.
                #[must_use]
                pub fn as_str(&self) -> &__rt::str {
                    match self { #(Self::#variants => #values,)* Self::#other(__value) => __value.get() }
                }
            }
        },
        None => quote_spanned! {span=>
            impl #name {
                /// The string on the wire.
                #[must_use]
                pub const fn as_str(self) -> &'static __rt::str { <Self as __rt::Listing>::CHOICES[self as __rt::usize].value }
            }
            // The derive would write a match with an arm for each value.
            impl __rt::Debug for #name {
                #[doc(hidden)]
                fn fmt(&self, __formatter: &mut __rt::Formatter<'_>) -> __rt::Shown {
                    __formatter.write_str(<Self as __rt::Listing>::CHOICES[*self as __rt::usize].variant)
                }
            }
        },
    };
    quote_spanned! {span=>
        #own
        impl __rt::MapKey for #name {}
        impl __rt::Display for #name {
            #[doc(hidden)]
            fn fmt(&self, __formatter: &mut __rt::Formatter<'_>) -> __rt::Shown { __formatter.pad(self.as_str()) }
        }
        impl ::core::convert::AsRef<__rt::str> for #name {
            fn as_ref(&self) -> &__rt::str { self.as_str() }
        }
        #krate::__parsable!(#name, #parse);
        #krate::__stored_as!(#name as __rt::String, |__it| __rt::Ok(__it.as_str().into()), |__text: __rt::String| __text.parse::<#name>());
    }
}

fn of_integers(root: &Root, Enumeration { head, choices, other, .. }: &Enumeration) -> TokenStream {
    let (span, krate, name) = (root.span, root.krate(), &head.name);
    let (variants, values) =
        (choices.iter().map(|it| &it.name), choices.iter().map(|it| integer(&it.value)));
    let convert = match other {
        Some((_, other)) => {
            quote_spanned!(span=> __rt::Int::new(__value).map(|__value| __rt::open_choice(__value, Self::#other)))
        }
        None => quote_spanned!(span=> __rt::integer_choice(__value)),
    };
    let other = other.iter().map(|(_, other)| other);
    quote_spanned! {span=>
        impl #name {
            /// The integer on the wire.
            #[must_use]
            pub const fn value(self) -> __rt::i64 {
                match self { #(Self::#variants => #values,)* #(Self::#other(__value) => __value.get().get(),)* }
            }
        }
        impl ::core::convert::TryFrom<__rt::i64> for #name {
            type Error = __rt::Invalid;

            #[doc(hidden)]
            fn try_from(__value: __rt::i64) -> __rt::Result<Self, __rt::Invalid> { #convert }
        }
        #krate::__stored_as!(#name as __rt::i64, |__it| __rt::Ok(__it.value()), <#name as ::core::convert::TryFrom<__rt::i64>>::try_from);
    }
}
