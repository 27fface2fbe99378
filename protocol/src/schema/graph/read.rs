//! From draft-07 schemas to nodes. `write` goes the other way, and no other code knows the
//! keywords' spellings.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::{
    About, ArrayRules, Bound, Constraint, Count, Graph, Home, Member, Node, NodeId, NumberRules,
    ObjectRules, PatternRule, Root, Rules, TextRules, Types, Values,
};
use crate::schema::document::{BundleError, Cursor};
use crate::schema::reference::referent;
use crate::wire::invalid::{pointer_segment, quote};
use crate::wire::{JsonMember, JsonNumber, JsonValue};

type Read<T> = Result<T, BundleError>;

/// How many references and combinators may follow one another with no array or object in between.
const LONGEST_CHAIN: u8 = 32;

/// Builds a graph from a table of definitions, and from schemas that refer to them.
pub(in crate::schema) struct GraphReader {
    graph: Graph,
    patterns: HashMap<String, Arc<PatternRule>>,
}

/// The keywords of one schema. Those that are left at the end are unknown.
struct Keywords<'a, 'c> {
    schema: &'c Cursor<'a, 'c>,
    left: Vec<&'a JsonMember>,
    /// The node that is being read, and so the parent of those within.
    id: NodeId,
}

impl<'a, 'c> Keywords<'a, 'c> {
    fn take(&mut self, keyword: &str) -> Option<Cursor<'a, 'c>> {
        let at = self.left.iter().position(|member| member.key() == keyword)?;
        Some(self.schema.at_member(self.left.remove(at)))
    }

    fn take_with<T>(
        &mut self,
        keyword: &str,
        read: impl FnOnce(&Cursor<'a, 'c>) -> Read<T>,
    ) -> Read<Option<T>> {
        self.take(keyword).as_ref().map(read).transpose()
    }

    fn count(&mut self, min: &str, max: &str) -> Read<Count> {
        let (min, max) = (self.take_with(min, Cursor::count)?, self.take_with(max, Cursor::count)?);
        Ok(Count { min: min.unwrap_or(0), max: max.unwrap_or(usize::MAX) })
    }
}

impl GraphReader {
    pub(in crate::schema) fn new(definitions: Option<&Cursor<'_, '_>>) -> Read<Self> {
        let graph = Graph { nodes: Vec::new(), cases: Vec::new(), definitions: BTreeMap::new() };
        let mut reader = Self { graph, patterns: HashMap::new() };
        reader.graph.add_node(Home::Made, Vec::new());
        reader.graph.add_node(Home::Made, vec![Constraint::Types(Types::default())]);
        let entries = definitions.map(Cursor::entries).transpose()?.unwrap_or_default();
        // Every name is known before any schema is read, since one may refer to a later one.
        let mut ids = Vec::with_capacity(entries.len());
        for (name, _) in &entries {
            let name = Arc::<str>::from(*name);
            let id =
                reader.graph.add_node(Home::Root(Root::Definition(Arc::clone(&name))), Vec::new());
            reader.graph.definitions.insert(name, id);
            ids.push(id);
        }
        for (id, (_, schema)) in ids.into_iter().zip(&entries) {
            reader.fill(id, schema)?;
        }
        Ok(reader)
    }

    /// Adds a schema that is no definition. `place` is what to call it.
    pub(in crate::schema) fn add_root(
        &mut self,
        place: String,
        schema: &Cursor<'_, '_>,
    ) -> Read<NodeId> {
        let id = self.graph.add_node(Home::Root(Root::Part(place)), Vec::new());
        self.fill(id, schema).map(|()| id)
    }

    pub(in crate::schema) fn finish(mut self) -> Read<Graph> {
        self.refuse_empty_cycles()?;
        self.graph.work_out_cases();
        Ok(self.graph)
    }

    fn child(&mut self, parent: NodeId, schema: &Cursor<'_, '_>) -> Read<NodeId> {
        if schema.value.as_bool() == Some(false) {
            return Ok(NodeId::NEVER);
        }
        let id = self.graph.add_node(Home::Within(parent), Vec::new());
        self.fill(id, schema).map(|()| id)
    }

    fn children(&mut self, parent: NodeId, list: &Cursor<'_, '_>) -> Read<Vec<NodeId>> {
        list.items()?.iter().map(|schema| self.child(parent, schema)).collect()
    }

