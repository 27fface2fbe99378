//! `string_enum!` and `int_enum!`.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::LitStr;

use super::Head;
use super::variants::fallback_name;
use crate::names::{plain, type_name};
use crate::report::Report;
use crate::syntax::{Attributes, Piece, Takes, json_of, starts_with_dots};
use crate::tokens::{is_punct, stream};

pub struct Enumeration {
    pub head: Head,
    pub are_integers: bool,
    pub choices: Vec<Choice>,
    /// The variant for every other value, if the enum is open.
    pub other: Option<(Attributes, Ident)>,
}

pub struct Choice {
    pub attributes: Attributes,
    pub name: Ident,
    /// The string, or the digits of the integer.
    pub value: LitStr,
}

/// Beyond this JavaScript rounds an integer.
const LARGEST_INTEGER: u64 = (1 << 53) - 1;

impl Enumeration {
    pub fn parse(kind: &str, input: TokenStream, report: &mut Report) -> Option<Self> {
        let mut keys = super::head::keys(kind, input, report)?;
        let are_integers = kind == "int_enum";
        let example =
            if are_integers { "[First = 1, Second = 2]" } else { "[\"first\", \"second\"]" };
        let mut head = Head::named(&mut keys, report)?;
        head.attributes =
            head.attributes.without_derives(&["Copy", "Eq", "PartialOrd", "Ord", "Hash"]);
        let mut choices: Vec<Choice> = Vec::new();
        let Some(values) = keys.require(&format!("values = {example}"), report) else {
            return Some(Self { head, are_integers, choices, other: None });
        };
        let mut pieces = values.list(report);
        let other = pieces.pop_if(|last| starts_with_dots(&last.tokens));
        if pieces.is_empty() {
            report.error(&values, format!("an enum needs at least one value: `{example}`"));
        }
        let (mut seen_values, mut value_by_name) = (HashSet::new(), HashMap::new());
        for piece in pieces {
            if starts_with_dots(&piece.tokens) {
                report.error(
                    stream(&piece.tokens),
                    "`..` stands for all other values, and so comes last; move it there",
                );
                continue;
            }
            let Some(choice) =
                (if are_integers { integer_choice(piece, report) } else { choice(piece, report) })
            else {
                continue;
            };
            let value = choice.value.value();
            if !seen_values.insert(value.clone()) {
                report.error(
                    &choice.value,
                    format!("the value {value:?} is listed twice; remove one"),
                );
            } else if let Some(other) = value_by_name.get(&plain(&choice.name)) {
                let message = format!(
                    "{other:?} and {value:?} would both be the variant `{}`; name this one: `OtherName = {value:?}`",
                    choice.name
                );
                report.error(&choice.value, message);
            } else {
                value_by_name.insert(plain(&choice.name), value);
                choices.push(choice);
            }
        }
        let other = other.map(|Piece { attributes, tokens }| {
            let is_taken = |name: &str| value_by_name.contains_key(name);
            let written = syn::parse2::<Ident>(stream(&tokens[2..]))
                .ok()
                .filter(|name| !is_taken(&plain(name)));
            if written.is_none() && tokens.len() > 2 {
                report.error(
                    stream(&tokens[2..]),
                    "after `..` comes nothing, or a name that no other variant has",
                );
            }
            (
                attributes.restrict(Takes::DocsOnly, report),
                written.unwrap_or_else(|| fallback_name(is_taken, tokens[0].span())),
            )
        });
        Some(Self { head, are_integers, choices, other })
    }
}

fn integer_choice(piece: Piece, report: &mut Report) -> Option<Choice> {
    let parsed = match &piece.tokens[..] {
        [name, equals, value @ ..] if is_punct(equals, '=') => {
            let number = json_of(value)
                .and_then(|it| it.parse::<i64>().ok())
                .filter(|it| it.unsigned_abs() <= LARGEST_INTEGER);
            syn::parse2::<Ident>(name.to_token_stream()).ok().zip(number.zip(value.last()))
        }
        _ => None,
    };
    let Some((name, (number, written))) = parsed else {
        report.error(
            stream(&piece.tokens),
            "a value is `VariantName = 1`, with an integer within ±(2^53 − 1) and a comma after it",
        );
        return None;
    };
    Some(Choice {
        attributes: piece.attributes.restrict(Takes::DocsOnly, report),
        name,
        value: LitStr::new(&number.to_string(), written.span()),
    })
}

fn choice(piece: Piece, report: &mut Report) -> Option<Choice> {
    let (name, value) = match &piece.tokens[..] {
        [name, equals, value @ ..] if is_punct(equals, '=') => (Some(name), value),
        value => (None, value),
    };
    let name = name.map(|name| syn::parse2::<Ident>(name.to_token_stream())).transpose();
    let (name, value) = match (name, syn::parse2::<LitStr>(stream(value)), value) {
        (Ok(name), Ok(value), _) => (name, value),
        (Ok(name), _, [TokenTree::Ident(bare)]) => {
            report.error(bare, format!("a value is the string on the wire; write \"{bare}\""));
            (name, LitStr::new(&bare.to_string(), bare.span()))
        }
        _ => {
            report.error(
                stream(&piece.tokens),
                "a value is `\"text\"` or `VariantName = \"text\"`, with a comma after it",
            );
            return None;
        }
    };
    let Some(name) = name.or_else(|| type_name(&value.value(), value.span())) else {
        report.error(
            &value,
            format!(
                "no Rust name can be derived from {0:?}; write `VariantName = {0:?}`",
                value.value()
            ),
        );
        return None;
    };
    Some(Choice { attributes: piece.attributes.restrict(Takes::DocsOnly, report), name, value })
}
