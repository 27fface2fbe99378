//! Small tools for runs of tokens.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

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

/// The contents of each group among `tokens`.
pub fn groups(tokens: TokenStream) -> Vec<TokenStream> {
    let contents =
        |token| if let TokenTree::Group(group) = token { Some(group.stream()) } else { None };
    flatten(tokens).into_iter().filter_map(contents).collect()
}

/// The spans between which to underline `tokens`.
pub fn first_and_last(tokens: TokenStream) -> (Span, Span) {
    let flat = flatten(tokens);
    let span = |token: Option<&TokenTree>| token.map_or_else(invocation, TokenTree::span);
    (span(flat.first()), span(flat.last()))
}

pub fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// The span of the user's whole invocation, for mistakes that have no token.
pub fn invocation() -> Span {
    Span::call_site()
}
