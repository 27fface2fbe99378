//! A module's tokens, and the way to its submodules.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use proc_macro2::Span;

use super::imports::imports;
use super::tokens::{Group, Kind, Position, Token, tokenize};

const MOST_LEVELS: usize = 64;

/// The macros that are known to define no module that a user would name.
const OUR_MACROS: [&str; 12] = [
    "layers",
    "declare",
    "protocol",
    "rpc",
    "notification",
    "entity",
    "tagged",
    "union",
    "brand",
    "string_enum",
    "error",
    "error_set",
];

#[derive(Clone)]
pub struct Module {
    tokens: Rc<[Token]>,
    file: Rc<Path>,
    /// Where the files of its submodules lie.
    folder: PathBuf,
    /// What a `#[path]` in it is relative to.
    path_base: PathBuf,
    parent: Option<Rc<Module>>,
}

/// A `mod` item.
struct Submodule<'a> {
    name: &'a str,
    path_attribute: Option<&'a str>,
    body: Option<&'a Group>,
}

impl Module {
    /// The module in which a macro has `span` among its arguments. There is none in an editor, a
    /// doctest, a function, or a file that no `mod` line leads to.
    pub fn around(span: Span) -> Option<Self> {
        let span = proc_macro::is_available().then(|| span.unwrap())?;
        // A macro runs within the compiler, whose arguments name the crate's root.
        let mut arguments = std::env::args_os().map(PathBuf::from);
        let root = arguments.find(|argument| argument.extension().is_some_and(|it| it == "rs"))?;
        let root = Self::read(&root, root.parent()?, None)?;
        root.find(&span.local_file()?, (span.line(), span.column()))
    }

    fn find(self, file: &Path, position: Position) -> Option<Self> {
        let holds_position = |call: &[Token]| match &call[1].kind {
            Kind::Group(arguments) if call[0].is_punct('!') => {
                arguments.tokens.iter().any(|token| token.start == position)
            }
            _ => false,
        };
        if *self.file == *file && self.tokens.windows(2).any(holds_position) {
            return Some(self);
        }
        // Opening only the files on the way keeps this quick in a large crate.
        let may_lead_there = |submodule: &&Submodule<'_>| {
            submodule.body.is_some()
                || submodule.path_attribute.is_some()
                || file.with_extension("").starts_with(self.folder.join(submodule.name))
        };
        let submodules = self.submodules();
        submodules.iter().filter(may_lead_there).find_map(|it| self.open(it)?.find(file, position))
    }

    fn read(file: &Path, folder: &Path, parent: Option<&Self>) -> Option<Self> {
        // A file that names itself as its own submodule would never end. The compiler reports that.
        if std::iter::successors(parent, |it| it.parent()).count() > MOST_LEVELS {
            return None;
        }
        Some(Self {
            tokens: tokenize(&std::fs::read_to_string(file).ok()?)?,
            file: file.into(),
            folder: folder.to_owned(),
            path_base: file.parent()?.to_owned(),
            parent: parent.cloned().map(Rc::new),
        })
    }

    pub fn parent(&self) -> Option<&Self> {
        self.parent.as_deref()
    }

    pub fn root(&self) -> &Self {
        self.parent().map_or(self, Self::root)
    }

    fn submodules(&self) -> Vec<Submodule<'_>> {
        let mut found = Vec::new();
        let mut path_attribute = None;
        for (at, token) in self.tokens.iter().enumerate() {
            if let Some([key, _, Token { kind: Kind::Text(path), .. }]) =
                token.group('[').map(|it| &*it.tokens)
                && key.is_word("path")
            {
                path_attribute = Some(path.as_str());
            } else if let [keyword, name, after, ..] = &self.tokens[at..]
                && keyword.is_word("mod")
                && let Some(name) = name.name()
            {
                found.push(Submodule {
                    name,
                    path_attribute: path_attribute.take(),
                    body: after.group('{'),
                });
            }
        }
        found
    }

    fn open(&self, submodule: &Submodule<'_>) -> Option<Self> {
        let path = match submodule.path_attribute {
            Some(path) => self.path_base.join(path),
            None => self.folder.join(submodule.name),
        };
        match (submodule.body, submodule.path_attribute) {
            (Some(body), _) => Some(Self {
                tokens: Rc::clone(&body.tokens),
                file: Rc::clone(&self.file),
                folder: path.clone(),
                path_base: path,
                parent: Some(Rc::new(self.clone())),
            }),
            (None, Some(_)) => Self::read(&path, path.parent()?, Some(self)),
            (None, None) => [path.with_extension("rs"), path.join("mod.rs")]
                .iter()
                .find_map(|file| Self::read(file, &path, Some(self))),
        }
    }

    pub fn submodule_names(&self) -> Vec<&str> {
        self.submodules().iter().map(|submodule| submodule.name).collect()
    }

    /// The submodule of that name, unless `cfg` chooses between several.
    pub fn submodule(&self, name: &str) -> Option<Self> {
        match &Vec::from_iter(self.submodules().into_iter().filter(|it| it.name == name))[..] {
            [only] => self.open(only),
            _ => None,
        }
    }

    /// The names of the macros that stand among its items.
    pub fn invoked_macros(&self) -> impl Iterator<Item = &str> {
        let is_call = |it: &&[Token]| it[1].is_punct('!') && matches!(it[2].kind, Kind::Group(_));
        self.tokens.windows(3).filter(is_call).filter_map(|call| call[0].name())
    }

    /// Whether `name` may be one of this crate's modules here. It is `false` only if that is certain.
    pub fn may_have_module(&self, name: &str) -> bool {
        self.may_provide(name, false)
    }

    fn may_provide(&self, name: &str, only_public: bool) -> bool {
        let imports = imports(&self.tokens);
        let may_be_in = |path: &[String]| match path {
            [] => true,
            [.., last] if last == "layer" => false,
            [only] | [_, only]
                if (path.len() == 1 || path[0] == "self")
                    && self.submodule_names().contains(&&**only) =>
            {
                self.submodule(only).is_none_or(|inner| inner.may_provide(name, true))
            }
            // Any other start is another crate's name.
            [first, ..] => {
                ["self", "super", "crate"].contains(&&**first)
                    || self.submodule_names().contains(&&**first)
                    || imports.iter().any(|import| import.name.as_ref() == Some(first))
            }
        };
        let mut visible = imports.iter().filter(|import| import.is_public || !only_public);
        self.submodule_names().contains(&name)
            || self.invoked_macros().any(|invoked| !OUR_MACROS.contains(&invoked))
            || visible.any(|import| {
                import.name.as_ref().map_or_else(|| may_be_in(&import.path), |it| it == name)
            })
    }
}
