//! A catalog's closed enum.

use proc_macro2::{Literal, TokenStream};
use quote::quote_spanned;

use super::root::{Root, code};
use crate::model::{Catalog, Holds, Protocol};
use crate::names::suffixed;
use crate::report::list;

/// The catalog of the extended protocol that `catalog` wraps.
pub fn base(root: &Root, protocol: &Protocol, catalog: &Catalog) -> Option<TokenStream> {
    let (module, name) = (protocol.extends.as_ref()?, &catalog.name);
    Some(match catalog.holds {
        Holds::ClientCalls(_) => quote_spanned!(root.span=> #module::#name),
        Holds::ServerCalls => quote_spanned!(root.span=> #module::__ServerCall),
        Holds::Notifications => quote_spanned!(root.span=> #module::__Notification),
    })
}

pub fn catalog(root: &Root, protocol: &Protocol, catalog: &Catalog) -> TokenStream {
    let root = &root.at(&catalog.name);
    let (span, name, bundle_name) = (root.span, &catalog.enum_name, catalog.bundle_name());
    let protocol_marker = root.locate(&protocol.marker);
    let members: Vec<_> = protocol.methods.iter().filter(|method| catalog.has(method)).collect();
    let variants: Vec<_> = members.iter().map(|member| &member.item.name).collect();
    let markers: Vec<_> = members.iter().map(|member| member.item.path()).collect();
    let params =
        members.iter().map(|member| member.item.sibling(&suffixed(&member.item.name, "Params")));
    let methods = members.iter().map(|member| &member.method);
    let callers = members.iter().map(|member| &member.caller);
    let docs =
        members.iter().map(|member| format!("{}, with its params.", code(&member.method.value())));
    let listed_callers = catalog.callers();
    let indices = (0..).map(Literal::usize_unsuffixed);

    // None or one, so that each line about the base can be a repetition.
    let base: Vec<_> = base(root, protocol, catalog).into_iter().collect();
    let base_info =
        root.option(base.first().map(|base| quote_spanned!(span=> <#base as __rt::Catalog>::INFO)));
    let unknown = match base.first() {
        Some(base) => {
            quote_spanned!(span=> <#base as __rt::Catalog>::read(__method, __reader)?.map(Self::Base))
        }
        None => quote_spanned!(span=> return __rt::None),
    };
    let caller = matches!(catalog.holds, Holds::ClientCalls(_)).then(|| {
        let sends = |method: &&crate::model::ListedMethod| {
            !method.is_call && catalog.callers().contains(&method.caller.as_str())
        };
        let sent = protocol.methods.iter().filter(sends).map(|method| method.item.path());
        quote_spanned! {span=>
            #[diagnostic::do_not_recommend]
            impl __rt::Caller for #name { type Protocol = #protocol_marker; }
            #(#[diagnostic::do_not_recommend] impl __rt::Notifies<#sent> for #name {})*
            #(impl<__M> __rt::Notifies<__M> for #name where #base: __rt::Notifies<__M> {})*
        }
    });
    let impls = root.impls(&quote_spanned! {span=>
        impl __rt::Catalog for #name {
            const INFO: &'static __rt::CatalogInfo = &__rt::CatalogInfo::new(
                #bundle_name,
                &[#(#listed_callers),*],
                &[#(<#markers as __rt::Method>::INFO.sent_by(#callers)),*],
                #base_info,
            );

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
            fn fmt(&self, __formatter: &mut __rt::Formatter<'_>) -> __rt::Shown { __rt::debug_catalog(self, __formatter) }
        }
        #[automatically_derived]
        impl ::core::cmp::PartialEq for #name {
            fn eq(&self, __other: &Self) -> __rt::bool { __rt::are_equal_in_catalog(self, __other) }
        }
        #(#[diagnostic::do_not_recommend] impl __rt::Has<#markers> for #name {})*
        #(#[diagnostic::do_not_recommend] impl<__M> __rt::Has<__M> for #name where #base: __rt::Has<__M> {})*
        #caller
    });
    let fallback = match catalog.holds {
        Holds::Notifications => "Every notification.".to_owned(),
        _ => format!("The calls of {}.", list(&catalog.callers())),
    };
    let attributes = root.decorated(&catalog.attributes, &fallback);
    quote_spanned! {span=>
        #attributes
        #[allow(deprecated)]
        #[derive(::core::clone::Clone)]
        pub enum #name {
            #(#[doc = #docs] #variants(#params),)*
            #(#[doc = "A method of the extended protocol."] Base(#base),)*
        }
        #impls
    }
}
