//! How lines find their protocol, and the `Protocol` type itself.
//!
//! `declare!` leaves a `macro_rules` callback in its module. `protocol!` calls the first module's,
//! which appends its headers and calls the next, and the last calls `assemble!`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::root::Root;
use super::{catalog, error, handlers};
use crate::model::{Block, Holds, Listed, ListedError, Protocol};
use crate::names::error_variant;
use crate::syntax::Attributes;
use crate::tokens::first_and_last;

pub fn block(Block { items, headers }: &Block) -> TokenStream {
    let headers = headers.iter().map(|(conditions, header)| quote!(#conditions #header,));
    // In a module of its own, a glob import of another file's callback cannot take its place.
    quote! {
        #items
        #[doc(hidden)]
        #[allow(unused, clippy::all, clippy::pedantic, clippy::nursery)]
        pub(crate) mod __needs_a_declare_block {
            macro_rules! __lines {
                ([$($next:tt)*] $($rest:tt)*) => { $($next)*! { $($rest)* { #(#headers)* } } };
            }
            pub(crate) use __lines;
        }
    }
}

pub fn gather(root: &Root, modules: &[syn::Path], input: &TokenStream) -> TokenStream {
    let krate = root.krate();
    let callbacks = modules.iter().map(|module| {
        let (_, span) = first_and_last(module.to_token_stream());
        quote_spanned!(span=> #module::__needs_a_declare_block::__lines)
    });
    let mut chain = callbacks.chain([quote!(#krate::__private::macros::assemble)]);
    let first = chain.next();
    quote!(#first! { #([#chain])* #krate { #input } { #(#modules),* } })
}

impl Listed {
    /// The item with the name `name` in this one's module.
    pub(super) fn sibling(&self, name: &Ident) -> TokenStream {
        let module = &self.module;
        quote_spanned!(name.span()=> #module::#name)
    }

    pub(super) fn path(&self) -> TokenStream {
        self.sibling(&self.name)
    }
}

pub fn protocol(root: &Root, protocol: &Protocol) -> TokenStream {
    let root =
        &protocol.catalogs.first().map_or_else(|| root.clone(), |catalog| root.at(&catalog.name));
    let (span, runtime, quiet) = (root.span, root.runtime(), root.quiet());
    let base = protocol
        .extends
        .as_ref()
        .map(|base| quote_spanned!(span=> <#base::Protocol as #runtime::Protocol>));
    let role = |catalog: Option<&crate::model::Catalog>, alias: TokenStream| match (
        catalog,
        &protocol.extends,
    ) {
        (Some(catalog), _) => catalog.enum_name.to_token_stream(),
        (None, Some(base)) => quote_spanned!(span=> #base::#alias),
        (None, None) => quote_spanned!(span=> #runtime::Never),
    };
    let client_calls = protocol.client_calls.map(|index| &protocol.catalogs[index]);
    let server_calls = protocol.role(&Holds::ServerCalls);
    let client_call = role(client_calls, quote_spanned!(span=> __ClientCall));
    let server_call = role(server_calls, quote_spanned!(span=> __ServerCall));
    let notification =
        role(protocol.role(&Holds::Notifications), quote_spanned!(span=> __Notification));

    let catalogs = protocol.catalogs.iter().map(|it| catalog::catalog(root, protocol, it));
    let handlers = handlers::handlers(
        root,
        protocol,
        &Vec::from_iter(client_calls.into_iter().chain(server_calls)),
    );
    let any_error = any_error(root, protocol, base.as_ref());
    let extension_checks = base.as_ref().map(|base| extension_checks(root, protocol, base));

    let names = protocol.catalogs.iter().map(|catalog| &catalog.enum_name);
    let (marker, errors) = (root.locate(&protocol.marker), root.locate(&protocol.any_error));
    let (found, types) =
        (protocol.found.iter().map(Listed::path), protocol.types.iter().map(Listed::path));
    let settings = [
        protocol.name.clone(),
        protocol.version.clone(),
        protocol.numeric_ids.map(bool::into_token_stream),
    ];
    let settings = settings.map(|setting| root.option(setting));
    let base_info = root.option(base.as_ref().map(|base| quote_spanned!(span=> #base::INFO)));
    let sent = protocol
        .methods
        .iter()
        .filter(|it| !it.is_call && it.caller == "server")
        .map(|it| it.item.path());
    let inherited = protocol.extends.as_ref().map(|base| {
        quote_spanned!(span=> impl<__M> __rt::Notifies<__M> for #marker where #base::Protocol: __rt::Notifies<__M> {})
    });
    let impls = root.impls(&quote_spanned! {span=>
        impl __rt::Protocol for #marker {
            const INFO: &'static __rt::ProtocolInfo = &__rt::ProtocolInfo::new(
                (#(#settings),*),
                &[#(<#names as __rt::Catalog>::INFO),*],
                <#errors as __rt::Errors>::DECLARED,
                &[#(<#types as __rt::Wire>::SHAPE),*],
                #base_info,
            );
            type ClientCall = __ClientCall;
            type ServerCall = __ServerCall;
            type Notification = __Notification;
            type Errors = #errors;
        }
        #(#[diagnostic::do_not_recommend] impl __rt::Notifies<#sent> for #marker {})*
        #inherited
        #(impl #found { pub(crate) const __LISTED: __rt::bool = true; })*
        #extension_checks
    });
    let attributes =
        root.documented(&protocol.attributes, "The protocol: its catalogs, errors and version.");
    quote_spanned! {span=>
        #attributes
        #quiet
        #[derive(::core::fmt::Debug)]
        pub enum #marker {}

        // For extensions. Coherence sees through an alias, but not through an associated type.
        #[doc(hidden)] #quiet pub type __ClientCall = #client_call;
        #[doc(hidden)] #quiet pub type __ServerCall = #server_call;
        #[doc(hidden)] #quiet pub type __Notification = #notification;

        /// Decodes a frame that a client sent, with the default limits.
        #quiet
        pub fn decode_client_inbound(
            __text: &#runtime::str,
        ) -> #runtime::Result<#runtime::ClientFrame<#marker>, #runtime::MalformedFrame> {
            #runtime::Codec::<#marker>::new().decode_client_inbound(__text)
        }

        /// Decodes a frame that a server sent, with the default limits.
        #quiet
        pub fn decode_server_inbound(
            __text: &#runtime::str,
        ) -> #runtime::Result<#runtime::ServerFrame<#marker>, #runtime::MalformedFrame> {
            #runtime::Codec::<#marker>::new().decode_server_inbound(__text)
        }

        #(#catalogs)*
        #any_error
        #handlers
        #impls
    }
}

fn any_error(root: &Root, protocol: &Protocol, base: Option<&TokenStream>) -> TokenStream {
    let (span, quiet) = (root.span, root.quiet());
    let name = root.locate(&protocol.any_error);
    let listed = |error: &Listed| ListedError {
        attributes: Attributes::default(),
        variant: error_variant(&error.name),
        ty: error.path(),
    };
    let errors: Vec<_> = protocol.errors.iter().map(listed).collect();
    let attributes = quote_spanned!(span=> #[doc = "Every error that the protocol declares, picked by its code."] #quiet #[allow(deprecated)]);
    let base = base.map(|base| quote_spanned!(span=> #base::Errors));
    let error::Union { mut definition, mut impls } =
        error::union(root, &name, &attributes, &errors, base.as_ref());
    impls.extend(error::from_within(root, &name));
    definition.extend(root.impls(&impls));
    definition
}

/// Only the compiler knows the base's names and codes.
fn extension_checks(root: &Root, protocol: &Protocol, base: &TokenStream) -> TokenStream {
    let span = root.span;
    let methods = protocol.methods.iter().map(|listed| {
        let method = &listed.method;
        root.check("new_method", method, &quote_spanned!(span=> #base::INFO, #method))
    });
    let errors = protocol.errors.iter().map(|error| {
        let path = error.path();
        root.check(
            "new_error",
            &error.name,
            &quote_spanned!(span=> #base::INFO, <#path as __rt::DeclaredError>::INFO),
        )
    });
    let wraps = protocol.client_calls.zip(protocol.extends.as_ref()).map(|(index, module)| {
        let name = &protocol.catalogs[index].name;
        quote_spanned!(span=> const _: () = <#module::#name as __rt::Wraps<#base::ClientCall>>::HOLDS;)
    });
    let callers = protocol.catalogs.iter().flat_map(|it| {
        let base = catalog::base(root, protocol, it);
        it.client_callers.iter().map(move |caller| {
            let name = caller.to_string();
            root.check(
                "known_caller",
                caller,
                &quote_spanned!(span=> <#base as __rt::Catalog>::INFO, #name),
            )
        })
    });
    methods.chain(errors).chain(callers).map(|check| root.apart(&check)).chain(wraps).collect()
}
