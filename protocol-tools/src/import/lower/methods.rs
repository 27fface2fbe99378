//! Methods, and with them all that they reach.

use std::collections::{HashMap, HashSet};

use heck::ToUpperCamelCase;
use moltzap_protocol::schema::graph::{ArrayRules, Count, Graph, Kind, NodeId, ObjectRules, Rules};
use moltzap_protocol::schema::{Bundle, ErrorEntry, MethodEntry};
use moltzap_protocol::wire::JsonValue;

use super::lowering::Lowering;
use crate::import::model::{Api, Body, Declaration, Field, Method, Params, Type};
use crate::import::names::{Scope, pascal_case, snake_case, unreserved};
use crate::spec::Warning;

/// The lines of the methods that are `chosen`, or with no choice of the whole bundle.
pub fn lower<'a>(
    bundle: &'a Bundle,
    is_chosen: Option<&dyn Fn(&MethodEntry) -> bool>,
    keeps_unknown_members: bool,
) -> (Api<'a>, Vec<Warning>) {
    let graph = bundle.graph();
    // An array of params is written out in its method's line, and has no line of its own.
    let arrays = bundle.methods().filter(|it| Positional::of(graph, it.params).is_some());
    let inlined = HashSet::from_iter(arrays.flat_map(|it| graph.chain(it.params)));
    let mut lowering = Lowering::new(bundle, &inlined, keeps_unknown_members);

    let chosen =
        is_chosen.map(|is_chosen| Vec::from_iter(bundle.methods().filter(|it| is_chosen(it))));
    let mut errors = lowering.errors(bundle, chosen.as_deref());
    let error_index: HashMap<*const ErrorEntry, usize> = errors
        .iter()
        .enumerate()
        .map(|(index, it)| (std::ptr::from_ref(it.entry), index))
        .collect();
    // Every method is named, so that no name depends on which are chosen.
    let mut handlers = Scope::default();
    let markers =
        Vec::from_iter(bundle.methods().map(|it| lowering.name_method(it, &mut handlers)));

    let mut methods = Vec::new();
    for (entry, marker) in
        bundle.methods().zip(markers).filter(|(it, _)| is_chosen.is_none_or(|test| test(it)))
    {
        let listed =
            bundle.errors_of(entry).filter_map(|it| error_index.get(&std::ptr::from_ref(it)));
        methods.push(Method {
            entry,
            params: lowering.params(entry.params, &marker),
            result: entry.result.map(|it| lowering.payload(it, &format!("{marker}Result"))),
            errors: listed.copied().collect(),
            marker,
        });
    }
    for error in &mut errors {
        error.data =
            error.entry.data.map(|it| lowering.payload(it, &format!("{}Data", error.name)));
    }
    for (_, node) in graph.definitions().filter(|(_, it)| chosen.is_none() && !inlined.contains(it))
    {
        lowering.definition(node);
    }
    lowering.finish_definitions();
    (
        Api { declarations: lowering.declarations, methods, errors },
        Warning::gather(lowering.differences),
    )
}

/// Params in an array, each of which has a name.
struct Positional<'g> {
    rules: &'g ArrayRules,
    names: Vec<&'g str>,
    /// The same params as an object, if they may come that way too.
    by_name: Option<&'g ObjectRules>,
}

impl<'g> Positional<'g> {
    fn of(graph: &'g Graph, params: NodeId) -> Option<Self> {
        let plain = graph.cases(params).map(|case| case.residue.is_empty().then_some(&case.rules));
        let (rules, by_name) = match plain.collect::<Option<Vec<_>>>()?[..] {
            [Rules::Array(array)] => (array, None),
            [Rules::Array(array), Rules::Object(object)] => (array, Some(&**object)),
            _ => return None,
        };
        let titles = rules.prefix.iter().map(|item| graph.node(*item).about().title.as_deref());
        let names = titles.collect::<Option<Vec<_>>>()?;
        let are_distinct = HashSet::<&&str>::from_iter(&names).len() == names.len();
        let has_them = |object: &ObjectRules| {
            object.members().len() == names.len()
                && names.iter().all(|it| object.member(it).is_some())
        };
        let is_whole = rules.count.max == names.len() && !rules.is_unique;
        (is_whole && are_distinct && by_name.is_none_or(has_them)).then_some(Self {
            rules,
            names,
            by_name,
        })
    }
}

