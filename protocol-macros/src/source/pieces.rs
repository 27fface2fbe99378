//! Cuts tokens into items, statements, fields and arms, which is as far as an attribute reaches.
//!
//! This is no parser, since it must also read the arguments of macros. Where it cannot tell, it makes
//! a piece too long, so that code which is for tests alone is never taken for other code.

use super::tokens::{Group, Kind, Token};

/// A piece that begins with one of these words may have commas, as in a `where` clause.
const ITEM_WORDS: &[&str] = &[
    "async", "const", "enum", "extern", "fn", "impl", "let", "static", "struct", "trait", "type",
    "union", "unsafe",
];

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    /// Pairs of `#` and `[..]`.
    pub attributes: &'a [Token],
    pub visibility: Visibility,
    /// What follows the visibility.
    pub tokens: &'a [Token],
}

/// How far an item can be named.
#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Private,
    Parent,
    Anywhere,
}

/// The pieces of `tokens` that some build other than a test may have.
pub fn pieces(mut tokens: &[Token]) -> Vec<Piece<'_>> {
    while let [pound, bang, brackets, rest @ ..] = tokens
        && pound.is_punct('#')
        && bang.is_punct('!')
    {
        if brackets.group('[').is_some_and(|it| is_for_tests(&it.tokens)) {
            return Vec::new();
        }
        tokens = rest;
    }
    let mut found = Vec::new();
    while !tokens.is_empty() {
        let piece;
        (piece, tokens) = Piece::first_of(tokens);
        found.extend((!piece.is_for_tests()).then_some(piece));
    }
    found
}

impl<'a> Piece<'a> {
    /// The piece that `tokens` start with, and the tokens after it.
    pub fn first_of(tokens: &'a [Token]) -> (Self, &'a [Token]) {
        let attributes = tokens.chunks(2).take_while(|pair| starts_attribute(pair)).count();
        let (attributes, rest) = tokens.split_at(2 * attributes);
        let (visibility, rest) = Visibility::first_of(rest);
        let (tokens, rest) = rest.split_at(length(rest, !attributes.is_empty()));
        (Self { attributes, visibility, tokens }, rest)
    }

    /// What stands within the brackets of each attribute.
    pub fn attributes(self) -> impl Iterator<Item = &'a [Token]> {
        self.attributes.iter().filter_map(|token| Some(&*token.group('[')?.tokens))
    }

    /// Whether it may use any layer.
    pub fn is_exception(self) -> bool {
        let is_within = |token: &Token| {
            token.group('(').is_some_and(|it| it.tokens.iter().any(|it| it.is_word("allow_upward")))
        };
        self.attributes()
            .any(|attribute| is_named(attribute, "allow_upward") || attribute.iter().any(is_within))
    }

    pub fn is_for_tests(self) -> bool {
        self.attributes().any(is_for_tests)
    }

    /// The name and the arguments of the macro that it invokes, if it does nothing else.
    pub fn invocation(self) -> Option<(&'a str, &'a [Token])> {
        match self.tokens.split_at(path_length(self.tokens)) {
            ([.., name], [bang, Token { kind: Kind::Group(arguments), .. }, ..])
                if bang.is_punct('!') =>
            {
                Some((name.name()?, &arguments.tokens))
            }
            _ => None,
        }
    }
}

impl Visibility {
    fn first_of(tokens: &[Token]) -> (Self, &[Token]) {
        let [keyword, rest @ ..] = tokens else { return (Self::Private, tokens) };
        if !keyword.is_word("pub") {
            return (Self::Private, tokens);
        }
        let restriction = rest.first().and_then(|it| it.group('(')).map(|it| &*it.tokens);
        match restriction {
            Some([only]) if only.is_word("crate") => (Self::Anywhere, &rest[1..]),
            Some([only]) if only.is_word("self") => (Self::Private, &rest[1..]),
            Some([first, ..]) if first.is_word("super") || first.is_word("in") => {
                (Self::Parent, &rest[1..])
            }
            _ => (Self::Anywhere, rest),
        }
    }
}

