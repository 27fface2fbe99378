//! Follows a path through the modules and imports of a crate, as the compiler does.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::names::{Binding, Meaning, Submodule};
use super::pieces::Visibility;
use super::scope::Scope;

/// What a path stands for.
#[derive(Clone)]
pub enum Target {
    Module(Rc<Scope>),
    /// A type from one of our macros.
    Declared,
    /// A function, a constant or a macro of this crate.
    Value,
    /// Any other item of this crate, or something within one.
    Item,
    /// Something of another crate, or of a prelude. The path starts with that crate's name.
    Foreign(Vec<String>),
    /// The source does not tell.
    Unknown,
    /// The path's last module certainly has no such name.
    Nothing,
}

#[derive(Clone)]
pub struct Resolution {
    pub target: Target,
    /// The modules that the way leads through, in order.
    pub way: Vec<Passage>,
}

#[derive(Clone)]
pub struct Passage {
    /// The module that is entered.
    pub module: Rc<[String]>,
    /// The module whose import leads there, unless the path itself does.
    pub importer: Option<Rc<[String]>>,
}

#[derive(Default)]
pub struct Resolver {
    /// Both tables keep alive what they know by its address.
    opened: HashMap<*const Submodule, (Rc<Submodule>, Vec<Rc<Scope>>)>,
    imports: HashMap<*const Binding, (Rc<Scope>, Resolution)>,
}

/// A name that is looked for.
struct Query<'a> {
    name: &'a str,
    /// Whether the path goes on after it, which it cannot after a function or a constant.
    is_prefix: bool,
    /// Globs may import each other in a circle.
    searched: HashSet<*const Scope>,
    /// Whether the search has passed a macro or a glob that may provide the name.
    is_in_doubt: bool,
}

impl From<Target> for Resolution {
    fn from(target: Target) -> Self {
        Self { target, way: Vec::new() }
    }
}

impl Resolver {
    /// What `path` stands for in `scope`. With `is_prefix` it must be something that has members.
    pub fn resolve(&mut self, scope: &Rc<Scope>, path: &[String], is_prefix: bool) -> Resolution {
        let mut found = Resolution::from(Target::Unknown);
        for (at, name) in path.iter().enumerate() {
            let is_prefix = is_prefix || at + 1 < path.len();
            let query =
                &mut Query { name, is_prefix, searched: HashSet::new(), is_in_doubt: false };
            let step = match (at, name.as_str(), &found.target) {
                (0, "", _) => Target::Foreign(Vec::new()).into(),
                (0, "crate" | "$crate", _) => Target::Module(scope.root()).into(),
                (0, "self", _) => Target::Module(scope.module()).into(),
                (0, "super", _) => parent_of(&scope.module()).into(),
                (0, ..) => self.in_scope(scope, query),
                (_, "super", Target::Module(module)) => parent_of(module).into(),
                (_, _, Target::Module(module)) => match self.member(module, &scope.path, query) {
                    Some(member) => member,
                    None if query.is_in_doubt => Target::Unknown.into(),
                    None => Target::Nothing.into(),
                },
                (_, _, Target::Foreign(start)) => {
                    Target::Foreign([start, &path[at..=at]].concat()).into()
                }
                (_, _, Target::Declared | Target::Value | Target::Item) => Target::Item.into(),
                (_, _, Target::Unknown | Target::Nothing) => Target::Unknown.into(),
            };
            found.way.extend(step.way);
            found.target = step.target;
        }
        found
    }

    /// The modules that the `mod` items of that name in `scope` stand for.
    pub fn submodules(&mut self, scope: &Rc<Scope>, name: &str) -> Vec<Rc<Scope>> {
        let named = scope.names().submodules.iter().filter(|submodule| submodule.name == name);
        named.flat_map(|submodule| self.open(scope, submodule)).collect()
    }

    pub(super) fn open(&mut self, scope: &Rc<Scope>, submodule: &Rc<Submodule>) -> Vec<Rc<Scope>> {
        let open = || (Rc::clone(submodule), scope.open(submodule));
        self.opened.entry(Rc::as_ptr(submodule)).or_insert_with(open).1.clone()
    }

    /// The first segment of a path. A block sees the names around it, and a module only its own.
    fn in_scope(&mut self, scope: &Rc<Scope>, query: &mut Query<'_>) -> Resolution {
        match (self.member(scope, &scope.path, query), &scope.parent) {
            (Some(found), _) => found,
            (None, Some(outer)) if scope.is_block => {
                // A glob that we cannot follow may hide the names further out. The standard
                // library's are no layer's.
                let is_standard = |glob: &&Binding| matches!(&glob.meaning, Meaning::Import(path) if path.first().is_some_and(|it| ["std", "core", "alloc"].contains(&&**it)));
                let mut globs = scope.names().globs.iter().filter(|glob| !is_standard(glob));
                if globs.all(|glob| !matches!(self.import(scope, glob).target, Target::Unknown)) {
                    self.in_scope(outer, query)
                } else {
                    Target::Unknown.into()
                }
            }
            (None, _) => Target::Foreign(vec![query.name.to_owned()]).into(),
        }
    }

