//! Comma-separated lists.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use super::Attributes;
use crate::report::Report;
use crate::tokens::{flatten, is_punct};

/// One element of a list.
pub struct Piece {
    pub attributes: Attributes,
    /// Never empty.
    pub tokens: Vec<TokenTree>,
}

/// Cuts at the commas outside `<..>`, and drops what a `cfg` has switched off.
///
/// Where elements begin with a name and `separator`, such a beginning also ends the element before
/// it, so that a missing comma or `>` spoils nothing else.
pub fn split(input: TokenStream, separator: Option<char>, report: &mut Report) -> Vec<Piece> {
    let tokens = flatten(input);
    let mut pieces = Vec::new();
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let (written, body) = rest.split_at(attributes_length(rest));
        let length = element_length(body, separator);
        let (element, after) = body.split_at(length);
        let attributes = Attributes::parse(written, report);
        match (element.last(), after.first()) {
            (None, _) if !written.is_empty() => {
                report.error(
                    &written[written.len() - 1],
                    "nothing follows this attribute or doc comment; remove it",
                );
            }
            (_, Some(next)) if is_punct(next, ';') => {
                report.error(next, "a list is separated by commas; write `,`");
            }
            (None, comma) => report.error(comma, "nothing stands before this comma; remove it"),
            (Some(last), Some(next))
                if !is_punct(next, ',') && !separator.is_some_and(|c| is_punct(last, c)) =>
            {
                report.error(last, "a comma is missing after this");
            }
            _ => {}
        }
        if !element.is_empty() && !attributes.off {
            pieces.push(Piece { attributes, tokens: element.to_vec() });
        }
        rest = match after {
            [comma, after @ ..] if is_punct(comma, ',') || is_punct(comma, ';') => after,
            _ => after,
        };
    }
    pieces
}

/// How many of `tokens` are leading attributes.
pub fn attributes_length(tokens: &[TokenTree]) -> usize {
    let is_attribute = |pair: &&[TokenTree]| match pair {
        [pound, TokenTree::Group(group)] => {
            is_punct(pound, '#') && group.delimiter() == Delimiter::Bracket
        }
        _ => false,
    };
    2 * tokens.chunks(2).take_while(is_attribute).count()
}

/// Whether `tokens` begin with `..`.
pub fn starts_with_dots(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [first, second, ..] if is_punct(first, '.') && is_punct(second, '.'))
}

fn element_length(tokens: &[TokenTree], separator: Option<char>) -> usize {
    let begins_element = |at: usize| {
        let rest = &tokens[at..];
        match (&rest[attributes_length(rest)..], separator) {
            ([TokenTree::Ident(_), TokenTree::Punct(punct), after @ ..], Some(separator)) => {
                let is_doubled = punct.spacing() == Spacing::Joint
                    && after.first().is_some_and(|next| is_punct(next, separator));
                punct.as_char() == separator && !is_doubled
            }
            _ => false,
        }
    };
    let prefix = match tokens {
        [TokenTree::Ident(word), ..] if word == "pub" => 1,
        _ if starts_with_dots(tokens) => 2,
        _ => 0,
    };
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Punct(punct) if punct.as_char() == '<' => depth += 1,
            TokenTree::Punct(punct) if punct.as_char() == '>' => depth = depth.saturating_sub(1),
            _ if is_punct(token, ',') && (depth == 0 || begins_element(at + 1)) => return at,
            _ if is_punct(token, ';') && depth == 0 => return at,
            _ if at > prefix && depth == 0 && begins_element(at) => return at,
            _ => {}
        }
    }
    tokens.len()
}
