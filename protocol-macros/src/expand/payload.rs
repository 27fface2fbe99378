//! The type of a `params`, a `result` or an error's `data`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};

use super::object;
use super::root::Root;
use crate::model::Payload;

pub struct Rendered {
    pub definition: TokenStream,
    pub impls: TokenStream,
    /// The type, as the user spelt it if they did.
    pub ty: TokenStream,
}

/// A named type is given to the runtime's `check` as `shape`. That goes by way of an associated
/// type, so that a type which is not on the wire is reported there and nowhere else.
pub fn payload(
    root: &Root,
    payload: &Payload,
    (check, shape): (&str, TokenStream),
    fallback_docs: &str,
) -> Rendered {
    let span = root.span;
    match payload {
        Payload::Inline(object) => {
            let object::Parts { definition, impls } = object::parts(root, object, fallback_docs);
            Rendered { definition, impls, ty: object.head.name.to_token_stream() }
        }
        Payload::Named(head, ty) => {
            let (name, attributes, quiet) =
                (&head.name, root.documented(&head.attributes, fallback_docs), root.quiet());
            let alias = (!ty.is_local(name))
                .then(|| quote_spanned!(span=> #attributes #quiet pub type #name = #ty;));
            let impls = root.apart(&root.check(check, ty, &quote_spanned!(span=> __LAYER, #shape)));
            Rendered { definition: alias.unwrap_or_default(), impls, ty: ty.to_token_stream() }
        }
    }
}
