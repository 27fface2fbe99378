//! Every path that the code of a module has, in its blocks, its macros and its submodules.

use std::rc::Rc;

use super::imports::imports;
use super::names::{DECLARING_MACROS, Submodule};
use super::pieces::{Piece, branches, pieces};
use super::resolve::{Resolution, Resolver};
use super::scope::Scope;
use super::tokens::{Group, Kind, Position, Token};

/// A path in the source, and what it stands for.
pub struct Mention<'a> {
    pub scope: &'a Scope,
    pub position: Position,
    /// The path as it was written.
    pub text: String,
    pub resolution: Resolution,
    /// Whether it stands in one of our declarations, which checks the types that it uses.
    pub is_in_declaration: bool,
}

/// Gives `visit` each path in `module`, except in code for tests and under `#[allow_upward]`.
pub fn visit_mentions(
    resolver: &mut Resolver,
    module: &Rc<Scope>,
    visit: &mut dyn FnMut(Mention<'_>),
) {
    Search { resolver, visit }.scope(module, None);
}

struct Search<'s> {
    resolver: &'s mut Resolver,
    visit: &'s mut dyn FnMut(Mention<'_>),
}

/// Where some tokens stand.
#[derive(Clone, Copy)]
struct Place<'a> {
    scope: &'a Rc<Scope>,
    /// The outermost item around them, which has all the variables and generic parameters that they see.
    item: &'a [Token],
    is_in_declaration: bool,
    /// No variant is declared directly within parentheses.
    is_in_parentheses: bool,
    /// A lone name in an attribute is no item's.
    is_in_attribute: bool,
    /// A relative path in the body of a `macro_rules!` means whatever it means where that is invoked.
    is_in_macro_rules: bool,
}

