//! `use` declarations, flattened to one import for each name.

use super::tokens::{Kind, Token};

pub struct Import {
    pub path: Vec<String>,
    /// The name that it brings into scope. A glob has none.
    pub name: Option<String>,
    pub is_public: bool,
}

/// The imports among `tokens`, without those of the blocks within.
pub fn imports(tokens: &[Token]) -> Vec<Import> {
    let mut found = Vec::new();
    for (at, _) in tokens.iter().enumerate().filter(|(_, token)| token.is_word("use")) {
        let tree = tokens[at + 1..].split(|token| token.is_punct(';')).next().unwrap_or_default();
        // `pub` stands right before `use`, or before a group such as `(crate)`.
        let is_public = tokens[at.saturating_sub(2)..at].iter().any(|token| token.is_word("pub"));
        flatten(tree, Vec::new(), is_public, &mut found);
    }
    found
}

fn flatten(tree: &[Token], mut path: Vec<String>, is_public: bool, found: &mut Vec<Import>) {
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
                let branches = group.tokens.split(|token| token.is_punct(','));
                for branch in branches.filter(|branch| !branch.is_empty()) {
                    flatten(branch, path.clone(), is_public, found);
                }
                return;
            }
            Kind::PathSeparator | Kind::Punct(_) | Kind::Text(_) | Kind::Other => {}
        }
    }
    found.push(Import { path, name, is_public });
}
