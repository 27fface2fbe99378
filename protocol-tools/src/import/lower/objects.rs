//! Structs and maps.

use moltzap_protocol::schema::graph::{
    Constraint, Count, Kind, Member, NodeId, ObjectRules, Rules,
};
use moltzap_protocol::wire::JsonValue;

use super::arms::Arms;
use super::lowering::{Lowering, Place};
use super::scalars::bounds;
use super::views::{Inner, ObjectView, asks_nothing, forbidden_members};
use crate::import::literals::{literal, string_literal};
use crate::import::model::{Body, Field, Notes, Type, Value};
use crate::import::names::pascal_case;

impl<'a> Lowering<'a> {
    pub fn object(&mut self, view: &ObjectView<'a>, name: &str) -> Body {
        let forbids = view.residue.iter().any(|it| forbidden_members(self.graph, it).is_some());
        if !view.members.is_empty() || forbids || view.rules.is_closed() {
            return Body::Entity(self.fields(view, name, false));
        }
        // An object that names no member is there for those that it does not name.
        self.leave_out(name, view.residue.iter().copied());
        Body::Alias(self.map(view.rules, view.rules.count, name))
    }

    /// With `keeps_others` the members that it does not name are kept, and not only taken.
    pub fn fields(&mut self, view: &ObjectView<'a>, name: &str, keeps_others: bool) -> Vec<Field> {
        let (mut forbidden, rules) = (Vec::new(), view.rules);
        for constraint in &view.residue {
            match forbidden_members(self.graph, constraint) {
                Some(keys) => forbidden.extend(keys),
                None => self.leave_out(name, [*constraint]),
            }
        }
        forbidden.sort_unstable();
        forbidden.dedup();
        let allowed = view.members.iter().filter(|it| !forbidden.contains(&&*it.name));
        let mut fields = Vec::from_iter(allowed.map(|member| self.member(member, name)));
        fields.extend(forbidden.iter().map(|key| Field::Member {
            key: (*key).to_owned(),
            value: Value::Absent,
            default: None,
            notes: Notes::default(),
        }));
        fields.extend(view.inner.map(|inner| self.flattened(inner, name)));
        if rules.count.min > rules.required().len() || rules.count.max < usize::MAX {
            self.takes_more(name, "the number of members is not checked beside named ones");
        }
        // `additionalProperties: true` says that there is more to it, and a missing one only that there may be.
        let is_extensible =
            rules.others != NodeId::ANY || rules.keys != NodeId::ANY || !rules.patterned.is_empty();
        if rules.is_closed() {
            return fields;
        }
        if is_extensible || keeps_others || self.keeps_unknown_members {
            let ty = self.map(rules, Count::ANY, &format!("{name}Extra"));
            fields.push(Field::Flattened { name: "extra".to_owned(), ty });
        } else {
            fields.push(Field::OthersIgnored);
        }
        fields
    }

    fn flattened(&mut self, inner: Inner<'a>, name: &str) -> Field {
        match inner {
            Inner::Definition(node) => Field::Flattened {
                name: self.rust_name(node).unwrap_or("inner").to_owned(),
                ty: self.definition(node),
            },
            Inner::Union(union) => {
                let inner_name = format!("{name}Kind");
                let is_exclusive = matches!(union, Constraint::OneOf(_));
                let body =
                    self.body_of_arms(Arms::of_union(self.graph, union), Place::free(&inner_name));
                if is_exclusive && !matches!(body, Body::Union { tag: Some(_), .. }) {
                    self.leave_out(&inner_name, [union]);
                }
                Field::Flattened { name: "kind".to_owned(), ty: self.declare(&inner_name, body) }
            }
        }
    }

    fn member(&mut self, member: &Member, owner: &str) -> Field {
        let (graph, key) = (self.graph, &*member.name);
        // A member that an intersection has brought here is named for where it was written.
        let place = graph.place_of(member.schema).unwrap_or_default();
        let writer = place.strip_suffix(key).and_then(|it| graph.definition(it.strip_suffix('.')?));
        let owner = writer.and_then(|it| self.rust_name(it)).unwrap_or(owner);
        let name = format!("{owner}{}", pascal_case(key));
        self.field(key, member.schema, member.schema, member.is_required, &name)
    }

