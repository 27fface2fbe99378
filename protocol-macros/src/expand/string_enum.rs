//! An enum whose values are strings.

use proc_macro2::TokenStream;
use quote::quote_spanned;

use super::{Root, code};
use crate::model::StringEnum;
use crate::names::plain;

pub fn string_enum(root: &Root, StringEnum { head, choices }: &StringEnum) -> TokenStream {
    let root = &root.at(&head.name);
    let (span, krate, name, about) = (root.span, root.krate(), &head.name, root.about(head));
    let attributes =
        root.decorated(&head.attributes, &format!("The string enum {}.", code(&plain(name))));
    let variants: Vec<_> = choices.iter().map(|choice| &choice.name).collect();
    let values: Vec<_> = choices.iter().map(|choice| &choice.value).collect();
    let descriptions = choices.iter().map(|choice| root.notes(&choice.attributes));
    let docs = choices.iter().map(|it| {
        root.documented(&it.attributes, &format!("{}.", code(&format!("{:?}", it.value.value()))))
    });

    let impls = root.impls_in_layer(head, &quote_spanned! {span=>
        const __VALUES: &[&__rt::str] = &[#(#values),*];

        // A variant may be called `ALL` too, and would hide the constant of that name.
        const __ALL: &[#name] = &[#(#name::#variants),*];

        impl #name {
            /// Every value, in the order of the declaration.
            pub const ALL: &'static [Self] = __ALL;

            /// The string on the wire.
            #[must_use]
            pub const fn as_str(self) -> &'static __rt::str { __VALUES[self as __rt::usize] }
        }
        impl __rt::Wire for #name {
            const SHAPE: &'static __rt::Shape = &__rt::shapes::scalar::<Self>(#about, false, || const {
                &__rt::Shape::Enum(&[#(__rt::shapes::choice(#values, #descriptions)),*])
            });

            fn read(__reader: &mut __rt::Reader<'_>) -> __rt::Result<Self, __rt::Invalid> {
                __rt::choice(__reader, __VALUES).map(|__index| __ALL[__index])
            }

            fn write(&self, __writer: &mut __rt::Writer) { __rt::write_str(self.as_str(), __writer); }
        }
        impl __rt::MapKey for #name {}
        impl ::core::fmt::Display for #name {
            fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                __formatter.pad(self.as_str())
            }
        }
        impl ::core::convert::AsRef<__rt::str> for #name {
            fn as_ref(&self) -> &__rt::str { self.as_str() }
        }
        #krate::__parsable!(#name, |__text| __rt::choice_index(__text, __VALUES).map(|__index| __ALL[__index]));
        #krate::__citizen!([] #name);
    });
    quote_spanned! {span=>
        #attributes
        #[derive(::core::fmt::Debug, ::core::clone::Clone, ::core::marker::Copy, ::core::hash::Hash)]
        #[derive(::core::cmp::PartialEq, ::core::cmp::Eq, ::core::cmp::PartialOrd, ::core::cmp::Ord)]
        pub enum #name { #(#docs #variants),* }
        #impls
    }
}
