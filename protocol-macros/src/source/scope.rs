//! A crate's modules and blocks, and the files that they lie in.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use proc_macro2::Span;

use super::names::{Names, Submodule};
use super::pieces::Piece;
use super::tokens::{Kind, Position, Token, tokenize};

/// A module, or a block within one.
pub struct Scope {
    pub(super) tokens: Rc<[Token]>,
    pub file: Rc<Path>,
    /// The names of the modules from the crate's root down to it.
    pub path: Rc<[String]>,
    pub(super) parent: Option<Rc<Scope>>,
    pub(super) is_block: bool,
    /// Where the files of its submodules lie.
    folder: Rc<Path>,
    /// What a `#[path]` in it is relative to.
    path_base: Rc<Path>,
    names: OnceCell<Names>,
}

/// Why the module around a macro cannot be had.
pub enum Lost {
    /// The compiler names no file, as in an editor or a doctest.
    NoFile,
    /// No chain of `mod` lines leads to the macro in this file.
    NoWayTo(PathBuf),
}

impl Scope {
    /// The module in which a macro has `span` among its arguments.
    pub fn around(span: Span) -> Result<Rc<Self>, Lost> {
        let span = proc_macro::is_available().then(|| span.unwrap()).ok_or(Lost::NoFile)?;
        let file = span.local_file().filter(|file| file.is_file()).ok_or(Lost::NoFile)?;
        // A macro runs within the compiler, whose arguments name the crate's root.
        let mut arguments = std::env::args_os().map(PathBuf::from);
        let root = arguments.find(|argument| argument.extension().is_some_and(|it| it == "rs"));
        let root = Self::root_at(&root.ok_or(Lost::NoFile)?);
        let position = (span.line(), span.column());
        root.and_then(|root| root.find(&file, position)).ok_or(Lost::NoWayTo(file))
    }

    pub fn root_at(file: &Path) -> Option<Rc<Self>> {
        Self::read(file, file.parent()?, Rc::default(), None)
    }

    fn read(
        file: &Path,
        folder: &Path,
        path: Rc<[String]>,
        parent: Option<Rc<Self>>,
    ) -> Option<Rc<Self>> {
        Some(Rc::new(Self {
            tokens: read_tokens(file)
                .filter(|_| parent.as_ref().is_none_or(|it| !it.lies_within(file)))?,
            file: file.into(),
            path,
            parent,
            is_block: false,
            folder: folder.into(),
            path_base: file.parent()?.into(),
            names: OnceCell::new(),
        }))
    }

    /// A file that leads to itself would never end. The compiler reports that.
    fn lies_within(&self, file: &Path) -> bool {
        let file = file.canonicalize().ok();
        let mut outward = std::iter::successors(Some(self), |scope| scope.parent.as_deref());
        outward.any(|scope| scope.file.canonicalize().ok() == file)
    }

    fn find(self: &Rc<Self>, file: &Path, position: Position) -> Option<Rc<Self>> {
        // Opening only the files on the way keeps this quick in a large crate.
        let may_lead_there = |submodule: &Submodule| {
            submodule.body.is_some()
                || !submodule.paths.is_empty()
                || file.with_extension("").starts_with(self.folder.join(&submodule.name))
        };
        let submodules = self.all_submodules().into_iter().filter(may_lead_there);
        let within =
            submodules.flat_map(|it| self.open(&it)).find_map(|it| it.find(file, position));
        within.or_else(|| {
            (*self.file == *file && holds(&self.tokens, position)).then(|| Rc::clone(self))
        })
    }

    /// Those for tests too, since the macro may stand in one.
    fn all_submodules(&self) -> Vec<Submodule> {
        let (mut found, mut rest) = (Vec::new(), &*self.tokens);
        while !rest.is_empty() {
            let piece;
            (piece, rest) = Piece::first_of(rest);
            found.extend(Submodule::of(piece));
        }
        found
    }