    /// The schema under `keyword`, which takes every value if it is left out.
    fn child_or_any(&mut self, keywords: &mut Keywords<'_, '_>, keyword: &str) -> Read<NodeId> {
        keywords.take(keyword).map_or(Ok(NodeId::ANY), |schema| self.child(keywords.id, &schema))
    }

    fn fill(&mut self, id: NodeId, schema: &Cursor<'_, '_>) -> Read<()> {
        let (about, constraints) = match (schema.value.as_bool(), schema.value.as_object()) {
            (Some(true), _) => (About::default(), Vec::new()),
            (Some(false), _) => (About::default(), vec![Constraint::Reference(NodeId::NEVER)]),
            (None, Some(members)) => {
                let keywords = &mut Keywords { schema, left: members.iter().collect(), id };
                (about(keywords)?, self.constraints(keywords)?)
            }
            (None, None) => return Err(schema.mismatch("a schema")),
        };
        let node = &mut self.graph.nodes[id.0 as usize];
        node.constraints = constraints.into();
        node.about = (about != About::default()).then(|| Box::new(about));
        Ok(())
    }

    fn constraints(&mut self, keywords: &mut Keywords<'_, '_>) -> Read<Vec<Constraint>> {
        let reference = keywords.take_with("$ref", |reference| self.reference(reference))?;
        let mut constraints =
            Vec::from_iter(keywords.take_with("type", types)?.map(Constraint::Types));
        let lists = [
            keywords.take("const").map(|only| vec![only.value.clone()]),
            keywords.take_with("enum", |list| {
                Ok(list.items()?.iter().map(|it| it.value.clone()).collect())
            })?,
        ];
        let rules = [
            telling(number_rules(keywords)?).map(Rules::Number),
            telling(self.text_rules(keywords)?).map(Rules::Text),
            telling(self.array_rules(keywords)?).map(Rules::Array),
            telling(self.object_rules(keywords)?).map(Rules::Object),
        ];
        let lists = lists.map(|list| Some(Rules::Values(Arc::new(Values::new(list?)))));
        constraints.extend(lists.into_iter().chain(rules).flatten().map(Constraint::Rules));
        self.combinators(keywords, &mut constraints)?;

        keywords.left.sort_unstable_by_key(|member| member.key());
        let unknown =
            keywords.left.iter().map(|member| (member.key().to_owned(), member.value().clone()));
        constraints.extend(unknown.map(|keyword| Constraint::Unknown(Box::new(keyword))));
        // Draft-07 ignores whatever stands beside a reference.
        Ok(reference.map_or(constraints, |target| vec![Constraint::Reference(target)]))
    }

    fn reference(&self, reference: &Cursor<'_, '_>) -> Read<NodeId> {
        let name = referent(reference.text()?)
            .ok_or_else(|| reference.mismatch("a reference of the form #/definitions/Name"))?;
        let dangling = || {
            reference.fault(format!("dangling reference: there is no definition {}", quote(&name)))
        };
        self.graph.definition(&name).ok_or_else(dangling)
    }

    fn combinators(
        &mut self,
        keywords: &mut Keywords<'_, '_>,
        constraints: &mut Vec<Constraint>,
    ) -> Read<()> {
        let id = keywords.id;
        let lists: [(_, fn(_) -> _); 3] = [
            ("allOf", Constraint::AllOf),
            ("anyOf", Constraint::AnyOf),
            ("oneOf", Constraint::OneOf),
        ];
        for (keyword, combine) in lists {
            let arms = keywords.take_with(keyword, |list| self.children(id, list))?;
            constraints.extend(arms.map(Vec::into_boxed_slice).map(combine));
        }
        constraints
            .extend(keywords.take_with("not", |it| self.child(id, it))?.map(Constraint::Not));
        constraints.extend(
            keywords.take_with("contains", |it| self.child(id, it))?.map(Constraint::Contains),
        );

        let condition = keywords.take_with("if", |schema| self.child(id, schema))?;
        let (then, otherwise) =
            (self.child_or_any(keywords, "then")?, self.child_or_any(keywords, "else")?);
        constraints.extend(condition.map(|condition| Constraint::Conditional {
            condition,
            then,
            otherwise,
        }));

        let Some(dependencies) = keywords.take("dependencies") else { return Ok(()) };
        for (key, needs) in dependencies.sorted_entries()? {
            let then = if needs.value.as_array().is_some() {
                let names = distinct(needs.strings()?).into_iter();
                let members = names.map(|name| Member {
                    name: name.into(),
                    schema: NodeId::ANY,
                    is_required: true,
                });
                let rules = Rules::Object(Arc::new(ObjectRules::new(members.collect())));
                self.graph.add_node(Home::Within(id), vec![Constraint::Rules(rules)])
            } else {
                self.child(id, &needs)?
            };
            constraints.push(Constraint::Dependency { key: key.into(), then });
        }
        Ok(())
    }

