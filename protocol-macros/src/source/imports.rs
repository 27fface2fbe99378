//! `use` declarations, flattened to one import for each name.

use super::tokens::{Kind, Position, Token};

pub struct Import {
    /// A path that starts with `::` has an empty first segment.
    pub path: Vec<String>,
    /// The name that it brings into scope. A glob has none.
    pub name: Option<String>,
    /// Where its own branch of the declaration starts.
    pub position: Position,
}

/// The imports of a `use` declaration, if `item` is one.
pub fn imports(item: &[Token]) -> Option<Vec<Import>> {
    let (_, tree) = item.split_first().filter(|(keyword, _)| keyword.is_word("use"))?;
    let mut found = Vec::new();
    flatten(tree, Vec::new(), &mut found);
    Some(found)
}

fn flatten(tree: &[Token], mut path: Vec<String>, found: &mut Vec<Import>) {
    let Some(first) = tree.first() else { return };
    if first.is_separator() {
        path.push(String::new());
    }
    let mut name = path.last().cloned();
    for (at, token) in tree.iter().enumerate() {
        match &token.kind {
            Kind::Word(word) if word == "as" => {
                name = tree.get(at + 1).and_then(Token::name).map(str::to_owned);
                break;
            }
            Kind::Word(word) if word == "self" && !path.is_empty() => {}
            Kind::Word(_) => {
                name = token.name().map(str::to_owned);
                path.extend(name.clone());
            }
            Kind::Punct('*') => name = None,
            Kind::Group(group) => {
                for branch in group.tokens.split(|token| token.is_punct(',')) {
                    flatten(branch, path.clone(), found);
                }
                return;
            }
            // A variable of a `macro_rules!` may stand for any path.
            Kind::Punct('$') if !tree.get(at + 1).is_some_and(|it| it.is_word("crate")) => return,
            Kind::PathSeparator | Kind::Punct(_) | Kind::Text(_) | Kind::Other => {}
        }
    }
    found.push(Import { path, name, position: first.start });
}