/// For `cfg_if!` and `cfg_select!`, the branches that some build other than a test may take.
pub fn branches<'a>(name: &str, arguments: &'a [Token]) -> Option<Vec<&'a Group>> {
    ["cfg_if", "cfg_select"].contains(&name).then_some(())?;
    let mut possible = Vec::new();
    for branch in arguments.split_inclusive(|token| token.group('{').is_some()) {
        let Some((body, head)) = branch.split_last() else { continue };
        let attribute = head.iter().find_map(|token| token.group('[')?.tokens.get(1)?.group('('));
        let before_arrow = head.split(|token| token.is_punct('=')).next().unwrap_or_default();
        let holds = outside_tests(attribute.map_or(before_arrow, |predicate| &predicate.tokens));
        possible.extend(body.group('{').filter(|_| holds != Some(false)));
        if holds == Some(true) {
            break;
        }
    }
    Some(possible)
}

fn starts_attribute(tokens: &[Token]) -> bool {
    matches!(tokens, [pound, brackets, ..] if pound.is_punct('#') && brackets.group('[').is_some())
}

fn length(tokens: &[Token], has_attributes: bool) -> usize {
    let is_item = tokens.first().is_some_and(|it| ITEM_WORDS.iter().any(|word| it.is_word(word)));
    let mut open_angles = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::Punct(';') => return at + 1,
            Kind::Punct(',') if !is_item && open_angles == 0 => return at + 1,
            Kind::Punct('#') if at > 0 && !has_attributes && starts_attribute(&tokens[at..]) => {
                return at;
            }
            Kind::Punct('<') => open_angles += 1,
            Kind::Punct('>') => open_angles = open_angles.saturating_sub(1),
            _ if token.group('{').is_some() && !tokens.get(at + 1).is_some_and(continues) => {
                return at + 1;
            }
            _ => {}
        }
    }
    tokens.len()
}

/// Whether `next`, which follows a closing brace, belongs to the same piece.
fn continues(next: &Token) -> bool {
    matches!(next.kind, Kind::Punct(punct) if punct != '#')
        || next.group('{').is_some()
        || ["else", "in", "as", "if", "where"].iter().any(|word| next.is_word(word))
}

/// How many of `tokens` make up the path that they start with.
fn path_length(tokens: &[Token]) -> usize {
    let is_part = |(at, token): &(usize, &Token)| match token.kind {
        Kind::PathSeparator => true,
        Kind::Word(_) => *at == 0 || tokens[at - 1].is_separator(),
        _ => false,
    };
    tokens.iter().enumerate().take_while(is_part).count()
}

fn is_named(attribute: &[Token], name: &str) -> bool {
    attribute[..path_length(attribute)].last().is_some_and(|last| last.is_word(name))
}

fn is_for_tests(attribute: &[Token]) -> bool {
    match attribute {
        [name, predicate] if name.is_word("cfg") => {
            predicate.group('(').is_some_and(|it| outside_tests(&it.tokens) == Some(false))
        }
        _ => is_named(attribute, "test") || is_named(attribute, "bench"),
    }
}

/// The value of a `cfg` predicate in builds that are neither tests nor docs, if it has the same in all.
pub fn outside_tests(predicate: &[Token]) -> Option<bool> {
    let predicate = predicate.split(|token| token.is_punct(',')).next()?;
    let [name, operands] = predicate else {
        let [name] = predicate else { return None };
        return ["test", "doctest", "doc", "false"].contains(&name.name()?).then_some(false);
    };
    let operands = operands.group('(')?.tokens.split(|token| token.is_punct(','));
    let values = Vec::from_iter(operands.filter(|it| !it.is_empty()).map(outside_tests));
    let decided_by = |decisive: bool| match values.contains(&Some(decisive)) {
        true => Some(decisive),
        false => (!values.contains(&None)).then_some(!decisive),
    };
    match name.name()? {
        "all" => decided_by(false),
        "any" => decided_by(true),
        "not" => values.first()?.map(|value| !value),
        _ => None,
    }
}
