//! From a node back to a draft-07 schema, for a document whose definitions lie elsewhere.

use super::{
    About, Constraint, Count, Graph, Kind, NodeId, NumberRules, ObjectRules, Rules, Types,
};
use crate::schema::print::{array, object};
use crate::wire::JsonValue;

type Keywords = Vec<(String, Option<JsonValue>)>;

/// Writes schemas, and spells a reference to a definition with its function.
struct SchemaWriter<'a> {
    graph: &'a Graph,
    reference: &'a dyn Fn(&str) -> String,
}

impl Graph {
    /// The schema of `id` itself. `reference` gives the `$ref` of a definition, given its name.
    pub fn to_schema(&self, id: NodeId, reference: &dyn Fn(&str) -> String) -> JsonValue {
        SchemaWriter { graph: self, reference }.schema(id)
    }
}

fn keywords<const N: usize>(pairs: [(&str, Option<JsonValue>); N]) -> Keywords {
    pairs.into_iter().map(|(keyword, value)| (keyword.to_owned(), value)).collect()
}

fn one(keyword: &str, value: impl Into<JsonValue>) -> Keywords {
    keywords([(keyword, Some(value.into()))])
}

impl SchemaWriter<'_> {
    fn schema(&self, id: NodeId) -> JsonValue {
        let node = self.graph.node(id);
        if id == NodeId::NEVER || node.alias_of() == Some(NodeId::NEVER) {
            return false.into();
        }
        let mut all = annotations(node.about());
        let mut dependencies = Vec::new();
        let mut has_list = false;
        for constraint in node.constraints() {
            let nodes = |nodes: &[NodeId]| array(nodes.iter().map(|node| self.schema(*node)));
            all.extend(match constraint {
                Constraint::Reference(target) => one(
                    "$ref",
                    (self.reference)(self.graph.node(*target).name().unwrap_or_default()),
                ),
                Constraint::Types(types) => one("type", type_names(*types)),
                Constraint::Rules(rules) => self.rules(rules, &mut has_list),
                Constraint::AllOf(parts) => one("allOf", nodes(parts)),
                Constraint::AnyOf(arms) => one("anyOf", nodes(arms)),
                Constraint::OneOf(arms) => one("oneOf", nodes(arms)),
                Constraint::Not(inner) => one("not", self.schema(*inner)),
                Constraint::Conditional { condition, then, otherwise } => keywords([
                    ("if", Some(self.schema(*condition))),
                    ("then", self.given(*then)),
                    ("else", self.given(*otherwise)),
                ]),
                Constraint::Contains(item) => one("contains", self.schema(*item)),
                Constraint::Dependency { key, then } => {
                    dependencies.push((key, Some(self.schema(*then))));
                    continue;
                }
                Constraint::Unknown(unknown) => one(&unknown.0, unknown.1.clone()),
            });
        }
        all.extend(keywords([(
            "dependencies",
            (!dependencies.is_empty()).then(|| object(dependencies)),
        )]));
        object(all)
    }

    /// The schema of a keyword that can be left out.
    fn given(&self, id: NodeId) -> Option<JsonValue> {
        (id != NodeId::ANY).then(|| self.schema(id))
    }

    /// `has_list` says whether a `const` has been written, after which a list can only be an `enum`.
    fn rules(&self, rules: &Rules, has_list: &mut bool) -> Keywords {
        match rules {
            Rules::Values(values) => match values.only() {
                Some(only) if !std::mem::replace(has_list, true) => one("const", only.clone()),
                _ => one("enum", array(values.as_slice().iter().cloned())),
            },
            Rules::Number(number) => number_keywords(number),
            Rules::Text(text) => {
                let pattern = ("pattern", text.patterns.first().map(|it| it.source().into()));
                [
                    counts(text.length, "Length"),
                    keywords([pattern, ("format", text.formats.first().map(Into::into))]),
                ]
                .concat()
            }
            Rules::Array(items) => {
                let is_tuple = !items.prefix.is_empty();
                let own = keywords([
                    (
                        "items",
                        if is_tuple {
                            Some(array(items.prefix.iter().map(|it| self.schema(*it))))
                        } else {
                            self.given(items.rest)
                        },
                    ),
                    ("additionalItems", self.given(items.rest).filter(|_| is_tuple)),
                    ("uniqueItems", items.is_unique.then(|| true.into())),
                ]);
                [counts(items.count, "Items"), own].concat()
            }
            Rules::Object(members) => {
                [counts(members.count, "Properties"), self.object_keywords(members)].concat()
            }
        }
    }

    fn object_keywords(&self, rules: &ObjectRules) -> Keywords {
        let declared = rules
            .members()
            .iter()
            .filter(|member| member.schema != rules.others || !member.is_required);
        let properties =
            object(declared.map(|member| (&member.name, Some(self.schema(member.schema)))));
        let patterned = object(
            rules
                .patterned
                .iter()
                .map(|(pattern, schema)| (pattern.source(), Some(self.schema(*schema)))),
        );
        keywords([
            (
                "properties",
                (!rules.members().is_empty() || rules.is_closed()).then_some(properties),
            ),
            (
                "required",
                (rules.required().len() > 0)
                    .then(|| array(rules.required().map(|member| &*member.name))),
            ),
            ("patternProperties", (!rules.patterned.is_empty()).then_some(patterned)),
            ("additionalProperties", self.given(rules.others)),
            ("propertyNames", self.given(rules.keys)),
        ])
    }
}

fn annotations(about: &About) -> Keywords {
    let deprecated_values =
        about.deprecated_values.iter().map(|(value, note)| (value, Some(note.into())));
    keywords([
        ("title", about.title.as_ref().map(Into::into)),
        ("description", about.description.as_ref().map(Into::into)),
        ("default", about.default.clone()),
        ("examples", (!about.examples.is_empty()).then(|| array(about.examples.iter().cloned()))),
        ("deprecated", about.deprecation.as_ref().map(|_| true.into())),
        (
            "x-deprecation",
            about.deprecation.as_ref().filter(|note| !note.is_empty()).map(Into::into),
        ),
        (
            "x-deprecated-values",
            (!about.deprecated_values.is_empty()).then(|| object(deprecated_values)),
        ),
        ("x-format", about.format.as_ref().map(Into::into)),
        ("x-secret", about.is_secret.then(|| true.into())),
    ])
}

fn type_names(types: Types) -> JsonValue {
    let name = |kind: Kind| {
        if kind == Kind::Number && types.needs_integers() { "integer" } else { kind.name() }
    };
    match Vec::from_iter(Kind::ALL.into_iter().filter(|kind| types.has(*kind)).map(name))[..] {
        [only] => only.into(),
        ref names => array(names.iter().copied()),
    }
}

fn counts(count: Count, unit: &str) -> Keywords {
    vec![
        (format!("min{unit}"), (count.min > 0).then(|| count.min.into())),
        (format!("max{unit}"), (count.max < usize::MAX).then(|| count.max.into())),
    ]
}

fn number_keywords(rules: &NumberRules) -> Keywords {
    let bounds = [
        (&rules.minimum, "minimum", "exclusiveMinimum"),
        (&rules.maximum, "maximum", "exclusiveMaximum"),
    ];
    let bounds = bounds.into_iter().filter_map(|(bound, inclusive, exclusive)| {
        let bound = bound.as_ref()?;
        Some(one(if bound.is_exclusive { exclusive } else { inclusive }, bound.value.clone()))
    });
    bounds
        .chain(rules.steps.first().map(|step| one("multipleOf", step.clone())))
        .flatten()
        .collect()
}
