//! A catalog's closed enum.

use proc_macro2::{Literal, TokenStream};
use quote::quote_spanned;

use super::root::{Root, code};
use crate::model::{Catalog, CatalogForm, Holds, ListedMethod, Protocol};
use crate::report::list;

/// The methods of `catalog` that do not lie behind its variant `Base`.
pub fn members<'a>(protocol: &'a Protocol, catalog: &Catalog) -> Vec<&'a ListedMethod> {
    let is_own = |method: &ListedMethod| method.item.part.is_none() || catalog.base.is_none();
    protocol.lines.methods.iter().filter(|method| method.is_in(catalog) && is_own(method)).collect()
}

/// The catalog as data.
pub fn info(root: &Root, protocol: &Protocol, catalog: &Catalog) -> TokenStream {
    let (span, bundle_name, callers) = (root.span, catalog.bundle_name(), catalog.callers());
    let members =
        members(protocol, catalog).into_iter().map(|ListedMethod { item, callers, .. }| {
            let (marker, first) = (item.path(), callers.first());
            let second = callers.get(1).map(|_| quote_spanned!(span=> .and_by_the_server()));
            quote_spanned!(span=> <#marker as __rt::Method>::INFO.sent_by(#first) #second)
        });
    let base = root.option(
        catalog.base.as_ref().map(|base| quote_spanned!(span=> <#base as __rt::Catalog>::INFO)),
    );
    quote_spanned!(span=> &__rt::CatalogInfo::new(#bundle_name, &[#(#callers),*], &[#(#members),*], #base))
}

pub fn catalog(root: &Root, protocol: &Protocol, catalog: &Catalog) -> Option<TokenStream> {
    let CatalogForm::Enum(name) = &catalog.form else { return None };
    let root = &root.at(&catalog.name);
    let (span, info) = (root.span, info(root, protocol, catalog));
    let protocol_marker = root.locate(&protocol.marker);
    let members = members(protocol, catalog);
    let variants: Vec<_> = members.iter().map(|member| member.item.name()).collect();
    let markers: Vec<_> = members.iter().map(|member| member.item.path()).collect();
    let params = members.iter().map(|member| member.item.params(root));
    let methods = members.iter().map(|member| &member.method);
    let docs =
        members.iter().map(|member| format!("{}, with its params.", code(&member.method.value())));
    let held =
        protocol.lines.methods.iter().filter(|it| it.is_in(catalog)).map(|it| it.item.path());
    let indices = (0..).map(Literal::usize_unsuffixed);

    // None or one, so that each line about the base can be a repetition.
    let base = Vec::from_iter(&catalog.base);
    let unknown = match base.first() {
        Some(base) => {
            quote_spanned!(span=> <#base as __rt::Catalog>::read(__method, __reader)?.map(Self::Base))
        }
        None => quote_spanned!(span=> return __rt::None),
    };
    let caller = catalog.is_of_clients().then(|| {
        let sends = |method: &&ListedMethod| !method.is_call && method.has_a_caller_of(catalog);
        let sent = protocol.lines.methods.iter().filter(sends).map(|method| method.item.path());
        quote_spanned! {span=>
            #[diagnostic::do_not_recommend]
            impl __rt::Caller for #name { type Protocol = #protocol_marker; }
            #(#[diagnostic::do_not_recommend] impl __rt::Notifies<#sent> for #name {})*
        }
    });
    let impls = root.impls(&quote_spanned! {span=>
        impl __rt::Catalog for #name {
            const INFO: &'static __rt::CatalogInfo = #info;

            fn parts(&self) -> (&'static __rt::MethodInfo, &dyn __rt::AnyParams) {
                let (__index, __params) = match *self {
                    #(Self::#variants(ref __params) => (#indices, __rt::any_params::<#markers>(__params)),)*
                    #(Self::Base(ref __base) => return <#base as __rt::Catalog>::parts(__base),)*
                };
                (<Self as __rt::Catalog>::INFO.own(__index), __params)
            }

            fn read(__method: &__rt::str, __reader: &mut __rt::Reader<'_>) -> __rt::Option<__rt::Result<Self, __rt::Invalid>> {
                __rt::Some(match __method {
                    #(#methods => __rt::read_member::<#markers, Self>(__reader, Self::#variants),)*
                    _ => #unknown,
                })
            }
        }
        impl __rt::Debug for #name {
            #[doc(hidden)]
            fn fmt(&self, __formatter: &mut __rt::Formatter<'_>) -> __rt::Shown { __rt::debug_catalog(self, __formatter) }
        }
        #[automatically_derived]
        impl ::core::cmp::PartialEq for #name {
            #[doc(hidden)]
            fn eq(&self, __other: &Self) -> __rt::bool { __rt::are_equal_in_catalog(self, __other) }
        }
        impl __rt::Serialize for #name {
            #[doc(hidden)]
            fn serialize<S: __rt::Serializer>(&self, __serializer: S) -> __rt::Result<S::Ok, S::Error> {
                __rt::serialize_catalog(self, __serializer)
            }
        }
        #(#[diagnostic::do_not_recommend] impl __rt::Has<#held> for #name {})*
        #caller
    });
    let fallback = match catalog.holds {
        Holds::Notifications => "Every notification.".to_owned(),
        Holds::ClientNotifications => "The notifications that a client sends.".to_owned(),
        Holds::ServerNotifications => "The notifications that the server sends.".to_owned(),
        Holds::ClientCalls(_) | Holds::ServerCalls => {
            format!("The calls of {}.", list(&catalog.callers()))
        }
    };
    let attributes = root.decorated(&catalog.attributes, &fallback);
    Some(quote_spanned! {span=>
        #attributes
        #[allow(deprecated)]
        #[derive(::core::clone::Clone)]
        pub enum #name {
            #(#[doc = #docs] #variants(#params),)*
            #(#[doc = "A method of the extended protocol."] Base(#base),)*
        }
        #impls
    })
}