impl Search<'_> {
    fn scope(&mut self, scope: &Rc<Scope>, around: Option<Place<'_>>) {
        for piece in pieces(&scope.tokens) {
            let own = Place {
                scope,
                item: piece.tokens,
                is_in_declaration: false,
                is_in_attribute: false,
                is_in_parentheses: false,
                is_in_macro_rules: false,
            };
            self.piece(piece, around.map_or(own, |around| Place { scope, ..around }));
        }
    }

    fn piece(&mut self, piece: Piece<'_>, place: Place<'_>) {
        if piece.is_exception() {
            return;
        }
        self.tokens(piece.attributes, Place { is_in_attribute: true, ..place });
        if let Some(imports) = imports(piece.tokens) {
            for import in imports {
                self.mention(&import.path, import.name.is_none(), import.position, place);
            }
        } else if let Some(written) = Submodule::of(piece).filter(|_| !place.is_in_macro_rules) {
            let known =
                place.scope.names().submodules.iter().find(|it| it.position == written.position);
            for module in
                self.resolver.open(place.scope, &known.cloned().unwrap_or_else(|| Rc::new(written)))
            {
                self.scope(&module, None);
            }
        } else {
            self.tokens(piece.tokens, place);
        }
    }

    fn tokens(&mut self, tokens: &[Token], place: Place<'_>) {
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            if let Kind::Group(group) = &token.kind {
                self.group(group, before, place);
            } else if token.is_separator() && !before.last().is_some_and(continues_path) {
                let names = tokens[at..]
                    .chunks(2)
                    .map_while(|pair| pair.get(1).filter(|_| pair[0].is_separator())?.name());
                self.mention(
                    &Vec::from_iter([""].into_iter().chain(names).map(str::to_owned)),
                    false,
                    token.start,
                    place,
                );
            } else if let Some(first) = token.name().filter(|first| starts_path(first, before)) {
                let rest = after
                    .chunks(2)
                    .map_while(|pair| pair.get(1).filter(|_| pair[0].is_separator())?.name());
                let path = Vec::from_iter([first].into_iter().chain(rest).map(str::to_owned));
                if (path.len() > 1
                    || !place.is_in_attribute && is_use_of_item(first, before, after, place))
                    && !is_generic_parameter(first, place.item)
                {
                    self.mention(&path, false, token.start, place);
                }
            }
        }
    }

    fn group(&mut self, group: &Group, before: &[Token], mut place: Place<'_>) {
        match before {
            [.., keyword, bang, _] if keyword.is_word("macro_rules") && bang.is_punct('!') => {
                place.is_in_macro_rules = true;
            }
            [.., name, bang] if bang.is_punct('!') => {
                match (name.name().unwrap_or_default(), &*group.tokens) {
                    ("stringify", _) => return,
                    ("include", [Token { kind: Kind::Text(path), .. }]) => {
                        return place
                            .scope
                            .included(path)
                            .into_iter()
                            .for_each(|file| self.scope(&file, None));
                    }
                    (name, arguments) if let Some(possible) = branches(name, arguments) => {
                        return possible
                            .into_iter()
                            .for_each(|branch| self.group(branch, &[], place));
                    }
                    // The attributes before a declaration's first key are those of the whole.
                    (name, keys) if DECLARING_MACROS.contains(&name) => {
                        if Piece::first_of(keys).0.is_for_tests() {
                            return;
                        }
                        place.is_in_declaration = name != "error_set";
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        place.is_in_parentheses = group.opener == '(';
        if group.opener == '{' {
            self.scope(&place.scope.block(&group.tokens), Some(place));
        } else {
            pieces(&group.tokens).into_iter().for_each(|piece| self.piece(piece, place));
        }
    }

    fn mention(&mut self, path: &[String], is_glob: bool, position: Position, place: Place<'_>) {
        if place.is_in_macro_rules && path.first().is_none_or(|first| first != "crate") {
            return;
        }
        (self.visit)(Mention {
            scope: place.scope,
            position,
            text: path.join("::") + if is_glob { "::*" } else { "" },
            resolution: self.resolver.resolve(place.scope, path, is_glob),
            is_in_declaration: place.is_in_declaration,
        });
    }
}

/// Whether a `::` after `previous` goes on with a path, and does not start one.
fn continues_path(previous: &Token) -> bool {
    let is_keyword =
        ["as", "dyn", "for", "impl", "in", "mut", "return"].iter().any(|it| previous.is_word(it));
    previous.is_punct('>') || previous.name().is_some() && !is_keyword
}

fn starts_path(word: &str, before: &[Token]) -> bool {
    match before {
        [.., first, second] if first.is_punct('.') && second.is_punct('.') => true,
        [.., dollar] if dollar.is_punct('$') => word == "crate",
        [.., previous] => !previous.is_separator() && !previous.is_punct('.'),
        [] => true,
    }
}

/// Whether a name that stands alone is certainly an item's, and no variable, field or variant.
fn is_use_of_item(name: &str, before: &[Token], after: &[Token], place: Place<'_>) -> bool {
    let item = place.item;
    if name.starts_with(char::is_uppercase) {
        // A variant is declared at the start of a piece, and an associated type after `type`.
        let is_declared = before.last().map_or(!place.is_in_parentheses, |previous| {
            ["type", "const", "fn", "struct", "enum", "mod"]
                .iter()
                .any(|word| previous.is_word(word))
        });
        let is_bound = after.first().is_some_and(|next| next.is_punct(':'))
            || before.last().is_some_and(|it| it.is_punct('<') || it.is_punct(','))
                && after.first().is_some_and(|next| next.is_punct('='));
        let is_constant = !name.contains(char::is_lowercase) && after.is_empty();
        (!is_declared || is_constant && !declares_variants(item)) && !is_bound
    } else {
        is_call(before, after) && is_only_called(name, item)
    }
}

fn is_call(before: &[Token], after: &[Token]) -> bool {
    after.first().is_some_and(|next| next.group('(').is_some())
        && !before.last().is_some_and(|previous| previous.is_word("fn"))
}

/// A variable of that name would be bound somewhere, and there it would not be called.
fn is_only_called(name: &str, tokens: &[Token]) -> bool {
    tokens.iter().enumerate().all(|(at, token)| match &token.kind {
        Kind::Group(group) => is_only_called(name, &group.tokens),
        _ if token.name() == Some(name) && starts_path(name, &tokens[..at]) => {
            tokens.get(at + 1).is_some_and(|next| next.group('(').is_some())
        }
        _ => true,
    })
}

fn declares_variants(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| match &token.kind {
        Kind::Group(group) => declares_variants(&group.tokens),
        _ => ["enum", "variants", "values"].iter().any(|word| token.is_word(word)),
    })
}

/// Whether `name` is among the generic parameters of anything in `tokens`.
fn is_generic_parameter(name: &str, tokens: &[Token]) -> bool {
    let opens_parameters = |before: &[Token]| match before {
        [.., keyword] if keyword.is_word("impl") => true,
        [.., key, equals, _] if key.is_word("name") && equals.is_punct('=') => true,
        [.., keyword, _] => {
            ["fn", "struct", "enum", "union", "trait", "type"].iter().any(|it| keyword.is_word(it))
        }
        _ => false,
    };
    let mut open_angles = 0;
    name.starts_with(char::is_uppercase)
        && tokens.iter().enumerate().any(|(at, token)| {
            match &token.kind {
                Kind::Group(group) => return is_generic_parameter(name, &group.tokens),
                Kind::Punct('<') if open_angles > 0 || opens_parameters(&tokens[..at]) => {
                    open_angles += 1;
                }
                Kind::Punct('>') if open_angles > 0 && !tokens[at - 1].is_punct('-') => {
                    open_angles -= 1;
                }
                _ => {}
            }
            let follows_list = || {
                tokens[at - 1].is_punct('<')
                    || tokens[at - 1].is_punct(',')
                    || tokens[at - 1].is_word("const")
            };
            open_angles == 1 && token.is_word(name) && follows_list()
        })
}