    fn pattern(&mut self, source: &str) -> Arc<PatternRule> {
        let shared = self.patterns.entry(source.to_owned());
        Arc::clone(shared.or_insert_with(|| Arc::new(PatternRule::new(source))))
    }

    fn text_rules(&mut self, keywords: &mut Keywords<'_, '_>) -> Read<TextRules> {
        Ok(TextRules {
            length: keywords.count("minLength", "maxLength")?,
            patterns: Vec::from_iter(
                keywords.take_with("pattern", Cursor::text)?.map(|it| self.pattern(it)),
            ),
            formats: Vec::from_iter(keywords.take_with("format", Cursor::text)?.map(str::to_owned)),
        })
    }

    fn array_rules(&mut self, keywords: &mut Keywords<'_, '_>) -> Read<ArrayRules> {
        let additional = self.child_or_any(keywords, "additionalItems")?;
        let (prefix, rest) = match keywords.take("items") {
            Some(list) if list.value.as_array().is_some() => {
                (self.children(keywords.id, &list)?, additional)
            }
            Some(item) => (Vec::new(), self.child(keywords.id, &item)?),
            None => (Vec::new(), NodeId::ANY),
        };
        let mut count = keywords.count("minItems", "maxItems")?;
        if rest == NodeId::NEVER {
            count.max = count.max.min(prefix.len());
        }
        let is_unique = keywords.take_with("uniqueItems", Cursor::boolean)? == Some(true);
        Ok(ArrayRules { prefix, rest, count, is_unique })
    }

    fn object_rules(&mut self, keywords: &mut Keywords<'_, '_>) -> Read<ObjectRules> {
        let mut patterned = Vec::new();
        if let Some(table) = keywords.take("patternProperties") {
            for (source, schema) in table.sorted_entries()? {
                patterned.push((self.pattern(source), self.child(keywords.id, &schema)?));
            }
        }
        let others = self.child_or_any(keywords, "additionalProperties")?;
        let required =
            distinct(keywords.take_with("required", Cursor::strings)?.unwrap_or_default());
        let places: HashMap<&str, usize> = required.iter().copied().zip(0..).collect();
        // A name that is only required has the schema that it would have had without being named.
        let unnamed = |name: &str| {
            let may_match =
                patterned.iter().any(|(pattern, _)| pattern.is_match(name) != Some(false));
            Member {
                name: name.into(),
                schema: if may_match { NodeId::ANY } else { others },
                is_required: true,
            }
        };
        let mut members = Vec::from_iter(required.iter().copied().map(unnamed));
        if let Some(table) = keywords.take("properties") {
            for (name, schema) in table.entries()? {
                let schema = self.child(keywords.id, &schema)?;
                match places.get(name) {
                    Some(place) => members[*place].schema = schema,
                    None => members.push(Member { name: name.into(), schema, is_required: false }),
                }
            }
        }
        let mut rules = ObjectRules::new(members);
        (rules.patterned, rules.others) = (patterned, others);
        rules.keys = self.child_or_any(keywords, "propertyNames")?;
        rules.count = keywords.count("minProperties", "maxProperties")?;
        Ok(rules)
    }

    /// A definition that reaches itself without descending into a value has no meaning, and
    /// whatever follows its references would never end.
    fn refuse_empty_cycles(&self) -> Read<()> {
        let mut lengths = vec![0; self.graph.nodes.len()];
        for (name, id) in self.graph.definitions() {
            if self.longest_chain(id, LONGEST_CHAIN, &mut lengths).is_none() {
                let cause = format!(
                    "its references form a cycle, or a chain of over {LONGEST_CHAIN}, that never reaches a type"
                );
                return Err(BundleError::new(
                    format!("/definitions/{}", pointer_segment(name)),
                    cause,
                ));
            }
        }
        Ok(())
    }

