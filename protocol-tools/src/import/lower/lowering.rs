//! The state of the work: which schemas have declarations, and which names are taken.

use std::collections::{HashMap, HashSet};

use moltzap_protocol::schema::Bundle;
use moltzap_protocol::schema::graph::{Constraint, Graph, Kind, NodeId};

use crate::import::model::{Body, Declaration, DeclarationId, Notes, Type};
use crate::import::names::{Scope, pascal_case, unreserved};

/// How many nameless types may lie within one another.
const MOST_LEVELS: usize = 130;

/// The name that a type gets if it needs one.
#[derive(Clone, Copy)]
pub struct Place<'n> {
    pub name: &'n str,
    /// Whether the name goes to the whole type in any case, so that no part of it can have it.
    pub is_taken: bool,
}

impl<'n> Place<'n> {
    pub const fn free(name: &'n str) -> Self {
        Self { name, is_taken: false }
    }

    pub const fn taken(name: &'n str) -> Self {
        Self { name, is_taken: true }
    }
}

pub struct Lowering<'a> {
    pub graph: &'a Graph,
    /// Whether the bundle was declared with the DSL, and so can be said in it exactly.
    pub is_native: bool,
    pub keeps_unknown_members: bool,
    pub declarations: Vec<Declaration>,
    pub names: Scope,
    /// Each cause of a difference, with its place.
    pub differences: Vec<(String, String)>,
    /// The union of every kind but one, by that kind.
    pub complements: HashMap<Kind, Type>,
    definition_names: HashMap<NodeId, String>,
    types: HashMap<NodeId, Type>,
    /// The definitions that have been mentioned, and have no body yet.
    unfinished: Vec<(NodeId, DeclarationId)>,
    /// The nameless schemas that are being lowered, each within the one before.
    open: Vec<NodeId>,
}

impl<'a> Lowering<'a> {
    /// Each definition but the `inlined` ones gets its name at once, whether or not it is imported.
    pub fn new(bundle: &'a Bundle, inlined: &HashSet<NodeId>, keeps_unknown_members: bool) -> Self {
        let (graph, mut names) = (bundle.graph(), Scope::default());
        for catalog in bundle.catalogs().keys() {
            names.claim(&pascal_case(catalog), "");
        }
        let mut definitions =
            Vec::from_iter(graph.definitions().filter(|(_, id)| !inlined.contains(id)));
        definitions.sort_by_key(|(name, _)| pascal_case(name) != *name);
        let name = |(name, id)| (id, names.claim(&unreserved(pascal_case(name)), ""));
        Self {
            graph,
            is_native: bundle.origin().is_none(),
            keeps_unknown_members,
            declarations: Vec::new(),
            definition_names: definitions.into_iter().map(name).collect(),
            names,
            differences: Vec::new(),
            complements: HashMap::new(),
            types: HashMap::new(),
            unfinished: Vec::new(),
            open: Vec::new(),
        }
    }

    /// The Rust name of the first definition that `node` is or stands for.
    pub fn rust_name(&self, node: NodeId) -> Option<&str> {
        self.graph.chain(node).find_map(|id| self.definition_names.get(&id)).map(String::as_str)
    }

    /// The type of a definition. Its body is made later, which keeps the stack shallow.
    pub fn definition(&mut self, node: NodeId) -> Type {
        if let Some(known) = self.types.get(&node) {
            return known.clone();
        }
        let name = self.definition_names.get(&node).cloned().unwrap_or_else(|| {
            self.claim(&format!(
                "{}Tuple",
                pascal_case(self.graph.name_of(node).unwrap_or_default())
            ))
        });
        let about = self.graph.node(node).about();
        let mut notes = Notes::of(about);
        let title = about.title.clone().filter(|title| title.contains(' '));
        notes.description = notes.description.or(title);
        let id = self.push(name, notes, Body::Alias(Type::any()));
        self.unfinished.push((node, id));
        self.types.insert(node, Type::Declared(id));
        Type::Declared(id)
    }

    /// Gives each definition that has been mentioned its body.
    pub fn finish_definitions(&mut self) {
        while let Some((node, id)) = self.unfinished.pop() {
            let name = self.declarations[id].name.clone();
            self.declarations[id].body = self.body_of_definition(node, &name);
            self.describe_choices(id, self.graph.node(node).about());
        }
    }

    /// The type of `node`. If that needs a declaration and has none, it is called `name`.
    pub fn ty(&mut self, node: NodeId, name: &str) -> Type {
        if let Some(named) = self.graph.chain(node).find(|id| self.graph.node(*id).name().is_some())
        {
            return self.definition(named);
        }
        if let Some(known) = self.types.get(&node) {
            return known.clone();
        }
        if self.open.contains(&node) {
            // An intersection of recursive types holds itself, and has no name to do so by.
            let name = self.claim(name);
            let id = self.push(name, Notes::default(), Body::Alias(Type::any()));
            self.types.insert(node, Type::Declared(id));
            return Type::Declared(id);
        }
        if self.open.len() == MOST_LEVELS {
            return self.loosened(name, "a type that is nested this deep is any JSON");
        }
        self.open.push(node);
        let body = self.body(node, Place::free(name));
        self.open.pop();
        if let Some(&Type::Declared(id)) = self.types.get(&node) {
            self.declarations[id].body = body;
            return Type::Declared(id);
        }
        let ty = self.declare(name, body);
        self.types.insert(node, ty.clone());
        ty
    }

    /// The type that `body` is. Unless that is a mere alias, it is declared as `name`.
    pub fn declare(&mut self, name: &str, body: Body) -> Type {
        match body {
            Body::Alias(ty) => ty,
            body => {
                let name = self.claim(name);
                Type::Declared(self.push(name, Notes::default(), body))
            }
        }
    }

    /// The type of a method's params or result, or of an error's data. `name` is reserved for it.
    pub fn payload(&mut self, node: NodeId, name: &str) -> Type {
        if self.graph.name_of(node).is_some() {
            return self.ty(node, name);
        }
        match self.body(node, Place::taken(name)) {
            Body::Alias(ty) => ty,
            body => {
                let notes = Notes::of(self.graph.node(node).about());
                Type::Declared(self.push(name.to_owned(), notes, body))
            }
        }
    }

    fn claim(&mut self, name: &str) -> String {
        self.names.claim(&unreserved(name.to_owned()), "")
    }

    fn push(&mut self, name: String, notes: Notes, body: Body) -> DeclarationId {
        self.declarations.push(Declaration { name, notes, body });
        self.declarations.len() - 1
    }

    /// Notes that the type `name` takes more than its schema does.
    pub fn takes_more(&mut self, name: &str, cause: &str) {
        self.differences.push((
            format!("the Rust takes more than the specification: {cause}"),
            name.to_owned(),
        ));
    }

    pub fn takes_less(&mut self, name: &str, cause: &str) {
        self.differences.push((
            format!("the Rust takes less than the specification: {cause}"),
            name.to_owned(),
        ));
    }

    /// Any JSON, in place of a type that the DSL cannot say.
    pub fn loosened(&mut self, name: &str, cause: &str) -> Type {
        self.takes_more(name, cause);
        Type::any()
    }

    /// Notes what a schema asks besides its rules, and no type can.
    pub fn leave_out<'c>(&mut self, name: &str, residue: impl IntoIterator<Item = &'c Constraint>) {
        for constraint in residue {
            match constraint {
                Constraint::OneOf(_) => self.takes_more(
                    name,
                    "a value that fits several arms of a `oneOf` is taken as the first of them",
                ),
                other => self.takes_more(name, &format!("`{}` is not checked", other.keyword())),
            }
        }
    }
}
