//! `cfg` and `cfg_attr`, wherever they stand in an invocation.
//!
//! A macro cannot evaluate a predicate, but the compiler can choose between two invocations: one
//! where the predicate holds and one where it does not. That is repeated until none is left, so
//! the rules see exactly the declarations that are compiled.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use crate::expand::Root;
use crate::tokens::{flatten, is_punct};

/// The two invocations for the first predicate in `input`, if it has one.
pub fn branch(root: &Root, name: &str, input: &TokenStream) -> Option<TokenStream> {
    let predicate = first_predicate(input.clone())?;
    let key = predicate.to_string();
    let [holds, fails] = [true, false].map(|value| assume(input.clone(), &key, value));
    let (krate, name) = (root.krate(), Ident::new(name, root.span()));
    Some(quote! {
        #[cfg(#predicate)] #krate::__private::macros::#name! { #krate #holds }
        #[cfg(not(#predicate))] #krate::__private::macros::#name! { #krate #fails }
    })
}

struct Conditional {
    predicate: TokenStream,
    /// What a `cfg_attr` adds. A `cfg` has `None`.
    attributes: Option<Vec<TokenStream>>,
}

/// The attribute that `tokens` starts with, if it is a conditional one.
fn conditional(tokens: &[TokenTree]) -> Option<Conditional> {
    let [pound, TokenTree::Group(brackets), ..] = tokens else { return None };
    if !is_punct(pound, '#') || brackets.delimiter() != Delimiter::Bracket {
        return None;
    }
    let [TokenTree::Ident(name), TokenTree::Group(arguments)] = &flatten(brackets.stream())[..]
    else {
        return None;
    };
    let arguments = flatten(arguments.stream());
    let parts = arguments.split(|token| is_punct(token, ',')).filter(|part| !part.is_empty());
    let mut parts = parts.map(|part| part.iter().cloned().collect());
    let predicate = parts.next()?;
    match name.to_string().as_str() {
        "cfg" => Some(Conditional { predicate, attributes: None }),
        "cfg_attr" => Some(Conditional { predicate, attributes: Some(parts.collect()) }),
        _ => None,
    }
}

fn first_predicate(input: TokenStream) -> Option<TokenStream> {
    let tokens: Vec<_> = input.into_iter().collect();
    (0..tokens.len()).find_map(|at| match &tokens[at] {
        TokenTree::Group(group) => first_predicate(group.stream()),
        _ => conditional(&tokens[at..]).map(|found| found.predicate),
    })
}

/// `input`, given the value of one predicate. What is switched off is marked, and the parser drops it.
fn assume(input: TokenStream, predicate: &str, holds: bool) -> TokenStream {
    let tokens: Vec<_> = input.into_iter().collect();
    let mut output = TokenStream::new();
    let mut rest = &tokens[..];
    while let [token, after @ ..] = rest {
        let found = conditional(rest).filter(|found| found.predicate.to_string() == predicate);
        rest = if found.is_some() { &after[1..] } else { after };
        let span = token.span();
        match (found.map(|found| found.attributes), token) {
            (Some(None), _) if !holds => output.extend(quote_spanned!(span=> #[__off])),
            (Some(Some(added)), _) if holds => output.extend(quote_spanned!(span=> #(#[#added])*)),
            (Some(_), _) => {}
            (None, TokenTree::Group(group)) => {
                let mut copy =
                    Group::new(group.delimiter(), assume(group.stream(), predicate, holds));
                copy.set_span(group.span());
                output.extend([TokenTree::Group(copy)]);
            }
            (None, other) => output.extend([other.clone()]),
        }
    }
    output
}