    /// A member, or a param in an array. It has the type of `schema` and the notes of `described`.
    pub fn field(
        &mut self,
        key: &str,
        schema: NodeId,
        described: NodeId,
        is_required: bool,
        name: &str,
    ) -> Field {
        let graph = self.graph;
        let is_scalar = |value: &&JsonValue| value.levels() == 0 && literal(value).is_some();
        let value = match graph.only_value(schema).filter(is_scalar) {
            Some(only) if is_required => Value::Constant(only.clone()),
            _ if is_required => Value::Required(self.ty(schema, name)),
            _ if graph.case_ids(schema).is_empty() => Value::Absent,
            _ => Value::Optional(self.ty(schema, name)),
        };
        // A definition's notes stand at the definition.
        let own = || {
            graph
                .chain(described)
                .take_while(|it| graph.node(*it).name().is_none())
                .map(|it| graph.node(it).about())
        };
        let mut notes = Notes {
            description: own().find_map(|about| about.description.clone()),
            deprecation: own().find_map(|about| about.deprecation.clone()),
        };
        let default = own()
            .find_map(|about| about.default.as_ref())
            .filter(|_| matches!(value, Value::Optional(_)));
        let is_declarable =
            |it: &&JsonValue| literal(it).is_some() && graph.takes(schema, it) == Some(true);
        if let Some(other) = default.filter(|it| !is_declarable(it)) {
            let description = notes.description.unwrap_or_default();
            notes.description = Some(format!("{description}\n\nThe default is `` {other} ``."));
        }
        Field::Member {
            key: key.to_owned(),
            value,
            default: default.filter(is_declarable).cloned(),
            notes,
        }
    }

    /// The map of the members that `rules` do not name.
    fn map(&mut self, rules: &ObjectRules, count: Count, name: &str) -> Type {
        let key_name = format!("{name}Key");
        let (key, values) = match &rules.patterned[..] {
            [] => (self.key(rules, &key_name), rules.others),
            [(pattern, values)] if rules.others == NodeId::NEVER && rules.keys == NodeId::ANY => {
                let settings = vec![format!("pattern = {}", string_literal(pattern.source()))];
                (
                    self.declare(&key_name, Body::Brand { base: Type::plain("String"), settings }),
                    *values,
                )
            }
            _ => {
                self.takes_more(
                    name,
                    "`patternProperties` is not checked where other keys are taken too",
                );
                (self.key(rules, &key_name), NodeId::ANY)
            }
        };
        let value = self.ty(values, &format!("{name}Value"));
        if count != Count::ANY {
            Type::generic("BoundedMap", [key, value].into_iter().chain(bounds(count)))
        } else if (&key, &value) == (&Type::plain("String"), &Type::any()) {
            Type::plain("JsonObject")
        } else {
            Type::generic("BTreeMap", [key, value])
        }
    }

    fn key(&mut self, rules: &ObjectRules, name: &str) -> Type {
        let graph = self.graph;
        // Our own bundles list the named members in an arm of their own.
        let keys = match graph.node(rules.keys).arms() {
            Some([_, others]) if self.is_native && !rules.members().is_empty() => *others,
            _ => rules.keys,
        };
        let strings =
            Vec::from_iter(graph.cases(keys).filter(|case| case.rules.has_kind(Kind::String)));
        let is_free =
            |rules: &Rules| matches!(rules, Rules::Text(text) if **text == Default::default());
        let is_listed = |rules: &Rules| {
            rules.kind().is_none() && rules.listed().iter().all(|it| it.as_str().is_some())
        };
        let is_one_type = strings.len() == 1 && strings[0].rules.kind().is_some()
            || strings.iter().all(|case| is_listed(&case.rules) || is_free(&case.rules));
        if asks_nothing(graph, keys) {
            Type::plain("String")
        } else if is_one_type && !strings.is_empty() && strings.len() == graph.case_ids(keys).len()
        {
            self.ty(keys, name)
        } else if let ([only], true) = (&strings[..], is_one_type) {
            self.leave_out(name, &only.residue);
            let body = self.scalar(only, keys, name);
            self.declare(name, body)
        } else {
            self.takes_more(name, "`propertyNames` is not checked");
            Type::plain("String")
        }
    }
}
