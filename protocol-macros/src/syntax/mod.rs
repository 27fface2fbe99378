//! Cuts tokens into pieces. A piece that makes no sense is reported, and the rest are still read.

mod attributes;
mod keys;
mod split;
mod types;

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

pub use attributes::{Attributes, Takes};
pub use keys::{Keys, Value};
pub use split::{Piece, attributes_length, split};
pub use types::Type;

pub fn is_punct(token: &TokenTree, c: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == c)
}

/// The tokens, without the invisible groups that a user's own macro puts around its fragments.
pub fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
    let mut flat = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                flat.extend(flatten(group.stream()));
            }
            other => flat.push(other),
        }
    }
    flat
}

/// The spans between which to underline `tokens`.
pub fn first_and_last(tokens: TokenStream) -> (Span, Span) {
    let flat = flatten(tokens);
    let span =
        |token: Option<&TokenTree>| token.map_or_else(crate::report::invocation, TokenTree::span);
    (span(flat.first()), span(flat.last()))
}

pub fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}
