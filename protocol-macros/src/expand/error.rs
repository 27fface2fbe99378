//! Error types, and unions of them.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::parameters::Parameters;
use super::payload::{Rendered, payload};
use super::root::{Root, code};
use crate::model::{ErrorDecl, ErrorSet, ListedError};
use crate::names::plain;

pub fn error(
    root: &Root,
    ErrorDecl { head, code: number, written_code, message, data, requires_data, shares_code }: &ErrorDecl,
) -> TokenStream {
    let root = &root.at(&head.name);
    let (span, krate, runtime, name) = (root.span, root.krate(), root.runtime(), &head.name);
    let (text, docs) = (plain(name), root.notes(&head.attributes));
    let attributes =
        root.decorated(&head.attributes, &format!("The error with the code {number}."));
    let shape = quote_spanned!(span=> __rt::data_of::<#name>());
    let data_docs = format!("The data of {}.", code(&text));
    let data = data.as_ref().map(|data| payload(root, data, ("used_type", shape), &data_docs));
    let mut info =
        quote_spanned!(span=> __rt::ErrorInfo::new((#text, #number, #message), __LAYER, #docs));
    if data.is_some() {
        info = quote_spanned!(span=> __rt::with_data_of::<#name>(#info));
    }
    info.extend(requires_data.then(|| quote_spanned!(span=> .requiring_data())));
    info.extend(shares_code.then(|| quote_spanned!(span=> .sharing_code())));
    let code_check = root.check("code", written_code, &quote_spanned!(span=> #number));

    let mut parameters = Parameters::new(root, data.iter().map(|data| &data.ty));
    let given = parameters.name("data");
    let default_error =
        quote_spanned!(span=> __rt::default_error(<Self as __rt::DeclaredError>::INFO));
    let without_data = (!requires_data).then(|| {
        quote_spanned! {span=>
            impl #name {
                /// The error with its default message and no data.
                #[must_use]
                pub fn new() -> Self { Self(#default_error) }
            }
            impl ::core::default::Default for #name {
                fn default() -> Self { Self::new() }
            }
        }
    });
    let data_access = match &data {
        Some(Rendered { ty, impls, .. }) if *requires_data => quote_spanned! {span=>
            #impls
            impl __rt::HasData for #name { type Data = #ty; }
            const _: () = { #parameters impl #name {
                /// The error with its default message and that data.
                #[must_use]
                pub fn new(#given: &#ty) -> Self { Self(__rt::with_data::<Self>(#default_error, #given)) }

                /// The data. A receiver picks the error by its code, so the data is checked only now.
                pub fn data(&self) -> __rt::Result<#ty, __rt::Invalid> { __rt::required_data::<Self>(&self.0) }
            } };
        },
        Some(Rendered { ty, impls, .. }) => quote_spanned! {span=>
            #impls
            impl __rt::HasData for #name { type Data = #ty; }
            const _: () = { #parameters impl #name {
                /// Attaches the data.
                #[must_use]
                pub fn with_data(self, #given: &#ty) -> Self { Self(__rt::with_data::<Self>(self.0, #given)) }

                /// The data, if there is any. A receiver picks the error by its code alone, so the
                /// data is checked only now.
                #[must_use]
                pub fn data(&self) -> __rt::Option<__rt::Result<#ty, __rt::Invalid>> {
                    __rt::data::<Self>(&self.0)
                }
            } };
        },
        None => quote_spanned! {span=>
            #parameters
            impl #name {
                /// Attaches data of any type, since this error declares none.
                #[must_use]
                pub fn with_data(self, #given: &impl __rt::Wire) -> Self { Self(self.0.with_data(#given)) }
            }
        },
    };
    let listed = root.check_listed(name);
    let impls = root.impls_in_layer(
        head,
        &quote_spanned! {span=>
            #krate::__declared_error!(#name, #info);
            #without_data
            #data_access
        },
        &quote_spanned!(span=> #code_check #listed),
    );
    let data = data.map(|data| data.definition);
    quote_spanned! {span=>
        #attributes
        #[derive(::core::fmt::Debug, ::core::clone::Clone, ::core::cmp::PartialEq, ::core::cmp::Eq)]
        pub struct #name(#runtime::RpcError);
        #data
        #impls
    }
}

pub fn error_set(root: &Root, ErrorSet { attributes, name, errors }: &ErrorSet) -> TokenStream {
    let root = &root.at(name);
    let span = root.span;
    let attributes = root.decorated(attributes, "A set of errors that several methods share.");
    let Union { definition, impls } = union(root, name, &attributes, errors, None);
    let types: Vec<_> = errors.iter().map(|error| &error.ty).collect();
    let variants = errors.iter().map(|error| &error.variant);
    let impls = root.impls(&quote_spanned! {span=>
        #impls
        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl<__Set: __rt::Errors> __rt::Within<__Set> for #name where #(#types: __rt::Within<__Set>),* {}
        // One blanket impl would take in the set itself, which `core` already converts.
        #(impl ::core::convert::From<#types> for #name {
            #[doc(hidden)]
            fn from(__error: #types) -> Self { Self::#variants(__error) }
        })*
        impl ::core::convert::From<__rt::InternalError> for #name {
            #[doc(hidden)]
            fn from(__error: __rt::InternalError) -> Self { Self::Other(__error.into()) }
        }
        impl ::core::convert::From<__rt::InvalidParams> for #name {
            #[doc(hidden)]
            fn from(__error: __rt::InvalidParams) -> Self { __rt::Errors::from_wire(__error.into()) }
        }
        impl #name {
            /// The same error in a larger `error_set!`. Into a method's errors, `?` does this.
            #[must_use]
            pub fn widen<Set: __rt::Errors>(self) -> Set where Self: __rt::Within<Set> {
                Set::from_wire(self.into())
            }
        }
    });
    quote_spanned!(span=> #definition #impls)
}

pub struct Union {
    pub definition: TokenStream,
    pub impls: TokenStream,
}

/// An enum of `errors`. Any other code goes to the union `base` if there is one, or else to `Other`.
pub fn union(
    root: &Root,
    name: &Ident,
    attributes: &TokenStream,
    errors: &[ListedError],
    base: Option<&TokenStream>,
) -> Union {
    let (span, krate, runtime) = (root.span, root.krate(), root.runtime());
    let types: Vec<_> = errors.iter().map(|error| &error.ty).collect();
    let variants: Vec<_> = errors.iter().map(|error| &error.variant).collect();
    let docs = errors.iter().map(|it| {
        root.documented(&it.attributes, &format!("The error {}.", code(&plain(&it.variant))))
    });
    let (rest, rest_type, rest_docs) = match base {
        Some(base) => (
            quote_spanned!(span=> Base),
            base.clone(),
            "An error of the extended protocol, or any other code.",
        ),
        None => (
            quote_spanned!(span=> Other),
            quote_spanned!(span=> #runtime::RpcError),
            "Any other code, with its message and data.",
        ),
    };
    let convert = |function: &str| {
        let function = Ident::new(function, span);
        base.map_or_else(
            || quote_spanned!(span=> __error),
            |base| quote_spanned!(span=> <#base as __rt::Errors>::#function(__error)),
        )
    };
    let (rest_from, rest_as) = (convert("from_wire"), convert("as_wire"));
    let definition = quote_spanned! {span=>
        #attributes
        pub enum #name { #(#docs #variants(#types),)* #[doc = #rest_docs] #rest(#rest_type) }
    };
    let impls = quote_spanned! {span=>
        impl __rt::Errors for #name {
            const DECLARED: &'static [&'static __rt::ErrorInfo] = &[#(<#types as __rt::DeclaredError>::INFO),*];

            #[doc(hidden)]
            fn from_wire(__error: __rt::RpcError) -> Self {
                let __picked = __rt::ErrorInfo::pick(<Self as __rt::Errors>::DECLARED, &__error);
                #(let __error = match <#types as __rt::DeclaredError>::from_picked(__picked, __error) {
                    __rt::Ok(__declared) => return Self::#variants(__declared),
                    __rt::Err(__other) => __other,
                };)*
                Self::#rest(#rest_from)
            }

            fn as_wire(&self) -> &__rt::RpcError {
                match self {
                    #(Self::#variants(__error) => <#types as __rt::DeclaredError>::as_wire(__error),)*
                    Self::#rest(__error) => #rest_as,
                }
            }
        }
        // The `for` keeps a type that is no error from being reported here a second time.
        #(#[diagnostic::do_not_recommend] impl __rt::Within<#name> for #types where for<'a> #types: ::core::convert::Into<__rt::RpcError> {})*
        #krate::__error_union!(__rt #name);
    };
    Union { definition, impls }
}

/// Lets `?` take whatever lies within the union `name`.
pub fn from_within(root: &Root, name: &Ident) -> TokenStream {
    quote_spanned! {root.span=>
        impl<E: __rt::Within<Self>> ::core::convert::From<E> for #name {
            #[doc(hidden)]
            fn from(__error: E) -> Self { __rt::Errors::from_wire(__error.into()) }
        }
    }
}
