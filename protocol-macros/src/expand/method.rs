//! A method's marker, params, result and errors.

use proc_macro2::TokenStream;
use quote::quote_spanned;

use super::error;
use super::payload::{Rendered, payload};
use super::root::{Root, code};
use crate::model::Method;
use crate::names::{plain, suffixed};

pub fn method(root: &Root, Method { head, method, params, call }: &Method) -> TokenStream {
    let root = &root.at(&head.name);
    let (span, name, layer, quiet) = (root.span, &head.name, root.layer(head), root.quiet());
    let (shown, docs) = (code(&method.value()), root.notes(&head.attributes));
    let Rendered { definition: mut definitions, mut impls, ty: params } = payload(
        root,
        params,
        ("params", quote_spanned!(span=> __rt::params_of::<#name>())),
        &format!("The params of {shown}."),
    );

    let mut checks = root.check_listed(name);
    let info = match call {
        None => {
            impls.extend(quote_spanned!(span=> impl __rt::NotificationMethod for #name {}));
            quote_spanned!(span=> notification)
        }
        Some(call) => {
            let result = payload(
                root,
                &call.result,
                ("used_type", quote_spanned!(span=> __rt::result_of::<#name>())),
                &format!("The result of {shown}."),
            );
            let (errors, errors_docs) =
                (suffixed(name, "Errors"), format!("How {shown} can fail."));
            let others = &head.attributes.others;
            let attributes = quote_spanned!(span=> #[doc = #errors_docs] #[non_exhaustive] #quiet #(#[#others])*);
            let union = error::union(root, &errors, &attributes, &call.errors, None);
            let error_checks = call.errors.iter().enumerate().map(|(index, listed)| {
                root.check(
                    "error",
                    &listed.ty,
                    &quote_spanned!(span=> __LAYER, <#errors as __rt::Errors>::DECLARED, #index),
                )
            });
            let result_type = &result.ty;
            let idempotent = call
                .idempotent
                .then(|| quote_spanned!(span=> const IDEMPOTENT: __rt::bool = true;));
            let long_running = call
                .long_running
                .then(|| quote_spanned!(span=> const LONG_RUNNING: __rt::bool = true;));
            let call_impl = quote_spanned! {span=>
                impl __rt::Call for #name {
                    #idempotent
                    #long_running
                    type Result = #result_type;
                    type Errors = #errors;
                }
            };
            checks.extend(error_checks);
            definitions.extend([result.definition, union.definition]);
            impls.extend([result.impls, union.impls, error::from_within(root, &errors), call_impl]);
            quote_spanned!(span=> call)
        }
    };
    let marker = plain(name);
    let impls = root.impls_with_layer(
        head,
        &quote_spanned!(span=> __rt::layer_of::<#name>()),
        &quote_spanned! {span=>
            impl __rt::Method for #name {
                const NAME: &'static __rt::str = #method;
                type Layer = #layer;
                type Params = #params;
                const INFO: &'static __rt::MethodInfo = &__rt::MethodInfo::#info::<Self>(#marker, #docs);
            }
            #impls
        },
        &checks,
    );
    let kind = if call.is_some() { "method" } else { "notification" };
    let attributes = root.documented(&head.attributes, &format!("The {kind} {shown}."));
    let alias = method.value();
    let alias = (*name != alias
        && !alias.is_empty()
        && !alias.contains(|c: char| !c.is_ascii_graphic() || "\"'".contains(c)))
    .then(|| quote_spanned!(span=> #[doc(alias = #alias)]));
    quote_spanned! {span=>
        #attributes
        #alias
        #quiet
        pub enum #name {}
        #definitions
        #impls
    }
}
