//! What the items of a module or a block define and import.

use std::collections::HashMap;
use std::rc::Rc;

use heck::ToUpperCamelCase;

use super::imports::imports;
use super::pieces::{Piece, Visibility, branches, outside_tests, pieces};
use super::tokens::{Kind, Position, Token};

/// Our macros that declare one thing each.
pub const DECLARING_MACROS: &[&str] = &[
    "rpc",
    "notification",
    "entity",
    "tagged",
    "union",
    "brand",
    "string_enum",
    "int_enum",
    "error",
    "error_set",
];

#[derive(Default)]
pub struct Names {
    pub by_name: HashMap<String, Vec<Binding>>,
    pub globs: Vec<Binding>,
    pub submodules: Vec<Rc<Submodule>>,
    pub has_declare_block: bool,
    /// Whether a macro that is not ours stands among the items. It may define anything.
    pub has_unknown_macro: bool,
}

pub struct Binding {
    pub visibility: Visibility,
    pub meaning: Meaning,
}

pub enum Meaning {
    Module(Rc<Submodule>),
    Import(Vec<String>),
    /// A type or a trait.
    Type,
    /// A type from one of our macros.
    Declared,
    /// A function, a constant or a macro. No path goes on from these.
    Value,
    /// An import that is allowed as an exception, or a name that a macro may define.
    Opaque,
}

/// A `mod` item.
pub struct Submodule {
    pub name: String,
    pub position: Position,
    /// What its `path` attributes say, also those within a `cfg_attr` that is not for tests.
    pub paths: Vec<String>,
    /// Whether some build looks for it in the usual place.
    pub may_have_no_path: bool,
    pub body: Option<Rc<[Token]>>,
}

impl Names {
    /// `included` gives the tokens of the file that an `include!` names.
    pub fn of(tokens: &[Token], included: &dyn Fn(&str) -> Option<Rc<[Token]>>) -> Self {
        let mut names = Self::default();
        names.add_items(tokens, included);
        names
    }

    fn add_items(&mut self, tokens: &[Token], included: &dyn Fn(&str) -> Option<Rc<[Token]>>) {
        for piece in pieces(tokens) {
            match piece.invocation() {
                None => self.add_item(piece),
                Some(("layers", _)) => self.bind("layer", Visibility::Anywhere, Meaning::Type),
                Some(("protocol", _)) => {}
                Some(("declare", lines)) => {
                    self.has_declare_block = true;
                    self.add_items(lines, included);
                }
                Some((name, keys)) if DECLARING_MACROS.contains(&name) => self.add_declared(keys),
                Some(("include", [Token { kind: Kind::Text(path), .. }])) => match included(path) {
                    Some(items) => self.add_items(&items, &|_| None),
                    None => self.has_unknown_macro = true,
                },
                Some((name, arguments)) => {
                    self.has_unknown_macro = true;
                    self.add_items(arguments, included);
                    if let [first, rest @ ..] = arguments
                        && !rest.first().is_some_and(Token::is_separator)
                        && let Some(name) =
                            first.name().filter(|it| it.starts_with(char::is_uppercase))
                    {
                        self.bind(name, Visibility::Anywhere, Meaning::Opaque);
                    }
                    for branch in branches(name, arguments).into_iter().flatten() {
                        self.add_items(&branch.tokens, included);
                    }
                }
            }
        }
    }

    fn add_item(&mut self, piece: Piece<'_>) {
        let visibility = piece.visibility;
        for import in imports(piece.tokens).into_iter().flatten() {
            let meaning =
                if piece.is_exception() { Meaning::Opaque } else { Meaning::Import(import.path) };
            match import.name {
                Some(name) => self.bind(&name, visibility, meaning),
                None => self.globs.push(Binding { visibility, meaning }),
            }
        }
        if let Some(submodule) = Submodule::of(piece).map(Rc::new) {
            self.bind(&submodule.name, visibility, Meaning::Module(Rc::clone(&submodule)));
            self.submodules.push(submodule);
        } else if let Some((name, meaning)) = definition(piece.tokens) {
            self.bind(name, visibility, meaning);
        }
    }

    fn add_declared(&mut self, keys: &[Token]) {
        let value_of = |key: &str| {
            let is_key = |it: &&[Token]| it[0].is_word(key) && it[1].is_punct('=');
            keys.windows(3).find(is_key).map(|it| &it[2])
        };
        let written = value_of("name").and_then(Token::name).map(str::to_owned);
        let method = value_of("method").and_then(Token::text);
        let Some(name) = written.or(method.map(ToUpperCamelCase::to_upper_camel_case)) else {
            return;
        };
        let suffixes: &[_] = match (method, value_of("data")) {
            (Some(_), _) => &["", "Params", "Result", "Errors"],
            (None, Some(_)) => &["", "Data"],
            (None, None) => &[""],
        };
        for suffix in suffixes {
            self.bind(&format!("{name}{suffix}"), Visibility::Anywhere, Meaning::Declared);
        }
    }

    fn bind(&mut self, name: &str, visibility: Visibility, meaning: Meaning) {
        self.by_name.entry(name.to_owned()).or_default().push(Binding { visibility, meaning });
    }
}

/// The name that `item` defines, unless it is a module or an import.
fn definition(item: &[Token]) -> Option<(&str, Meaning)> {
    let header = item.iter().filter(|token| token.text().is_none() && !token.is_punct('!'));
    let words = Vec::from_iter(header.map_while(Token::name));
    let is_qualifier = |word: &&&str| ["async", "unsafe", "safe"].contains(word);
    match words[words.iter().take_while(is_qualifier).count()..] {
        ["extern", "crate", "self", "as", name] => {
            Some((name, Meaning::Import(vec!["crate".into()])))
        }
        ["extern", "crate", krate, "as", name] | ["extern", "crate", krate @ name] => {
            Some((name, Meaning::Import(vec![String::new(), krate.into()])))
        }
        ["struct" | "enum" | "union" | "trait" | "type", name, ..] => Some((name, Meaning::Type)),
        ["const" | "static" | "extern" | "fn" | "macro_rules", .., name] => {
            Some((name, Meaning::Value))
        }
        _ => None,
    }
}

impl Submodule {
    pub fn of(piece: Piece<'_>) -> Option<Self> {
        let [keyword, name, after, ..] = piece.tokens else { return None };
        keyword.is_word("mod").then_some(())?;
        Some(Self {
            name: name.name()?.to_owned(),
            position: name.start,
            paths: piece.attributes().flat_map(paths_in).collect(),
            may_have_no_path: !piece
                .attributes()
                .any(|it| it.first().is_some_and(|key| key.is_word("path"))),
            body: after.group('{').map(|body| Rc::clone(&body.tokens)),
        })
    }
}

fn paths_in(attribute: &[Token]) -> Vec<String> {
    match attribute {
        [key, _, value] if key.is_word("path") => {
            value.text().map(str::to_owned).into_iter().collect()
        }
        [key, arguments] if key.is_word("cfg_attr") => {
            let arguments = arguments.group('(').map(|it| &*it.tokens).unwrap_or_default();
            let may_hold = outside_tests(arguments) != Some(false);
            arguments
                .split(|token| token.is_punct(','))
                .skip(1)
                .filter(|_| may_hold)
                .flat_map(paths_in)
                .collect()
        }
        _ => Vec::new(),
    }
}