    /// The module that a `mod` item of this scope stands for. `cfg_attr` can give it several files.
    pub(super) fn open(self: &Rc<Self>, submodule: &Submodule) -> Vec<Rc<Self>> {
        let path: Rc<[String]> = self.path.iter().chain([&submodule.name]).cloned().collect();
        let folder = self.folder.join(&submodule.name);
        let mut written = submodule.paths.iter().map(|path| self.path_base.join(path));
        let parent = Some(Rc::clone(self));
        if let Some(body) = &submodule.body {
            let folder: Rc<Path> = written.next().unwrap_or(folder).into();
            let path_base = Rc::clone(&folder);
            return vec![Rc::new(Self {
                path,
                is_block: false,
                folder,
                path_base,
                ..self.inner(body)
            })];
        }
        let read =
            |file: &Path, folder: &Path| Self::read(file, folder, Rc::clone(&path), parent.clone());
        let usual_files = [folder.with_extension("rs"), folder.join("mod.rs")];
        let usual = usual_files
            .iter()
            .filter(|_| submodule.may_have_no_path)
            .find_map(|file| read(file, &folder));
        usual.into_iter().chain(written.filter_map(|file| read(&file, file.parent()?))).collect()
    }

    pub(super) fn block(self: &Rc<Self>, tokens: &Rc<[Token]>) -> Rc<Self> {
        Rc::new(self.inner(tokens))
    }

    /// The file that `include!(path)` reads here, as a block.
    pub(super) fn included(self: &Rc<Self>, path: &str) -> Option<Rc<Self>> {
        let file = self.file.with_file_name(path);
        let tokens = read_tokens(&file).filter(|_| !self.lies_within(&file))?;
        Some(Rc::new(Self { file: file.into(), ..self.inner(&tokens) }))
    }

    fn inner(self: &Rc<Self>, tokens: &Rc<[Token]>) -> Self {
        Self {
            tokens: Rc::clone(tokens),
            file: Rc::clone(&self.file),
            path: Rc::clone(&self.path),
            parent: Some(Rc::clone(self)),
            is_block: true,
            folder: Rc::clone(&self.folder),
            path_base: Rc::clone(&self.path_base),
            names: OnceCell::new(),
        }
    }

    pub(super) fn names(&self) -> &Names {
        let included = |path: &str| read_tokens(&self.file.with_file_name(path));
        self.names.get_or_init(|| Names::of(&self.tokens, &included))
    }

    /// The scope itself, or the module around a block.
    pub(super) fn module(self: &Rc<Self>) -> Rc<Self> {
        self.parent.as_ref().filter(|_| self.is_block).map_or_else(|| Rc::clone(self), Self::module)
    }

    pub(super) fn root(self: &Rc<Self>) -> Rc<Self> {
        self.parent.as_ref().map_or_else(|| Rc::clone(self), Self::root)
    }

    /// The module that this one is declared in.
    pub fn parent_module(&self) -> Option<Rc<Self>> {
        self.parent.as_ref().map(Self::module)
    }

    pub fn submodule_names(&self) -> Vec<&str> {
        self.names().submodules.iter().map(|submodule| submodule.name.as_str()).collect()
    }

    /// Whether a `declare!` is written among its items.
    pub fn has_declare_block(&self) -> bool {
        self.names().has_declare_block
    }

    /// Whether it is certain that no `declare!` stands among its items.
    pub fn lacks_declare_block(&self) -> bool {
        let names = self.names();
        !names.has_declare_block && !names.has_unknown_macro
    }
}

fn read_tokens(file: &Path) -> Option<Rc<[Token]>> {
    tokenize(&std::fs::read_to_string(file).ok()?)
}

fn holds(tokens: &[Token], position: Position) -> bool {
    tokens.iter().take_while(|token| token.start <= position).last().is_some_and(|token| {
        token.start == position
            || matches!(&token.kind, Kind::Group(group) if holds(&group.tokens, position))
    })
}