    /// The name in `scope` that the module `viewer` can see.
    fn member(
        &mut self,
        scope: &Rc<Scope>,
        viewer: &[String],
        query: &mut Query<'_>,
    ) -> Option<Resolution> {
        query.searched.insert(Rc::as_ptr(scope)).then_some(())?;
        let is_visible = |binding: &&Binding| match binding.visibility {
            Visibility::Anywhere => true,
            Visibility::Parent => {
                viewer.starts_with(&scope.path[..scope.path.len().saturating_sub(1)])
            }
            Visibility::Private => viewer.starts_with(&scope.path),
        };
        let fits =
            |binding: &&Binding| !(query.is_prefix && matches!(binding.meaning, Meaning::Value));
        let own = Vec::from_iter(
            scope.names().by_name.get(query.name).into_iter().flatten().filter(fits),
        );
        // No other type can have a module's name, so any other binding of it is a value or a guess.
        let modules = Vec::from_iter(
            own.iter().copied().filter(|it| matches!(it.meaning, Meaning::Module(_))),
        );
        match (&modules[..], &own[..]) {
            ([], []) => {}
            ([only], _) | ([], [only]) => {
                let found = self.meaning(scope, only);
                if !(query.is_prefix && matches!(found.target, Target::Value)) {
                    return is_visible(only).then_some(found);
                }
            }
            // A `cfg` chooses between them.
            ([first, ..], _) => {
                let way = self.meaning(scope, first).way;
                return is_visible(first).then_some(Resolution { target: Target::Unknown, way });
            }
            ([], _) => return own.iter().any(is_visible).then(|| Target::Unknown.into()),
        }
        query.is_in_doubt |= scope.names().has_unknown_macro;
        let (mut matches, mut has_foreign_glob) = (Vec::new(), false);
        for glob in scope.names().globs.iter().filter(is_visible) {
            let Resolution { target, way } = self.import(scope, glob);
            query.is_in_doubt |= matches!(target, Target::Unknown);
            has_foreign_glob |= matches!(target, Target::Foreign(_));
            if let Target::Module(module) = target
                && let Some(found) = self.member(&module, &scope.path, query)
            {
                matches.push(Resolution { way: [way, found.way].concat(), ..found });
            }
        }
        // Several globs can only agree on one item. The most direct way to it is the one that counts.
        let found = matches.into_iter().min_by_key(|found| found.way.len())?;
        let may_come_directly = has_foreign_glob && matches!(found.target, Target::Foreign(_));
        let may_be_generated = scope.names().has_unknown_macro
            && !scope.is_block
            && *scope.path == *viewer
            && !matches!(found.target, Target::Module(_));
        Some(if may_come_directly || may_be_generated { Target::Unknown.into() } else { found })
    }

    fn meaning(&mut self, scope: &Rc<Scope>, binding: &Binding) -> Resolution {
        match &binding.meaning {
            Meaning::Import(_) => self.import(scope, binding),
            Meaning::Opaque => Target::Unknown.into(),
            Meaning::Declared => Target::Declared.into(),
            Meaning::Type => Target::Item.into(),
            Meaning::Value => Target::Value.into(),
            Meaning::Module(submodule) => {
                let module = scope.path.iter().chain([&submodule.name]).cloned().collect();
                let target = match &self.open(scope, submodule)[..] {
                    [only] => Target::Module(Rc::clone(only)),
                    _ => Target::Unknown,
                };
                Resolution { target, way: vec![Passage { module, importer: None }] }
            }
        }
    }

    fn import(&mut self, scope: &Rc<Scope>, binding: &Binding) -> Resolution {
        let (Meaning::Import(path), key) = (&binding.meaning, std::ptr::from_ref(binding)) else {
            return Target::Unknown.into();
        };
        if let Some((_, known)) = self.imports.get(&key) {
            return known.clone();
        }
        // An import does not see itself.
        self.imports.insert(key, (Rc::clone(scope), Target::Unknown.into()));
        let mut found = self.resolve(scope, path, false);
        for passage in &mut found.way {
            passage.importer.get_or_insert_with(|| Rc::clone(&scope.path));
        }
        self.imports.insert(key, (Rc::clone(scope), found.clone()));
        found
    }
}

fn parent_of(module: &Scope) -> Target {
    module.parent_module().map_or(Target::Unknown, Target::Module)
}
