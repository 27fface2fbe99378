//! An enum whose values are strings.

use proc_macro2::TokenStream;
use quote::quote_spanned;

use super::root::{Root, code, sorted_indices};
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

    let names = variants.iter().copied().map(plain);
    let sorted = sorted_indices(&Vec::from_iter(values.iter().map(|value| value.value())));
    let sorted =
        sorted.map(|it| quote_spanned!(span=> const SORTED: &'static [__rt::u32] = &[#(#it),*];));

    let impls = quote_spanned! {span=>
        impl __rt::StringEnum for #name {
            const VARIANTS: &'static [Self] = &[#(Self::#variants),*];
            const CHOICES: &'static [__rt::Choice] = &[#(__rt::choice(#values, #names, #descriptions)),*];
            #sorted
        }
        impl #name {
            /// Every value, in the order of the declaration.
            pub const ALL: &'static [Self] = __rt::variants::<Self>();

            /// The string on the wire.
            #[must_use]
            pub const fn as_str(self) -> &'static __rt::str {
                <Self as __rt::StringEnum>::CHOICES[self as __rt::usize].value
            }
        }
        impl __rt::Wire for #name {
            const SHAPE: &'static __rt::Shape = &__rt::string_enum_shape::<Self>(#about);

            #[doc(hidden)]
            fn read(__reader: &mut __rt::Reader<'_>) -> __rt::Result<Self, __rt::Invalid> { __rt::read_choice(__reader) }

            #[doc(hidden)]
            fn write(&self, __writer: &mut __rt::Writer) { __rt::write_choice(self.as_str(), __writer); }
        }
        // The derive would write a match with an arm for each value.
        impl __rt::Debug for #name {
            #[doc(hidden)]
            fn fmt(&self, __formatter: &mut __rt::Formatter<'_>) -> __rt::Shown {
                __formatter.write_str(<Self as __rt::StringEnum>::CHOICES[*self as __rt::usize].variant)
            }
        }
        impl __rt::MapKey for #name {}
        impl ::core::fmt::Display for #name {
            #[doc(hidden)]
            fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                __formatter.pad(self.as_str())
            }
        }
        impl ::core::convert::AsRef<__rt::str> for #name {
            fn as_ref(&self) -> &__rt::str { self.as_str() }
        }
        #krate::__parsable!(#name, __rt::parse_choice);
        #krate::__stored_as!(#name as __rt::String, |__it| __rt::Ok(__it.as_str().into()), |__text: __rt::String| __rt::parse_choice(&__text));
        #krate::__interop!(__rt [] #name {});
    };
    let impls = root.impls_in_layer(head, &impls, &TokenStream::new());
    quote_spanned! {span=>
        #attributes
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::hash::Hash)]
        #[derive(::core::cmp::PartialEq, ::core::cmp::Eq, ::core::cmp::PartialOrd, ::core::cmp::Ord)]
        pub enum #name { #(#docs #variants),* }
        #impls
    }
}
