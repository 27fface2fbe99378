//! Handler traits, one per layer and side, and the dispatch to them.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::catalog::members;
use super::root::{Root, code};
use crate::model::{Catalog, CatalogForm, Holds, ListedMethod, Part, Protocol};
use crate::names::{function_name, plain, suffixed};

pub fn handlers(root: &Root, protocol: &Protocol) -> TokenStream {
    let (span, quiet) = (root.span, root.quiet());
    let mut modules: BTreeMap<&Ident, TokenStream> = BTreeMap::new();
    let mut dispatch = TokenStream::new();
    let of_one_side = protocol.catalogs.iter().filter(|it| !it.is_of_clients());
    for catalog in protocol.served().into_iter().chain(of_one_side) {
        let CatalogForm::Enum(name) = &catalog.form else { continue };
        if catalog.holds == Holds::Notifications {
            dispatch.extend(give_back_impl(root, name));
            continue;
        }
        let mut by_layer: BTreeMap<&Ident, Vec<&ListedMethod>> = BTreeMap::new();
        for method in members(protocol, catalog).into_iter().filter(|it| it.item.part.is_none()) {
            by_layer.entry(&method.layer).or_default().push(method);
        }
        for (layer, methods) in &by_layer {
            modules
                .entry(layer)
                .or_default()
                .extend(handler_trait(root, protocol, catalog, layer, methods));
        }
        let served = Served { root, protocol, catalog, name };
        dispatch.extend(if catalog.holds.are_notifications() {
            served.listen_impl()
        } else {
            served.serve_impl()
        });
        for (index, part) in protocol.parts.iter().enumerate().filter(|_| catalog.is_of_clients()) {
            dispatch.extend(served.serve_beside_impl(index, part));
        }
    }
    let docs =
        modules.keys().map(|layer| format!("The handlers of the layer {}.", code(&plain(layer))));
    let (layers, traits) = (modules.keys(), modules.values());
    let dispatch = root.impls(&dispatch);
    quote_spanned! {span=>
        /// The traits that whoever answers calls or handles notifications implements: one for each layer and catalog.
        #quiet
        #[allow(deprecated, unused_imports, rustdoc::all)]
        pub mod handlers { #(#[doc = #docs] pub mod #layers { #traits })* }
        #dispatch
    }
}

/// The one enum of both sides' notifications has no handler traits.
fn give_back_impl(root: &Root, name: &Ident) -> TokenStream {
    quote_spanned! {root.span=>
        #[doc(hidden)]
        impl<__H, __C> __rt::Listen<__H, __C> for #name {
            fn listen<'a>(self, _: &'a __H, _: &'a __C, _: &'a __rt::CallContext) -> __rt::Result<__rt::Listening<'a>, Self> {
                __rt::Err(self)
            }
        }
    }
}

