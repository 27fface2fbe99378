//! A file as token trees that know their lines, which the compiler's own do not when a macro parses them.

use std::rc::Rc;

use rustc_lexer::{LiteralKind, TokenKind};

/// A line and a column, both from 1.
pub type Position = (usize, usize);

pub struct Token {
    pub kind: Kind,
    pub start: Position,
}

pub enum Kind {
    /// A name or a keyword. A raw one keeps its `r#`.
    Word(String),
    /// A string literal, without its quotes.
    Text(String),
    /// `::`.
    PathSeparator,
    Punct(char),
    Group(Group),
    /// A lifetime, or a literal of another kind.
    Other,
}

pub struct Group {
    pub opener: char,
    pub tokens: Rc<[Token]>,
}

impl Token {
    pub fn is_word(&self, word: &str) -> bool {
        matches!(&self.kind, Kind::Word(own) if own == word)
    }

    pub fn is_punct(&self, punct: char) -> bool {
        matches!(self.kind, Kind::Punct(own) if own == punct)
    }

    pub const fn is_separator(&self) -> bool {
        matches!(self.kind, Kind::PathSeparator)
    }

    pub fn text(&self) -> Option<&str> {
        if let Kind::Text(text) = &self.kind { Some(text) } else { None }
    }

    /// The word, without any `r#`.
    pub fn name(&self) -> Option<&str> {
        if let Kind::Word(word) = &self.kind { Some(word.trim_start_matches("r#")) } else { None }
    }

    pub fn group(&self, opener: char) -> Option<&Group> {
        match &self.kind {
            Kind::Group(group) if group.opener == opener => Some(group),
            _ => None,
        }
    }
}

/// The tokens of `source`, unless its brackets do not match. The compiler reports that itself.
pub fn tokenize(source: &str) -> Option<Rc<[Token]>> {
    let mut open: Vec<(char, Position, Vec<Token>)> = Vec::new();
    let mut tokens = Vec::new();
    let mut rest = source.trim_start_matches('\u{feff}');
    let mut position = (1, 1);
    while !rest.is_empty() {
        let (lexed, text) = first_token(rest);
        let start = position;
        rest = &rest[text.len()..];
        position = text.chars().fold(position, |(line, column), character| {
            if character == '\n' { (line + 1, 1) } else { (line, column + 1) }
        });
        let first = text.chars().next()?;
        let kind = match lexed {
            TokenKind::Whitespace | TokenKind::LineComment | TokenKind::BlockComment { .. } => {
                continue;
            }
            TokenKind::OpenParen | TokenKind::OpenBracket | TokenKind::OpenBrace => {
                open.push((first, start, std::mem::take(&mut tokens)));
                continue;
            }
            TokenKind::CloseParen | TokenKind::CloseBracket | TokenKind::CloseBrace => {
                let (opener, start, outer) = open.pop()?;
                let inner = std::mem::replace(&mut tokens, outer).into();
                tokens.push(Token { kind: Kind::Group(Group { opener, tokens: inner }), start });
                continue;
            }
            TokenKind::Ident | TokenKind::RawIdent => Kind::Word(text.to_owned()),
            TokenKind::Literal {
                kind: LiteralKind::Str { .. } | LiteralKind::RawStr { .. },
                ..
            } => Kind::Text(
                text.trim_start_matches(['c', 'r']).trim_matches('#').trim_matches('"').to_owned(),
            ),
            TokenKind::Literal { .. } | TokenKind::Lifetime { .. } => Kind::Other,
            _ if text == "::" => Kind::PathSeparator,
            _ => Kind::Punct(first),
        };
        tokens.push(Token { kind, start });
    }
    open.is_empty().then(|| tokens.into())
}

fn first_token(source: &str) -> (TokenKind, &str) {
    if source.starts_with("::") {
        return (TokenKind::Colon, &source[..2]);
    }
    // The lexer is older than raw C strings, which differ from other raw strings only in their `c`.
    let prefix = usize::from(source.starts_with("cr\"") || source.starts_with("cr#"));
    let token = rustc_lexer::first_token(&source[prefix..]);
    (token.kind, &source[..prefix + token.len])
}
