//! `declare!`: the lines of one module.

use std::collections::HashMap;

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::quote;

use super::header::{Header, Kind};
use crate::report::Report;
use crate::syntax::attributes_length;
use crate::tokens::{flatten, is_punct, stream};

pub struct Block {
    /// The block's contents, ready to be compiled.
    pub items: TokenStream,
    /// Each line's `cfg` attributes, and its header.
    pub headers: Vec<(TokenStream, Header)>,
}

/// One of our macros, with what stood before it moved inside, where the macro can see it.
struct Line {
    path: TokenStream,
    body: Group,
    header: Option<Header>,
    conditions: TokenStream,
}

impl Block {
    pub fn parse(input: TokenStream, report: &mut Report) -> Self {
        let mut block = Self { items: TokenStream::new(), headers: Vec::new() };
        let mut taken = Taken::default();
        let tokens = flatten(input);
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            let Some((line, length)) = Line::parse(rest) else {
                let length = attributes_length(rest).max(1);
                block.items.extend(rest[..length].iter().cloned());
                rest = &rest[length..];
                continue;
            };
            rest = &rest[length..];
            if let Some(separator) =
                rest.first().filter(|it| is_punct(it, ';') || is_punct(it, ','))
            {
                if is_punct(separator, ',') {
                    report.error(
                        separator,
                        "the lines of `declare!` have nothing between them; remove this comma",
                    );
                }
                rest = &rest[1..];
            }
            // A second item of one name would set off an error at each of its impls, so it is left out.
            if taken.admit(&line, report) {
                let Line { path, body, header, conditions } = line;
                block.items.extend(quote!(#path! #body));
                block.headers.extend(header.map(|header| (conditions, header)));
            }
        }
        block
    }
}

impl Line {
    /// The line that `tokens` start with, and its number of tokens.
    fn parse(tokens: &[TokenTree]) -> Option<(Self, usize)> {
        let (outer, rest) = tokens.split_at(attributes_length(tokens));
        let mut length = 0;
        while let Some(token) = rest.get(length) {
            let follows_name = length > 0 && matches!(rest[length - 1], TokenTree::Ident(_));
            if !(is_punct(token, ':') || matches!(token, TokenTree::Ident(_)) && !follows_name) {
                break;
            }
            length += 1;
        }
        let (path @ [.., TokenTree::Ident(kind)], [bang, TokenTree::Group(written), ..]) =
            rest.split_at(length)
        else {
            return None;
        };
        let kind = kind.to_string();
        super::head::keys(&kind, TokenStream::new(), &mut Report::default())
            .filter(|_| is_punct(bang, '!'))?;

        let contents: Vec<_> = outer.iter().cloned().chain(flatten(written.stream())).collect();
        let is_condition = |pair: &&[TokenTree]| match &pair[1] {
            TokenTree::Group(group) => {
                matches!(flatten(group.stream()).first(), Some(TokenTree::Ident(it)) if it == "cfg")
            }
            _ => false,
        };
        let conditions = contents[..attributes_length(&contents)]
            .chunks(2)
            .filter(is_condition)
            .flatten()
            .cloned()
            .collect();
        let mut body = Group::new(proc_macro2::Delimiter::Brace, stream(&contents));
        body.set_span(written.span());
        let header = Header::of_line(&kind, body.stream());
        Some((Self { path: stream(path), body, header, conditions }, outer.len() + length + 2))
    }

    /// Whether the line gives `name` itself as its `params`, `result` or `data`.
    fn refers_to(&self, name: &Ident) -> bool {
        let tokens = flatten(self.body.stream());
        tokens.windows(2).any(|pair| {
            is_punct(&pair[0], '=') && matches!(&pair[1], TokenTree::Ident(it) if it == name)
        })
    }
}

/// For each Rust name, the conditions and headers of the lines that have it.
#[derive(Default)]
struct Taken(HashMap<String, Vec<(String, Header)>>);

impl Taken {
    fn admit(&mut self, line: &Line, report: &mut Report) -> bool {
        let Some(header) = &line.header else { return true };
        let conditions = line.conditions.to_string();
        let names = header.names(&|name| line.refers_to(name));
        for name in &names {
            // Two different conditions may exclude each other. If not, the compiler will say so.
            let coexists = |(other, _): &&(String, Header)| {
                *other == conditions || other.is_empty() || conditions.is_empty()
            };
            if let Some((_, other)) = self.0.get(name).into_iter().flatten().find(coexists) {
                report.error(&header.name, clash(name, other, header));
                return false;
            }
        }
        for name in names {
            self.0.entry(name).or_default().push((conditions.clone(), header.clone()));
        }
        true
    }
}

fn clash(name: &str, earlier: &Header, later: &Header) -> String {
    let (a, b) = (earlier.describe(), later.describe());
    match &later.kind {
        Kind::Method { .. } if a == b && earlier.is_notification() != later.is_notification() => {
            format!(
                "the call and the notification {a} both need the Rust name `{name}`; add `name = OtherName` to this line"
            )
        }
        Kind::Method { .. } if a == b => {
            format!("method {a} is already declared in this block; remove or rename one")
        }
        _ if a == b => format!("{a} is already declared in this block; remove or rename one"),
        Kind::Method { .. } => format!(
            "{a} and {b} both need the Rust name `{name}`; add `name = OtherName` to this line"
        ),
        _ => format!("{a} and {b} both need the Rust name `{name}`; rename this one"),
    }
}
