//! Which file each line goes in.
//!
//! A protocol with layers has a file for each. Any other has one for each prefix of its methods' names.
//! A type goes in the highest file that all of its users may use.

use std::collections::{BTreeSet, HashMap};

use moltzap_protocol::schema::{Bundle, MethodEntry};

use super::model::{Api, DeclarationId, Type};
use super::names::{Scope, module_name};

/// The layer of the lines that name none.
const MAIN: &str = "main";

/// `protocol!` takes about this many modules without a higher `recursion_limit`.
const MOST_GROUPS: usize = 100;

/// An index into [`Placement::groups`].
pub type GroupId = usize;

/// The group that every other may use.
const SHARED: GroupId = 0;

pub struct Group {
    pub module: String,
    /// Whether its lines are in a layer, which has the module's name.
    pub is_layer: bool,
    /// The other groups that its lines may use, apart from the shared one.
    pub may_use: BTreeSet<GroupId>,
}

pub struct Placement {
    pub groups: Vec<Group>,
    /// The group of each of the [`Api`]'s lines, in their order.
    pub of_methods: Vec<GroupId>,
    pub of_errors: Vec<GroupId>,
    pub of_declarations: Vec<GroupId>,
}

impl Placement {
    pub fn new(bundle: &Bundle, api: &Api<'_>) -> Self {
        let has_layers = bundle.methods().any(|it| it.layer != MAIN);
        let groups =
            if has_layers { Groups::of_layers(bundle) } else { Groups::of_prefixes(bundle) };
        let of_method = |entry: &MethodEntry| match has_layers {
            true => groups.named(&entry.layer),
            false => {
                groups.by_key.get(prefix(&entry.name)).copied().unwrap_or_else(|| groups.named(""))
            }
        };
        let of_methods = Vec::from_iter(api.methods.iter().map(|it| of_method(it.entry)));

        let layer = |name: &str| has_layers.then(|| groups.named(name));
        let mut of_errors = Vec::from_iter(api.errors.iter().map(|it| layer(&it.entry.layer)));
        for (method, group) in api.methods.iter().zip(&of_methods) {
            for error in &method.errors {
                of_errors[*error] = Some(groups.usable_by(of_errors[*error], *group));
            }
        }
        let of_errors = Vec::from_iter(of_errors.into_iter().map(|it| it.unwrap_or(SHARED)));

        let mut homes = vec![None; api.declarations.len()];
        for (method, group) in api.methods.iter().zip(&of_methods) {
            groups.make_usable(api, &mut homes, method.mentions(), *group);
        }
        for (error, group) in api.errors.iter().zip(&of_errors) {
            groups.make_usable(
                api,
                &mut homes,
                error.data.iter().flat_map(Type::mentions).collect(),
                *group,
            );
        }
        // What no method reaches must not drag the types that it uses out of their files.
        let top = if has_layers { groups.list.len() - 1 } else { SHARED };
        for id in 0..homes.len() {
            if homes[id].is_none() && has_layers {
                groups.make_usable(api, &mut homes, vec![id], top);
            }
        }
        let of_declarations = homes.into_iter().map(|it| it.unwrap_or(top)).collect();
        Self { groups: groups.list, of_methods, of_errors, of_declarations }
    }
}

/// `textDocument/hover` and `eth_call` have the prefixes `textDocument` and `eth`.
fn prefix(method: &str) -> &str {
    let prefix = method.split_once(['/', '_', '.', ':']).map_or("", |(prefix, _)| prefix);
    if prefix.contains(char::is_alphabetic) { prefix } else { "" }
}

struct Groups<'a> {
    list: Vec<Group>,
    by_key: HashMap<&'a str, GroupId>,
}

impl<'a> Groups<'a> {
    fn new(keys: Vec<&'a str>, is_layer: bool) -> Self {
        let mut modules = Scope::default();
        let name = |key: &&str| {
            modules.claim(&module_name(if key.is_empty() { "general" } else { key }), "_")
        };
        let names = Vec::from_iter(keys.iter().map(name));
        let group = |module, is_layer| Group { module, is_layer, may_use: BTreeSet::new() };
        let shared = group(modules.claim("shared", "_"), false);
        let list =
            [shared].into_iter().chain(names.into_iter().map(|it| group(it, is_layer))).collect();
        Self { list, by_key: keys.into_iter().zip(1..).collect() }
    }

    fn of_layers(bundle: &'a Bundle) -> Self {
        let is_declared =
            |name: &&str| *name != MAIN || bundle.methods().any(|it| it.layer == MAIN);
        let names = bundle.layers().iter().map(|layer| layer.name.as_str()).filter(is_declared);
        let mut groups = Self::new(names.collect(), true);
        for layer in bundle.layers().iter().filter(|it| is_declared(&it.name.as_str())) {
            let (own, used) =
                (groups.named(&layer.name), layer.may_use.iter().map(|it| groups.named(it)));
            groups.list[own].may_use = used.filter(|it| *it != SHARED && *it != own).collect();
        }
        groups
    }

    /// A prefix that only one method has makes no group.
    fn of_prefixes(bundle: &'a Bundle) -> Self {
        let mut seen = BTreeSet::new();
        let repeated = bundle.methods().map(|it| prefix(&it.name)).filter(|it| !seen.insert(*it));
        let mut prefixes = BTreeSet::from_iter(repeated);
        if prefixes.len() > MOST_GROUPS {
            prefixes.clear();
        }
        prefixes.insert("");
        Self::new(prefixes.into_iter().collect(), false)
    }

    fn named(&self, key: &str) -> GroupId {
        self.by_key.get(key).copied().unwrap_or(SHARED)
    }

    /// The highest group that `user` may use, and that the users of `home` may too.
    fn usable_by(&self, home: Option<GroupId>, user: GroupId) -> GroupId {
        let reach = |group: GroupId| self.list[group].may_use.iter().copied().chain([group]);
        let Some(home) = home else { return user };
        let common = reach(home).filter(|it| reach(user).any(|other| other == *it));
        common.max_by_key(|it| (self.list[*it].may_use.len(), *it == home)).unwrap_or(SHARED)
    }

    /// Moves `used`, and all that they use, to where the group `user` may use them.
    fn make_usable(
        &self,
        api: &Api<'_>,
        homes: &mut [Option<GroupId>],
        used: Vec<DeclarationId>,
        user: GroupId,
    ) {
        let mut open = Vec::from_iter(used.into_iter().map(|id| (id, user)));
        while let Some((id, user)) = open.pop() {
            let home = self.usable_by(homes[id], user);
            if homes[id].replace(home) != Some(home) {
                open.extend(api.declarations[id].body.mentions().into_iter().map(|it| (it, home)));
            }
        }
    }
}
