//! `key = value` lists, and the kinds of value.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Lit, LitStr};

use super::{Attributes, Piece, Type, attributes_length, split};
use crate::report::{Report, compile_error, nearest, suggest};
use crate::tokens::{flatten, is_punct, stream};

/// The keys of one invocation.
pub struct Keys {
    subject: String,
    /// What stood before the first key, and so belongs to the whole declaration.
    pub attributes: Attributes,
    values: Vec<(&'static str, Value)>,
    /// Whether some key was not understood. It may have been meant for one that seems missing.
    garbled: bool,
}

pub struct Value {
    pub key: Ident,
    pub attributes: Attributes,
    /// What follows the `=`.
    pub tokens: Vec<TokenTree>,
}

impl Keys {
    pub fn parse(
        subject: &str,
        input: TokenStream,
        known: &[&'static str],
        report: &mut Report,
    ) -> Self {
        let tokens = flatten(input);
        let (leading, rest) = tokens.split_at(attributes_length(&tokens));
        let attributes = Attributes::parse(leading, report);
        let mut keys =
            Self { subject: subject.to_owned(), attributes, values: Vec::new(), garbled: false };
        let pieces = split(stream(rest), Some('='), report);
        let written: Vec<_> = pieces.iter().map(|piece| piece.tokens[0].to_string()).collect();
        let unused: Vec<_> =
            known.iter().copied().filter(|key| !written.iter().any(|it| it == key)).collect();
        for piece in pieces {
            keys.add(piece, known, &unused, report);
        }
        keys
    }

    fn add(
        &mut self,
        piece: Piece,
        known: &[&'static str],
        unused: &[&'static str],
        report: &mut Report,
    ) {
        let (key, tokens) = match &piece.tokens[..] {
            [TokenTree::Ident(key)] => (key, &[][..]),
            [TokenTree::Ident(key), equals, value @ ..] if is_punct(equals, '=') => (key, value),
            [TokenTree::Ident(key), value @ ..] => {
                report.error(&value[0], format!("a key is followed by `=`; write `{key} = ..`"));
                (key, if is_punct(&value[0], ':') { &value[1..] } else { value })
            }
            other => {
                self.garbled = true;
                return report.error(
                    stream(other),
                    format!("expected `key = value`; {}", suggest(None, "keys", known)),
                );
            }
        };
        let word = key.to_string();
        let name = known.iter().copied().find(|name| *name == word).or_else(|| {
            // Taking the slip for the key that it is nearest keeps the declaration whole.
            let guess = nearest(&word, unused.iter().copied());
            let advice =
                suggest(guess.or_else(|| nearest(&word, known.iter().copied())), "keys", known);
            report.error(key, format!("`{}` has no key `{word}`; {advice}", self.subject));
            self.garbled |= guess.is_none();
            guess
        });
        let Some(name) = name else { return };
        if self.values.iter().any(|(other, _)| *other == name) {
            return report.error(key, format!("`{name}` is given twice; remove one"));
        }
        if !matches!(name, "params" | "result" | "data")
            && let Some(stray) = piece.attributes.first()
        {
            report.error(stray, "docs and attributes of a declaration go before its first key");
        }
        self.values.push((
            name,
            Value { key: key.clone(), attributes: piece.attributes, tokens: tokens.to_vec() },
        ));
    }

    /// The key of that name as it was written, if it was.
    pub fn key(&self, name: &str) -> Option<Ident> {
        self.values.iter().find(|(key, _)| *key == name).map(|(_, value)| value.key.clone())
    }

    pub fn take(&mut self, name: &str) -> Option<Value> {
        let index = self.values.iter().position(|(key, _)| *key == name)?;
        Some(self.values.remove(index).1)
    }

    /// `example` is the key with a typical value.
    pub fn require(&mut self, example: &str, report: &mut Report) -> Option<Value> {
        let name = example.split(' ').next().unwrap_or(example);
        let value = self.take(name);
        if value.is_none() && !self.garbled {
            report.overall(format!("`{}` needs the key `{name}`; add `{example}`", self.subject));
        }
        value
    }

    /// A key whose value is a type. A mistake becomes the type, so that its uses stay quiet.
    pub fn require_type(&mut self, example: &str) -> Type {
        let name = example.split(' ').next().unwrap_or(example);
        match self.take(name) {
            Some(value) => value.into_type(),
            None => {
                let message = format!("`{}` needs the key `{name}`; add `{example}`", self.subject);
                Type::broken(compile_error(TokenStream::new(), message))
            }
        }
    }

    /// A key that stands alone, or is `true` or `false`.
    pub fn flag(&mut self, name: &str, report: &mut Report) -> bool {
        let Some(value) = self.take(name) else { return false };
        match value.literal() {
            Some(Lit::Bool(flag)) => flag.value,
            _ if value.tokens.is_empty() => true,
            _ => {
                value.refuse("`true` or `false`, or no value", report);
                false
            }
        }
    }
}

impl Value {
    /// Reports that the value is not `expected`.
    pub fn refuse(&self, expected: &str, report: &mut Report) {
        report.error(self, format!("`{}` takes {expected}", self.key));
    }

    fn or_refuse<T>(&self, parsed: Option<T>, expected: &str, report: &mut Report) -> Option<T> {
        if parsed.is_none() {
            self.refuse(expected, report);
        }
        parsed
    }

    pub fn literal(&self) -> Option<Lit> {
        syn::parse2(stream(&self.tokens)).ok()
    }

    pub fn string(&self, report: &mut Report) -> Option<LitStr> {
        let string = if let Some(Lit::Str(string)) = self.literal() { Some(string) } else { None };
        self.or_refuse(string, "a string literal, in double quotes", report)
    }

    /// A bare name. One in quotes is reported, and then taken all the same.
    pub fn name(&self, report: &mut Report) -> Option<Ident> {
        if let Some(Lit::Str(quoted)) = self.literal()
            && let Ok(name) = quoted.parse::<Ident>()
        {
            self.refuse(&format!("a name without quotes; write `{} = {name}`", self.key), report);
            return Some(name);
        }
        self.or_refuse(
            syn::parse2(stream(&self.tokens)).ok(),
            "a single name that is not a keyword",
            report,
        )
    }

    pub fn group(&self, delimiter: Delimiter) -> Option<&Group> {
        match &self.tokens[..] {
            [TokenTree::Group(group)] if group.delimiter() == delimiter => Some(group),
            _ => None,
        }
    }

    /// The contents of `{..}`.
    pub fn braces(&self, report: &mut Report) -> TokenStream {
        self.delimited(Delimiter::Brace, "a list in braces: `{ .. }`", report)
    }

    /// The elements of `[..]`.
    pub fn list(&self, report: &mut Report) -> Vec<Piece> {
        split(
            self.delimited(Delimiter::Bracket, "a list in brackets: `[..]`", report),
            None,
            report,
        )
    }

    fn delimited(&self, delimiter: Delimiter, expected: &str, report: &mut Report) -> TokenStream {
        self.or_refuse(self.group(delimiter), expected, report);
        match &self.tokens[..] {
            [TokenTree::Group(group)] => group.stream(),
            bare => stream(bare),
        }
    }

    pub fn into_type(self) -> Type {
        if let Some(Lit::Str(quoted)) = self.literal() {
            let message = format!(
                "`{0}` takes a name without quotes; write `{0} = {1}`",
                self.key,
                quoted.value()
            );
            return Type::broken(compile_error(quoted, message));
        }
        Type::parse(&self.tokens, &self.key)
    }
}

impl ToTokens for Value {
    fn to_tokens(&self, output: &mut TokenStream) {
        if self.tokens.is_empty() {
            self.key.to_tokens(output);
        }
        output.extend(self.tokens.iter().cloned());
    }
}
