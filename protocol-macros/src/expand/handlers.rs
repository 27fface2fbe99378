//! Handler traits, one per layer and side, and the dispatch to them.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::catalog;
use super::root::{Root, code};
use crate::model::{Catalog, ListedMethod, Protocol};
use crate::names::{function_name, plain, suffixed};

pub fn handlers(root: &Root, protocol: &Protocol, served: &[&Catalog]) -> TokenStream {
    let (span, quiet) = (root.span, root.quiet());
    let mut modules: BTreeMap<&Ident, TokenStream> = BTreeMap::new();
    let mut dispatch = TokenStream::new();
    for catalog in served {
        let mut by_layer: BTreeMap<&Ident, Vec<&ListedMethod>> = BTreeMap::new();
        for method in protocol.methods.iter().filter(|method| catalog.has(method)) {
            by_layer.entry(&method.layer).or_default().push(method);
        }
        for (layer, methods) in &by_layer {
            modules.entry(layer).or_default().extend(handler_trait(root, catalog, layer, methods));
        }
        dispatch.extend(serve_impl(root, protocol, catalog, &by_layer));
    }
    let docs =
        modules.keys().map(|layer| format!("The handlers of the layer {}.", code(&plain(layer))));
    let (layers, traits) = (modules.keys(), modules.values());
    let dispatch = root.impls(&dispatch);
    quote_spanned! {span=>
        /// The traits that whoever answers calls implements: one for each layer and side.
        #quiet
        #[allow(deprecated)]
        pub mod handlers { #(#[doc = #docs] pub mod #layers { #traits })* }
        #dispatch
    }
}

fn handler_trait(
    root: &Root,
    catalog: &Catalog,
    layer: &Ident,
    methods: &[&ListedMethod],
) -> TokenStream {
    let (span, runtime, name) = (root.span, root.runtime(), suffixed(&catalog.name, "Handler"));
    let functions = methods.iter().map(|listed| {
        let (item, span) = (&listed.item, root.at(&listed.item.name).span);
        // The trait stands two modules below the one that the user's paths start from.
        let is_absolute = item.module.leading_colon.is_some() || ["crate", "$crate"].iter().any(|root| item.module.segments[0].ident == root);
        let module = item.module.segments.iter().filter(|segment| segment.ident != "self");
        let start = match (is_absolute, item.module.leading_colon) {
            (true, colons) => quote_spanned!(span=> #colons),
            (false, _) => quote_spanned!(span=> super::super::),
        };
        let module = quote_spanned!(span=> #start #(#module::)*);
        let (marker, params) = (&item.name, suffixed(&item.name, "Params"));
        let (function, docs) = (function_name(marker), format!("Answers {}.", code(&listed.method.value())));
        quote_spanned! {span=>
            #[doc = #docs]
            fn #function(
                &self,
                cx: #runtime::Cx<'_, <#module #marker as #runtime::Method>::Layer, C>,
                params: #module #params,
            ) -> impl ::core::future::Future<Output = #runtime::Reply<#module #marker>> + ::core::marker::Send;
        }
    });
    let (catalog, layer) = (code(&plain(&catalog.name)), code(&plain(layer)));
    let docs = format!(
        "Answers the calls of {catalog} in the layer {layer}. `C` is the connection; write each method as an `async fn`."
    );
    let message = format!("`{{Self}}` does not handle the calls of {catalog} in the layer {layer}");
    quote_spanned! {span=>
        #[doc = #docs]
        #[diagnostic::on_unimplemented(message = #message)]
        pub trait #name<C>: ::core::marker::Send + ::core::marker::Sync { #(#functions)* }
    }
}

fn serve_impl(
    root: &Root,
    protocol: &Protocol,
    catalog: &Catalog,
    by_layer: &BTreeMap<&Ident, Vec<&ListedMethod>>,
) -> TokenStream {
    let (span, name, handler) = (root.span, &catalog.enum_name, suffixed(&catalog.name, "Handler"));
    let layers = by_layer.keys();
    let arms = by_layer.values().flatten().map(|ListedMethod { item, layer, .. }| {
        let (variant, marker, function) = (&item.name, item.path(), function_name(&item.name));
        quote_spanned! {span=>
            Self::#variant(__params) => __rt::start::<#marker, __H, __C, _>(
                <__H as handlers::#layer::#handler<__C>>::#function, __handler, __connection, __call, __params,
            ),
        }
    });
    let base: Vec<_> = catalog::base(root, protocol, catalog).into_iter().collect();
    quote_spanned! {span=>
        impl<__H, __C> __rt::Serve<__H, __C> for #name
        where
            __H: ::core::marker::Sync #(+ handlers::#layers::#handler<__C>)*,
            __C: ::core::marker::Sync,
            #(#base: __rt::Serve<__H, __C>,)*
        {
            fn serve<'a>(self, __handler: &'a __H, __connection: &'a __C, __call: &'a __rt::CallContext) -> __rt::Running<'a> {
                match self {
                    #(#arms)*
                    #(Self::Base(__base) => <#base as __rt::Serve<__H, __C>>::serve(__base, __handler, __connection, __call),)*
                }
            }
        }
    }
}