    /// The number of nodes in the longest chain from `id`, if that is at most `most`. `lengths`
    /// has those that are known, and zero for the others.
    fn longest_chain(&self, id: NodeId, most: u8, lengths: &mut [u8]) -> Option<u8> {
        if lengths[id.0 as usize] == 0 {
            let most_after = most.checked_sub(1)?;
            let mut longest = 0;
            for peer in self.graph.node(id).constraints.iter().flat_map(Constraint::peers) {
                longest = longest.max(self.longest_chain(peer, most_after, lengths)?);
            }
            lengths[id.0 as usize] = longest + 1;
        }
        Some(lengths[id.0 as usize]).filter(|length| *length <= most)
    }
}

impl Graph {
    pub(super) fn add_node(&mut self, home: Home, constraints: Vec<Constraint>) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        self.nodes.push(Node {
            constraints: constraints.into(),
            about: None,
            home,
            target: id,
            cases: Box::default(),
        });
        id
    }
}

/// `rules`, unless they ask for nothing.
fn telling<R: Default + PartialEq>(rules: R) -> Option<Arc<R>> {
    (rules != R::default()).then(|| Arc::new(rules))
}

fn distinct(mut names: Vec<&str>) -> Vec<&str> {
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(*name));
    names
}

fn about(keywords: &mut Keywords<'_, '_>) -> Read<About> {
    let is_set =
        |flag: Option<Cursor<'_, '_>>| flag.is_some_and(|flag| flag.value.as_bool() == Some(true));
    let note = |note: &JsonValue| note.as_str().unwrap_or_default().to_owned();
    let deprecation_note = keywords.take("x-deprecation").map(|it| note(it.value));
    let deprecated_values =
        keywords.take("x-deprecated-values").and_then(|it| it.value.as_object());
    let about = About {
        title: keywords.take_with("title", Cursor::text)?.map(str::to_owned),
        description: keywords.take_with("description", Cursor::text)?.map(str::to_owned),
        default: keywords.take("default").map(|it| it.value.clone()),
        examples: keywords
            .take("examples")
            .and_then(|it| it.value.as_array())
            .unwrap_or_default()
            .to_vec(),
        deprecation: is_set(keywords.take("deprecated"))
            .then(|| deprecation_note.unwrap_or_default()),
        deprecated_values: deprecated_values
            .into_iter()
            .flatten()
            .map(|it| (it.key().to_owned(), note(it.value())))
            .collect(),
        format: keywords.take("x-format").map(|it| note(it.value)),
        is_secret: is_set(keywords.take("x-secret")),
    };
    let ignored = [
        "readOnly",
        "writeOnly",
        "$comment",
        "$schema",
        "$id",
        "definitions",
        "contentEncoding",
        "contentMediaType",
    ];
    keywords
        .left
        .retain(|member| !member.key().starts_with("x-") && !ignored.contains(&member.key()));
    Ok(about)
}

fn types(written: &Cursor<'_, '_>) -> Read<Types> {
    let add = |types: Types, name: &JsonValue| types.with(name.as_str()?);
    match written.value.as_array() {
        Some(names) => names
            .iter()
            .try_fold(Types::default(), add)
            .ok_or_else(|| written.mismatch("names of JSON types")),
        None => add(Types::default(), written.value)
            .ok_or_else(|| written.mismatch("the name of a JSON type")),
    }
}

fn number_rules(keywords: &mut Keywords<'_, '_>) -> Read<NumberRules> {
    let mut bound = |inclusive, exclusive, outside| -> Read<Option<Bound>> {
        let mut read = |keyword, is_exclusive| {
            keywords
                .take_with(keyword, |it| Ok(Bound { value: it.number()?.clone(), is_exclusive }))
        };
        let (inclusive, exclusive) = (read(inclusive, false)?, read(exclusive, true)?);
        Ok(exclusive.filter(|it| it.is_tighter_than(inclusive.as_ref(), outside)).or(inclusive))
    };
    let minimum = bound("minimum", "exclusiveMinimum", Ordering::Less)?;
    let maximum = bound("maximum", "exclusiveMaximum", Ordering::Greater)?;
    let step = keywords.take_with("multipleOf", |step| {
        let positive = step.value.as_number().filter(|number| **number > JsonNumber::from(0));
        positive.cloned().ok_or_else(|| step.mismatch("a number above zero"))
    })?;
    Ok(NumberRules { is_integer: false, minimum, maximum, steps: Vec::from_iter(step) })
}
