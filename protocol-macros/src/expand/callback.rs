//! How one invocation learns what others have declared.
//!
//! A macro sees only its own tokens. So `declare!`, `layers!` and `protocol!` each leave a
//! `macro_rules` callback that knows theirs. Whoever needs them calls the first, which appends its
//! tokens and calls the next, and the last calls the macro that does the work.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::root::Root;

/// The rule of a callback that appends `tokens` as one group.
pub fn rule(tokens: &TokenStream) -> TokenStream {
    quote!(([$($next:tt)*] $($rest:tt)*) => { $($next)*! { $($rest)* { #tokens } } };)
}

/// The callback `__describe`, which other crates can call too.
pub fn exported(identity: &str, tokens: &TokenStream) -> TokenStream {
    // An exported macro lies at its crate's root, and so needs a name that no other has.
    let (name, rule) = (format_ident!("__describe_{identity}"), rule(tokens));
    quote! {
        #[doc(hidden)]
        #[macro_export]
        #[allow(non_local_definitions, clippy::all, clippy::pedantic)]
        macro_rules! #name { #rule }
        #[doc(hidden)]
        #[allow(unused, unreachable_pub)]
        pub use #name as __describe;
    }
}

/// Calls our macro `finish` with `groups`, and with one more group from each of `callbacks`.
pub fn chain(
    root: &Root,
    callbacks: impl Iterator<Item = TokenStream>,
    finish: &str,
    groups: &TokenStream,
) -> TokenStream {
    let (krate, finish) = (root.krate(), Ident::new(finish, root.span));
    let mut chain = callbacks.chain([quote!(#krate::__private::macros::#finish)]);
    let first = chain.next();
    quote!(#first! { #([#chain])* #krate #groups })
}
