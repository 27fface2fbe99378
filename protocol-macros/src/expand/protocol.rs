//! How lines find their protocol, and the `Protocol` type itself.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::root::Root;
use super::{callback, catalog, error, handlers};
use crate::model::{
    Block, Catalog, CatalogForm, Extends, Holds, Listed, ListedError, Part, Protocol, base_alias,
};
use crate::names::error_variant;
use crate::syntax::Attributes;
use crate::tokens::first_and_last;

pub fn block(Block { items, headers }: &Block) -> TokenStream {
    let headers = headers.iter().map(|(conditions, header)| {
        let docs = &header.docs;
        quote!(#conditions #(#[doc = #docs])* #header,)
    });
    let rule = callback::rule(&headers.collect());
    // In a module of its own, a glob import of another file's callback cannot take its place.
    quote! {
        #items
        #[doc(hidden)]
        #[allow(unused, clippy::all, clippy::pedantic, clippy::nursery)]
        pub(crate) mod __needs_a_declare_block {
            macro_rules! __lines { #rule }
            pub(crate) use __lines;
        }
    }
}

/// Asks the modules for their lines and the bases for their descriptions, and then calls `assemble!`.
pub fn gather(
    root: &Root,
    modules: &[syn::Path],
    extends: &Extends,
    input: &TokenStream,
) -> TokenStream {
    let end = |module: &syn::Path| first_and_last(module.to_token_stream()).1;
    let lines =
        modules.iter().map(|it| quote_spanned!(end(it)=> #it::__needs_a_declare_block::__lines));
    let bases = extends
        .modules
        .iter()
        .map(|it| quote_spanned!(end(it)=> #it::__needs_a_protocol::__describe));
    callback::chain(root, lines.chain(bases), "assemble", &quote!({ #input } { #(#modules),* }))
}

pub fn protocol(root: &Root, protocol: &Protocol) -> TokenStream {
    let root =
        &protocol.catalogs.first().map_or_else(|| root.clone(), |catalog| root.at(&catalog.name));
    let (span, quiet) = (root.span, root.quiet());
    let role = |catalog: Option<&Catalog>| {
        catalog.and_then(Catalog::rust_type).unwrap_or_else(|| quote_spanned!(span=> __rt::Never))
    };
    let client_call = role(protocol.served());
    let server_call = role(protocol.role(&Holds::ServerCalls));
    let [client_notification, server_notification] =
        [Holds::ClientNotifications, Holds::ServerNotifications]
            .map(|side| role(protocol.role(&side).or(protocol.role(&Holds::Notifications))));

    let catalogs = protocol.catalogs.iter().map(|it| catalog::catalog(root, protocol, it));
    let infos = protocol.catalogs.iter().map(|it| match it.rust_type() {
        Some(ty) => quote_spanned!(span=> <#ty as __rt::Catalog>::INFO),
        None => catalog::info(root, protocol, it),
    });
    let (handlers, any_error) = (handlers::handlers(root, protocol), any_error(root, protocol));
    let for_extensions = for_extensions(root, protocol);

    let (marker, any_error_name) =
        (root.locate(&protocol.marker), root.locate(&protocol.any_error));
    let lines = &protocol.lines;
    let [found, types, errors] =
        [&lines.found, &lines.types, &lines.errors].map(|it| it.iter().map(Listed::path));
    let [name, version, numeric_ids, departures] = [
        protocol.name.clone(),
        protocol.version.clone(),
        protocol.numeric_ids.map(bool::into_token_stream),
        protocol
            .departures
            .as_ref()
            .map(|names| quote_spanned!(span=> &[#(__rt::Departure::#names),*])),
    ]
    .map(|setting| root.option(setting));
    let bases = (0..protocol.extends.modules.len()).map(base_alias);
    let ancestors = protocol.parts.iter().map(|Part { route, .. }| route);
    let sent = lines
        .methods
        .iter()
        .filter(|it| !it.is_call && it.is_sent_by_the_server())
        .map(|it| it.item.path());
    let impls = root.impls(&quote_spanned! {span=>
        impl __rt::Protocol for #marker {
            const INFO: &'static __rt::ProtocolInfo = &__rt::ProtocolInfo::new(
                __rt::Choices { name: #name, version: #version, numeric_ids: #numeric_ids, departures: #departures },
                &[#(#infos),*],
                &[#(<#errors as __rt::DeclaredError>::INFO),*],
                &[#(<#types as __rt::Wire>::SHAPE),*],
                &[#(<#bases::Protocol as __rt::Protocol>::INFO),*],
            );
            type ClientCall = #client_call;
            type ServerCall = #server_call;
            type ClientNotification = #client_notification;
            type ServerNotification = #server_notification;
            type Errors = #any_error_name;
        }
        #(impl __rt::Extends<#ancestors Protocol> for #marker {})*
        #(#[diagnostic::do_not_recommend] impl __rt::Notifies<#sent> for #marker {})*
        #(impl #found { pub(crate) const __LISTED: __rt::bool = true; })*
    });
    let attributes =
        root.documented(&protocol.attributes, "The protocol: its catalogs, errors and version.");
    quote_spanned! {span=>
        #attributes
        #quiet
        #[derive(::core::fmt::Debug)]
        pub enum #marker {}

        #[doc(inline)]
        #[allow(unused_imports, unreachable_pub)]
        pub use self::__needs_a_protocol::{decode_client_inbound, decode_server_inbound};

        #(#catalogs)*
        #any_error
        #handlers
        #for_extensions
        #impls
    }
}

/// The hidden module through which an extension reaches this protocol's items, wherever they are.
fn for_extensions(root: &Root, protocol: &Protocol) -> TokenStream {
    let (span, quiet, marker) = (root.span, root.quiet(), root.locate(&protocol.marker));
    let (errors, runtime) = (root.locate(&protocol.any_error), root.runtime());
    let own = protocol.lines.methods.iter().map(|it| &it.item).chain(&protocol.lines.errors);
    let items = own.filter(|item| item.part.is_none()).map(|item| {
        let (module, name) = (item.module_from_below(root), item.name());
        quote_spanned!(span=> pub use #module #name;)
    });
    let enums = protocol
        .catalogs
        .iter()
        .filter_map(|it| if let CatalogForm::Enum(name) = &it.form { Some(name) } else { None });
    let bases = &protocol.extends.modules;
    let aliases = Vec::from_iter((0..bases.len()).map(base_alias));
    let describe =
        callback::exported(&protocol.identity, &protocol.description().to_token_stream());
    quote_spanned! {span=>
        #(#[doc(hidden)] #quiet pub use #bases::__needs_a_protocol::this as #aliases;)*
        #[doc(hidden)]
        #quiet
        #[allow(unused, deprecated)]
        pub mod __needs_a_protocol {
            pub use super::{#marker as Protocol, #errors as AnyError, handlers, #(#aliases),*};
            // A base may be named through a private import, which cannot be passed on. This can.
            pub use super::{__needs_a_protocol as this};
            pub mod items { #(#items)* }
            pub mod catalogs { pub use super::super::{#(#enums),*}; }
            #describe

            // Here no constant of the user's can take the place of a parameter.
            /// Decodes a frame that a client sent, with the default limits.
            pub fn decode_client_inbound(text: &str) -> Result<#runtime::ClientFrame<Protocol>, #runtime::MalformedFrame> {
                #runtime::Codec::<Protocol>::new().decode_client_inbound(text)
            }

            /// Decodes a frame that a server sent, with the default limits.
            pub fn decode_server_inbound(text: &str) -> Result<#runtime::ServerFrame<Protocol>, #runtime::MalformedFrame> {
                #runtime::Codec::<Protocol>::new().decode_server_inbound(text)
            }
        }
    }
}

fn any_error(root: &Root, protocol: &Protocol) -> TokenStream {
    let (span, quiet) = (root.span, root.quiet());
    let name = root.locate(&protocol.any_error);
    let listed = |error: &Listed| ListedError {
        attributes: Attributes::default(),
        variant: error_variant(error.name()),
        ty: error.path(),
    };
    let is_wrapped = protocol.extends.is_wrapped && !protocol.parts.is_empty();
    let errors = protocol.lines.errors.iter().filter(|error| error.part.is_none() || !is_wrapped);
    let attributes = quote_spanned!(span=> #[doc = "Every error that the protocol declares, picked by its code."] #quiet #[allow(deprecated)]);
    let base = is_wrapped.then(|| base_alias(0)).map(|base| quote_spanned!(span=> #base::AnyError));
    let error::Union { mut definition, mut impls } =
        error::union(root, &name, &attributes, &Vec::from_iter(errors.map(listed)), base.as_ref());
    impls.extend(error::from_within(root, &name));
    definition.extend(root.impls(&impls));
    definition
}