impl<'a> Lowering<'a> {
    /// A name for the marker, such that the names that the DSL derives from it are free too.
    fn name_method(&mut self, method: &MethodEntry, handlers: &mut Scope) -> String {
        let derived = |marker: &str| {
            let of_call = method.result.map(|result| [("Result", Some(result)), ("Errors", None)]);
            let parts =
                [("Params", Some(method.params))].into_iter().chain(of_call.into_iter().flatten());
            Vec::from_iter(parts.map(|(suffix, node)| (format!("{marker}{suffix}"), node)))
        };
        let is_free = |marker: &String| {
            let has_room = |(name, node): &(String, Option<NodeId>)| {
                self.names.is_free(name) || node.and_then(|it| self.rust_name(it)) == Some(name)
            };
            self.names.is_free(marker)
                && unreserved(marker.clone()) == *marker
                && handlers.is_free(&snake_case(marker))
                && derived(marker).iter().all(has_room)
        };
        let own = pascal_case(&pascal_case(&method.name).to_upper_camel_case());
        let kind = if method.result.is_some() { "Request" } else { "Notification" };
        let suffixes = ["", kind, "Method", "Rpc"].map(str::to_owned).into_iter();
        let suffixes = suffixes.chain((2..).map(|number| format!("Alt{number}")));
        let marker = suffixes.map(|suffix| format!("{own}{suffix}")).find(is_free).unwrap_or(own);
        for name in derived(&marker).into_iter().map(|(name, _)| name).chain([marker.clone()]) {
            if self.names.is_free(&name) {
                self.names.claim(&name, "");
            }
        }
        handlers.claim(&snake_case(&marker), "_");
        marker
    }

    fn params(&mut self, node: NodeId, marker: &str) -> Params {
        let name = format!("{marker}Params");
        match Positional::of(self.graph, node) {
            Some(Positional { names, by_name: Some(_), .. }) if names.is_empty() => {
                return Params::Typed(Type::Tuple(Vec::new()));
            }
            Some(positional) => return self.positional(&positional, marker),
            None => {}
        }
        let is_structured = |kind| self.graph.cases(node).any(|case| case.rules.has_kind(kind));
        if !is_structured(Kind::Object) && !is_structured(Kind::Array) {
            return Params::Typed(
                self.loosened(&name, "params that are no object and no array are any JSON"),
            );
        }
        let ty = self.payload(node, &name);
        // A few members that have no docs are best read in the method's own line.
        let is_brief = |fields: &[Field]| {
            let has_docs = |it: &Field| matches!(it, Field::Member { notes, .. } if notes.description.is_some());
            fields.len() <= 4 && !fields.iter().any(has_docs)
        };
        let is_own = self.graph.name_of(node).is_none()
            && matches!(ty, Type::Declared(id) if id + 1 == self.declarations.len() && self.declarations[id].name == name);
        match self
            .declarations
            .pop_if(|last| is_own && matches!(&last.body, Body::Entity(it) if is_brief(it)))
        {
            Some(Declaration { body: Body::Entity(fields), .. }) => Params::ByName(fields),
            _ => Params::Typed(ty),
        }
    }

    fn positional(
        &mut self,
        Positional { rules, names, by_name }: &Positional<'a>,
        marker: &str,
    ) -> Params {
        let Count { min: required, max: count } = rules.count;
        let mut fields = Vec::new();
        for (index, (key, item)) in names.iter().zip(&rules.prefix).enumerate() {
            let (is_required, name) = (index < required, format!("{marker}{}", pascal_case(key)));
            let may_be_gap = !is_required && index + 1 < count;
            let schema = match self.graph.node(*item).arms() {
                // The DSL adds this arm again.
                Some([own, null])
                    if may_be_gap
                        && self.is_native
                        && self.graph.only_value(*null) == Some(&JsonValue::NULL) =>
                {
                    *own
                }
                _ => *item,
            };
            if may_be_gap && self.graph.takes(*item, &JsonValue::NULL) != Some(true) {
                self.takes_more(
                    &name,
                    "`null` stands for an optional param that is left out before a later one",
                );
            }
            if is_required
                && by_name.and_then(|it| it.member(key)).is_some_and(|it| !it.is_required)
            {
                self.takes_less(
                    &name,
                    "an optional param before a required one is required by name too",
                );
            }
            fields.push(self.field(key, schema, *item, is_required, &name));
        }
        Params::ByPosition { fields, is_either_way: by_name.is_some() }
    }
}
