//! A brand: a newtype around a checked string or number.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::parameters::Parameters;
use super::root::{Root, code};
use crate::model::{BOUNDS, Brand};
use crate::names::plain;

pub fn brand(root: &Root, brand: &Brand) -> TokenStream {
    let Brand { head, base, secret, .. } = brand;
    let root = &root.at(&head.name);
    let (span, krate, runtime, name) = (root.span, root.krate(), root.runtime(), &head.name);
    let (text, refined) = (plain(name), brand.is_refined());
    let attributes = root.decorated(&head.attributes, &format!("The brand {}.", code(&text)));

    let pattern = root.option(brand.pattern.as_ref());
    let bounds = root.option(brand.has_bounds().then(|| {
        let keys = BOUNDS.map(|key| Ident::new(key, span));
        let values = brand.bounds.iter().map(|bound| root.option(bound.as_ref()));
        quote_spanned!(span=> &__rt::Bounds { #(#keys: #values),* })
    }));
    let matches = brand.pattern.as_ref().map(|pattern| {
        quote_spanned! {span=>
            static __PATTERN: __rt::Pattern = __rt::Pattern::new(#pattern);
            <#base as __rt::Patterned>::matches(__base, &__PATTERN)?;
        }
    });
    let within = brand.has_bounds().then(|| {
        quote_spanned! {span=>
            static __BOUNDS: __rt::ParsedBounds = __rt::ParsedBounds::new(<#name as __rt::Brand>::BOUNDS);
            <#base as __rt::Bounded>::within(__base, &__BOUNDS)?;
        }
    });
    let check = refined.then(|| {
        quote_spanned! {span=>
            fn check(__base: &#base) -> __rt::Result<(), __rt::Invalid> { #matches #within __rt::Ok(()) }
        }
    });
    let constraints = refined.then(|| {
        quote_spanned! {span=>
            const PATTERN: __rt::Option<&'static __rt::str> = #pattern;
            const BOUNDS: __rt::Option<&'static __rt::Bounds> = #bounds;
        }
    });
    let base_shape = quote_spanned!(span=> __rt::Checked::<#name>::BASE);
    let layer_check = root.check("used_type", base, &quote_spanned!(span=> __LAYER, #base_shape));
    let (about, construction, access) =
        (root.about(head), construction(root, brand), access(root, brand));

    let impls = root.impls_in_layer(
        head,
        &quote_spanned! {span=>
            impl __rt::Brand for #name {
                type Base = #base;
                const NAME: &'static __rt::str = #text;
                const SECRET: __rt::bool = #secret;
                const REFINED: __rt::bool = #refined;
                #constraints
                #check
            }
            impl __rt::Wire for #name {
                const SHAPE: &'static __rt::Shape = &__rt::brand_shape::<Self>(#about);

                #[inline]
                #[doc(hidden)]
                fn read(__reader: &mut __rt::Reader<'_>) -> __rt::Result<Self, __rt::Invalid> {
                    __rt::Checked::read(__reader).map(Self)
                }

                #[inline]
                #[doc(hidden)]
                fn write(&self, __writer: &mut __rt::Writer) { self.0.write(__writer); }
            }
            impl ::core::fmt::Debug for #name {
                #[doc(hidden)]
                fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::core::fmt::Debug::fmt(&self.0, __formatter)
                }
            }
            // The macro cannot see through an alias. The `for` makes a bound that fails no error.
            impl ::core::marker::Copy for #name where for<'a> #base: ::core::marker::Copy {}
            impl __rt::MapKey for #name where for<'a> #base: __rt::MapKey {}
            #construction
            #access
            #krate::__parsable!(#name, |__text| __rt::Checked::parse(__text).map(Self));
            #krate::__stored_as!(#name as #base, |__it| __rt::Ok(__rt::Clone::clone(__it.0.get())), |__base| __rt::Checked::new(__base).map(Self));
            #krate::__interop!(__rt [] #name {});
        },
        &layer_check,
    );
    quote_spanned! {span=>
        #attributes
        #[derive(::core::clone::Clone, ::core::cmp::PartialEq, ::core::cmp::Eq)]
        #[derive(::core::cmp::PartialOrd, ::core::cmp::Ord, ::core::hash::Hash)]
        pub struct #name(#runtime::Checked<Self>);
        #impls
    }
}

fn construction(root: &Root, brand: &Brand) -> TokenStream {
    let (span, name, base) = (root.span, &brand.head.name, &brand.base);
    let mut parameters = Parameters::new(root, [base]);
    let value = parameters.name("value");
    let try_from = |source: &TokenStream, convert: TokenStream| {
        quote_spanned! {span=>
            impl ::core::convert::TryFrom<#source> for #name {
                type Error = __rt::Invalid;
                #[doc(hidden)]
                fn try_from(__value: #source) -> __rt::Result<Self, __rt::Invalid> { #convert(__value).map(Self) }
            }
        }
    };
    let raw = match base.head().map(plain).as_deref() {
        Some("Text" | "Uri" | "DateTime") => Some(quote_spanned!(span=> __rt::String)),
        Some("Int") => Some(quote_spanned!(span=> __rt::i64)),
        Some("Float") => Some(quote_spanned!(span=> __rt::f64)),
        _ => None,
    };
    let from_raw = raw.map(|raw| try_from(&raw, quote_spanned!(span=> __rt::Checked::convert)));
    if brand.is_refined() {
        let from_base =
            try_from(&quote_spanned!(span=> #base), quote_spanned!(span=> __rt::Checked::new));
        return quote_spanned! {span=>
            #parameters
            impl #name {
                /// Checks `value` against the brand's constraints.
                pub fn new(#value: #base) -> __rt::Result<Self, __rt::Invalid> { __rt::Checked::new(#value).map(Self) }
            }
            #from_base
            #from_raw
        };
    }
    quote_spanned! {span=>
        #parameters
        impl #name {
            /// Brands `value`.
            #[must_use]
            pub const fn new(#value: #base) -> Self { Self(__rt::Checked::unrefined(#value)) }
        }
        impl ::core::convert::From<#base> for #name {
            #[doc(hidden)]
            fn from(__value: #base) -> Self { Self::new(__value) }
        }
        #from_raw
    }
}

/// A secret has only `expose`, so that it cannot be printed by accident.
fn access(root: &Root, brand: &Brand) -> TokenStream {
    let (span, name, base) = (root.span, &brand.head.name, &brand.base);
    if brand.secret {
        return quote_spanned! {span=>
            impl #name {
                /// The secret itself. Keep it out of logs.
                #[must_use]
                pub const fn expose(&self) -> &#base { self.0.get() }
            }
        };
    }
    let as_str =
        ["String", "Text", "Uri", "DateTime"].iter().any(|text| base.is(text)).then(|| {
            quote_spanned! {span=>
                impl ::core::convert::AsRef<__rt::str> for #name {
                    fn as_ref(&self) -> &__rt::str { self.0.get() }
                }
            }
        });
    quote_spanned! {span=>
        impl ::core::ops::Deref for #name {
            type Target = #base;
            fn deref(&self) -> &#base { self.0.get() }
        }
        impl ::core::convert::From<#name> for #base {
            #[doc(hidden)]
            fn from(__brand: #name) -> Self { __brand.0.into_inner() }
        }
        impl ::core::fmt::Display for #name {
            #[doc(hidden)]
            fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(&self.0, __formatter)
            }
        }
        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl __rt::Scalar for #name {
            fn parse(__text: &__rt::str) -> __rt::Result<Self, __rt::Invalid> { __text.parse() }
        }
        #as_str
    }
}
