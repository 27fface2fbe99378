//! `string_enum!`.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::LitStr;

use super::Head;
use crate::names::{plain, type_name};
use crate::report::Report;
use crate::syntax::{Attributes, Piece, Takes};
use crate::tokens::{is_punct, stream};

pub struct StringEnum {
    pub head: Head,
    pub choices: Vec<Choice>,
}

pub struct Choice {
    pub attributes: Attributes,
    pub name: Ident,
    pub value: LitStr,
}

impl StringEnum {
    pub fn parse(input: TokenStream, report: &mut Report) -> Option<Self> {
        let mut keys = super::head::keys("string_enum", input, report)?;
        let mut head = Head::named(&mut keys, report)?;
        head.attributes =
            head.attributes.without_derives(&["Copy", "Eq", "PartialOrd", "Ord", "Hash"]);
        let mut choices: Vec<Choice> = Vec::new();
        let Some(values) = keys.require("values = [\"first\", \"second\"]", report) else {
            return Some(Self { head, choices });
        };
        let pieces = values.list(report);
        if pieces.is_empty() {
            report.error(&values, "an enum needs at least one value: `[\"first\", \"second\"]`");
        }
        let (mut seen_values, mut value_by_name) = (HashSet::new(), HashMap::new());
        for piece in pieces {
            let Some(choice) = choice(piece, report) else { continue };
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
        Some(Self { head, choices })
    }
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