fn handler_trait(
    root: &Root,
    protocol: &Protocol,
    catalog: &Catalog,
    layer: &Ident,
    methods: &[&ListedMethod],
) -> TokenStream {
    let (span, runtime, name) = (root.span, root.runtime(), suffixed(&catalog.name, "Handler"));
    let (verb, things) = if catalog.holds.are_notifications() {
        ("Handles", "notifications")
    } else {
        ("Answers", "calls")
    };
    let functions = methods.iter().map(|ListedMethod { item, method, is_call, .. }| {
        let (span, module) = (root.at(item.name()).span, item.module_from_below(root));
        let (marker, params) = (item.name(), suffixed(item.name(), "Params"));
        let (function, answers) =
            (function_name(marker), format!("\n {verb} {}.", code(&method.value())));
        let docs = &item.header.docs;
        let output = if *is_call {
            quote_spanned!(span=> #runtime::Reply<#module #marker>)
        } else {
            quote_spanned!(span=> ())
        };
        let default = match (protocol.has_optional_handlers, is_call) {
            (false, _) => quote_spanned!(span=> ;),
            (true, true) => quote_spanned!(span=> { let _ = (cx, params); async { #runtime::not_handled::<#module #marker>() } }),
            (true, false) => quote_spanned!(span=> { let _ = (cx, params); async {} }),
        };
        quote_spanned! {span=>
            #(#[doc = #docs])*
            #[doc = #answers]
            fn #function(
                &self,
                cx: #runtime::Cx<'_, <#module #marker as #runtime::Method>::Layer, C>,
                params: #module #params,
            ) -> impl ::core::future::Future<Output = #output> + ::core::marker::Send #default
        }
    });
    // The links in the methods' docs name the items of their own modules.
    let homes = distinct(methods.iter().map(|method| method.item.module_from_below(root)));
    let (catalog, layer) = (code(&plain(&catalog.name)), code(&plain(layer)));
    let docs = format!(
        "{verb} the {things} of {catalog} in the layer {layer}. `C` is the connection; write each method as an `async fn`."
    );
    let message =
        format!("`{{Self}}` does not handle the {things} of {catalog} in the layer {layer}");
    quote_spanned! {span=>
        #(#[cfg(doc)] use #homes *;)*
        #[doc = #docs]
        #[diagnostic::on_unimplemented(message = #message)]
        pub trait #name<C>: ::core::marker::Send + ::core::marker::Sync { #(#functions)* }
    }
}

fn distinct(paths: impl Iterator<Item = TokenStream>) -> Vec<TokenStream> {
    BTreeMap::from_iter(paths.map(|path| (path.to_string(), path))).into_values().collect()
}

/// A catalog whose methods go to handlers.
struct Served<'a> {
    root: &'a Root,
    protocol: &'a Protocol,
    catalog: &'a Catalog,
    /// The name of its enum.
    name: &'a Ident,
}

impl Served<'_> {
    /// The trait that has the handler of `method`. It is in the protocol that declares the method.
    fn trait_of(&self, ListedMethod { item, layer, .. }: &ListedMethod) -> TokenStream {
        let part = item.part.map(|index| &self.protocol.parts[index]);
        let inherited = part.and_then(|it| it.handled(&self.catalog.holds));
        let (route, name) = (
            part.map(|it| &it.route),
            suffixed(inherited.unwrap_or(&self.catalog.name), "Handler"),
        );
        quote_spanned!(self.root.span=> #route handlers::#layer::#name<__C>)
    }

    /// An expression that starts the handler of `method`.
    fn start(&self, method: &ListedMethod) -> TokenStream {
        let (marker, function, handler) =
            (method.item.path(), function_name(method.item.name()), self.trait_of(method));
        let start =
            Ident::new(if method.is_call { "start" } else { "start_listening" }, self.root.span);
        quote_spanned! {self.root.span=>
            __rt::#start::<#marker, __H, __C, _>(<__H as #handler>::#function, __handler, __connection, __call, __params)
        }
    }

    fn serve_impl(&self) -> TokenStream {
        let (name, members) = (self.name, members(self.protocol, self.catalog));
        let traits = distinct(members.iter().map(|method| self.trait_of(method)));
        let variants = members.iter().map(|method| method.item.name());
        let starts = members.iter().map(|method| self.start(method));
        let base = Vec::from_iter(&self.catalog.base);
        quote_spanned! {self.root.span=>
            #[doc(hidden)]
            impl<__H, __C> __rt::Serve<__H, __C> for #name
            where
                __H: ::core::marker::Sync #(+ #traits)*,
                __C: ::core::marker::Sync,
                #(#base: __rt::Serve<__H, __C>,)*
            {
                fn serve<'a>(self, __handler: &'a __H, __connection: &'a __C, __call: &'a __rt::CallContext) -> __rt::Running<'a> {
                    match self {
                        #(Self::#variants(__params) => #starts,)*
                        #(Self::Base(__base) => <#base as __rt::Serve<__H, __C>>::serve(__base, __handler, __connection, __call),)*
                    }
                }
            }
        }
    }

    fn listen_impl(&self) -> TokenStream {
        let (name, members) = (self.name, members(self.protocol, self.catalog));
        let traits = distinct(members.iter().map(|method| self.trait_of(method)));
        let variants = members.iter().map(|method| method.item.name());
        let starts = members.iter().map(|method| self.start(method));
        let base = Vec::from_iter(&self.catalog.base);
        quote_spanned! {self.root.span=>
            #[doc(hidden)]
            impl<__H, __C> __rt::Listen<__H, __C> for #name
            where
                __H: ::core::marker::Sync #(+ #traits)*,
                __C: ::core::marker::Sync,
                #(#base: __rt::Listen<__H, __C>,)*
            {
                fn listen<'a>(self, __handler: &'a __H, __connection: &'a __C, __call: &'a __rt::CallContext) -> __rt::Result<__rt::Listening<'a>, Self> {
                    match self {
                        #(Self::#variants(__params) => __rt::Ok(#starts),)*
                        #(Self::Base(__base) => <#base as __rt::Listen<__H, __C>>::listen(__base, __handler, __connection, __call).map_err(Self::Base),)*
                    }
                }
            }
        }
    }

    /// Serves all but the calls of `part`, which has that index among the extended protocols.
    fn serve_beside_impl(&self, index: usize, part: &Part) -> Option<TokenStream> {
        let (span, name, route) = (self.root.span, self.name, &part.route);
        let theirs = part.client_calls.as_ref().filter(|_| part.extends_nothing)?;
        let theirs = quote_spanned!(span=> #route catalogs::#theirs);
        let (handed_back, served): (Vec<_>, Vec<_>) = members(self.protocol, self.catalog)
            .into_iter()
            .partition(|it| it.item.part == Some(index));
        let traits = distinct(served.iter().map(|method| self.trait_of(method)));
        let [variants, handed_back] =
            [&served, &handed_back].map(|them| them.iter().map(|it| it.item.name()));
        let starts = served.iter().map(|method| self.start(method));
        let base = Vec::from_iter(&self.catalog.base);
        Some(quote_spanned! {span=>
            #[doc(hidden)]
            impl<__H, __C> __rt::ServeBeside<__H, __C, #theirs> for #name
            where
                __H: ::core::marker::Sync #(+ #traits)*,
                __C: ::core::marker::Sync,
                #(#base: __rt::ServeBeside<__H, __C, #theirs>,)*
            {
                fn serve_beside<'a>(self, __handler: &'a __H, __connection: &'a __C, __call: &'a __rt::CallContext) -> __rt::Result<__rt::Running<'a>, #theirs> {
                    match self {
                        #(Self::#variants(__params) => __rt::Ok(#starts),)*
                        #(Self::#handed_back(__params) => __rt::Err(#theirs::#handed_back(__params)),)*
                        #(Self::Base(__base) => <#base as __rt::ServeBeside<__H, __C, #theirs>>::serve_beside(__base, __handler, __connection, __call),)*
                    }
                }
            }
        })
    }
}
