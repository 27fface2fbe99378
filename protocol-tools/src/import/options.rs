//! What to import, and the steps of an import in order.

use std::fmt;

use moltzap_protocol::schema::{Bundle, MethodEntry};

use super::module::Module;
use super::placement::Placement;
use super::{lower, print, recursion};

/// An import that has not been run yet.
///
/// ```no_run
/// use moltzap_protocol_tools::{import::Import, spec::Spec};
///
/// let spec = Spec::read("openrpc.json")?;
/// let module = Import::new(spec.bundle()).only(["eth_getBalance"]).to_module()?;
/// module.write("src/api")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Import<'a> {
    bundle: &'a Bundle,
    only: Vec<String>,
    keeps_unknown_members: bool,
    has_optional_handlers: bool,
}

/// A name that was given to [`Import::only`], and that the protocol does not have.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownMethod(pub String);

impl fmt::Display for UnknownMethod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "there is no method {:?}", self.0)
    }
}

impl std::error::Error for UnknownMethod {}

impl<'a> Import<'a> {
    /// An import of all that `bundle` has.
    pub const fn new(bundle: &'a Bundle) -> Self {
        Self {
            bundle,
            only: Vec::new(),
            keeps_unknown_members: false,
            has_optional_handlers: false,
        }
    }

    /// Takes only these methods, and what they reach. With none it takes all.
    #[must_use]
    pub fn only(mut self, methods: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.only.extend(methods.into_iter().map(Into::into));
        self
    }

    /// Whether every open object keeps the members that it does not name, as a proxy needs.
    /// Otherwise only one whose schema has `additionalProperties` does.
    #[must_use]
    pub fn keep_unknown_members(self, keeps_unknown_members: bool) -> Self {
        Self { keeps_unknown_members, ..self }
    }

    /// Whether a server may leave out handlers, whose calls then get "method not found".
    #[must_use]
    pub fn optional_handlers(self, has_optional_handlers: bool) -> Self {
        Self { has_optional_handlers, ..self }
    }

    /// The module's text, which is the same on every run.
    pub fn to_module(&self) -> Result<Module, UnknownMethod> {
        if let Some(unknown) = self.only.iter().find(|name| self.bundle.method(name).is_none()) {
            return Err(UnknownMethod(unknown.clone()));
        }
        let is_chosen = |method: &MethodEntry| self.only.contains(&method.name);
        let choice = (!self.only.is_empty()).then_some(&is_chosen as &dyn Fn(&MethodEntry) -> bool);
        let (mut api, differences) = lower::lower(self.bundle, choice, self.keeps_unknown_members);
        recursion::give_sizes(&mut api.declarations);
        let placement = Placement::new(self.bundle, &api);
        Ok(Module::new(
            print::files(self.bundle, &api, &placement, self.has_optional_handlers),
            differences,
        ))
    }
}
