//! TypeScript declarations. They use no global name, so no definition can hide one that they need.

use std::collections::{BTreeSet, HashSet};

use super::names;
use crate::schema::bundle::{Bundle, MethodEntry};
use crate::schema::graph::{ArrayRules, Constraint, Graph, Kind, NodeId, ObjectRules, Rules};
use crate::wire::JsonValue;

/// What cannot name a type, and what this file names itself.
const TAKEN: &str = "Methods Notifications AnyError PROTOCOL_VERSION Array Object any as asserts await bigint boolean break case \
    catch class const continue debugger default delete do else enum export extends false finally for function if \
    implements import in infer instanceof interface intrinsic keyof let never new null number object package private \
    protected public readonly return static string super switch symbol this throw true try typeof undefined unique \
    unknown var void while with yield";

/// An identifier may hold this character too.
const MARKER: char = '$';

/// In a union of more objects than this, each does not rule out the others' members one by one.
const MOST_EXCLUSIVE_ARMS: usize = 64;

/// What stands after the type of an integer that may be wider than a JavaScript number.
const ROUNDED: &str = "/* JavaScript rounds it beyond 2^53 */";

impl Bundle {
    /// One TypeScript file with no imports.
    pub fn to_typescript(&self) -> String {
        let mut export = Export {
            graph: self.graph(),
            taken: TAKEN.split_whitespace().map(str::to_owned).collect(),
        };
        let errors = Vec::from_iter(
            names::of_errors(self.errors(), MARKER).into_iter().map(|name| export.claim(name)),
        );
        let catalogs = Vec::from_iter(self.catalogs().keys().map(|catalog| {
            let mut capitalized = format!("{catalog}Method");
            capitalized.get_mut(..1).map(str::make_ascii_uppercase);
            export.claim(names::escaped(&capitalized, MARKER))
        }));

        let title = format!(
            "The types of {} {}. Generated from its bundle; do not edit.",
            self.name(),
            self.protocol_version()
        );
        let version = string(self.protocol_version());
        let mut blocks = vec![format!(
            "{}export const PROTOCOL_VERSION = {version};",
            comment(Some(&title), None, "")
        )];
        blocks.extend(self.graph().definitions().map(|(name, id)| export.definition(name, id)));
        for (name, error) in errors.iter().zip(self.errors()) {
            let docs = comment(error.description.as_deref(), error.deprecation.as_deref(), "");
            let data = error.data.map_or("unknown".to_owned(), |data| export.type_of(data, ""));
            let mark = if error.requires_data { "" } else { "?" };
            blocks.push(format!(
                "{docs}export type {name} = {{ code: {}; message: string; data{mark}: {data} }};",
                error.code
            ));
        }
        blocks.push(format!("/** Every declared error. A peer may send other codes too. */\nexport type AnyError ={};", stacked(errors)));
        for (name, methods) in catalogs.iter().zip(self.catalogs().values()) {
            blocks.push(format!(
                "export type {name} ={};",
                stacked(methods.iter().map(|it| string(it)).collect())
            ));
        }
        for (interface, are_calls) in [("Methods", true), ("Notifications", false)] {
            let methods = self.methods().filter(|method| method.result.is_some() == are_calls);
            let members: String = methods.map(|method| export.method(method)).collect();
            blocks.push(format!("export interface {interface} {{\n{members}}}"));
        }
        blocks.join("\n\n") + "\n"
    }
}

struct Export<'a> {
    graph: &'a Graph,
    /// The names that no definition can have.
    taken: HashSet<String>,
}

impl Export<'_> {
    /// `name`, with a marker after it for each clash.
    fn free(&self, mut name: String) -> String {
        while self.taken.contains(&name) {
            name.push(MARKER);
        }
        name
    }

    fn claim(&mut self, name: String) -> String {
        let name = self.free(name);
        self.taken.insert(name.clone());
        name
    }

    fn identifier(&self, definition: &str) -> String {
        self.free(names::escaped(definition, MARKER))
    }

    fn definition(&self, name: &str, id: NodeId) -> String {
        let mut body = self.type_of(id, "");
        if matches!(body.trim_end_matches(ROUNDED).trim_end(), "string" | "number") {
            // An optional marker lets a plain literal in, and still keeps two brands apart.
            body = format!("{body} & {{ readonly __brand?: {} }}", string(name));
        }
        format!("{}export type {} = {body};", self.docs(id, ""), self.identifier(name))
    }

    fn method(&self, method: &MethodEntry) -> String {
        let docs = comment(method.description.as_deref(), method.deprecation.as_deref(), "  ");
        let result = method
            .result
            .map(|it| format!("; result: {}", self.type_of(it, "  ")))
            .unwrap_or_default();
        format!(
            "{docs}  {}: {{ params: {}{result} }};\n",
            string(&method.name),
            self.type_of(method.params, "  ")
        )
    }

    /// The type of the node `id`, whose further lines begin with `indent`.
    fn type_of(&self, id: NodeId, indent: &str) -> String {
        let constraints = self.graph.node(id).constraints();
        let mut parts = Vec::new();
        for constraint in constraints {
            match constraint {
                Constraint::Reference(target) => {
                    parts.push(
                        self.graph
                            .node(*target)
                            .name()
                            .map_or("never".to_owned(), |name| self.identifier(name)),
                    );
                }
                Constraint::AllOf(all) => {
                    parts.extend(all.iter().map(|part| self.type_of(*part, indent)));
                }
                Constraint::AnyOf(arms) | Constraint::OneOf(arms) => {
                    parts.push(self.union(arms, indent));
                }
                // The first two are the node's own type, below. TypeScript cannot say the others.
                Constraint::Types(_)
                | Constraint::Rules(_)
                | Constraint::Not(_)
                | Constraint::Conditional { .. }
                | Constraint::Contains(_)
                | Constraint::Dependency { .. }
                | Constraint::Unknown(_) => {}
            }
        }
        parts.extend(self.own_type(id, indent));
        match parts.len() {
            0 => "unknown".to_owned(),
            1 => parts.concat(),
            _ => Vec::from_iter(parts.into_iter().map(grouped)).join(" & "),
        }
    }

    /// TypeScript lets a literal have the members of any arm of a union. So each closed arm says
    /// that it lacks the others' members, unless a tag already tells the arms apart.
    fn union(&self, arms: &[NodeId], indent: &str) -> String {
        let closed = |arm: &NodeId| match Vec::from_iter(self.graph.cases(*arm))[..] {
            [only] => only
                .rules
                .as_object()
                .filter(|it| it.is_closed() && self.graph.tags(it).next().is_none()),
            _ => None,
        };
        let objects = arms
            .iter()
            .flat_map(|arm| self.graph.cases(*arm))
            .filter_map(|case| case.rules.as_object());
        let objects = objects.filter(|_| {
            arms.len() <= MOST_EXCLUSIVE_ARMS && arms.iter().any(|arm| closed(arm).is_some())
        });
        let all_keys = BTreeSet::from_iter(
            objects.flat_map(|object| object.members()).map(|member| &*member.name),
        );
        let arm = |arm: &NodeId| {
            let mut spelt = self.type_of(*arm, indent);
            let foreign = all_keys
                .iter()
                .filter(|name| closed(arm).is_some_and(|object| object.member(name).is_none()));
            let absent = Vec::from_iter(foreign.map(|name| format!("{}?: never", key(name))));
            if !absent.is_empty() {
                spelt = format!("{} & {{ {} }}", grouped(spelt), absent.join("; "));
            }
            format!("{} {spelt}", self.docs(*arm, indent).trim()).trim_start().to_owned()
        };
        if arms.is_empty() {
            "never".to_owned()
        } else {
            Vec::from_iter(arms.iter().map(arm)).join(" | ")
        }
    }

    /// The type that a node's `type` and rules give, without its combinators.
    fn own_type(&self, id: NodeId, indent: &str) -> Option<String> {
        let node = self.graph.node(id);
        let (types, rules) = (node.types(), Vec::from_iter(node.rules()));
        let mut arms = Vec::new();
        if let Some(listed) = rules.iter().find(|rules| rules.kind().is_none()) {
            for value in
                listed.listed().iter().filter(|value| self.graph.takes(id, value) != Some(false))
            {
                let deprecation = node
                    .about()
                    .deprecated_values
                    .iter()
                    .find(|(it, _)| Some(&**it) == value.as_str());
                let docs = comment(None, deprecation.map(|(_, note)| &**note), "");
                arms.push(format!("{} {}", docs.trim(), literal(value)).trim_start().to_owned());
            }
        } else {
            // With no `type`, the keywords for one kind are taken to mean that kind.
            let is_meant = |kind| {
                types.map_or(rules.iter().any(|it| it.has_kind(kind)), |types| types.has(kind))
            };
            for kind in Kind::ALL.into_iter().filter(|kind| is_meant(*kind)) {
                arms.push(match (kind, rules.iter().find(|rules| rules.has_kind(kind))) {
                    (_, Some(Rules::Array(array))) => self.array(array, indent),
                    (_, Some(Rules::Object(object))) => self.object(object, indent),
                    (_, Some(Rules::Number(number)))
                        if types.is_some_and(|it| it.needs_integers())
                            && number.reaches_past_safe_integers() =>
                    {
                        format!("number {ROUNDED}")
                    }
                    (Kind::Array, None) => "unknown[]".to_owned(),
                    (Kind::Object, None) => "{ [key: string]: unknown }".to_owned(),
                    (_, None | Some(Rules::Values(_) | Rules::Number(_) | Rules::Text(_))) => {
                        kind.name().to_owned()
                    }
                });
            }
        }
        let says_nothing = types.is_none() && rules.is_empty();
        (!says_nothing).then(|| if arms.is_empty() { "never".to_owned() } else { arms.join(" | ") })
    }

    fn array(&self, rules: &ArrayRules, indent: &str) -> String {
        let rest = format!("{}[]", grouped(self.type_of(rules.rest, indent)));
        if rules.prefix.is_empty() && rules.count.max > 0 {
            return rest;
        }
        let item = |(at, item): (usize, &NodeId)| {
            grouped(self.type_of(*item, indent)) + if at < rules.count.min { "" } else { "?" }
        };
        let rest = (rules.count.max > rules.prefix.len()).then(|| format!("...{rest}"));
        format!(
            "[{}]",
            Vec::from_iter(rules.prefix.iter().enumerate().map(item).chain(rest)).join(", ")
        )
    }

    fn object(&self, rules: &ObjectRules, indent: &str) -> String {
        if rules.members().is_empty() {
            let values = if rules.patterned.is_empty() {
                self.type_of(rules.others, indent)
            } else {
                "unknown".to_owned()
            };
            let is_listed = |rules: &Rules| {
                rules.kind().is_none() && rules.listed().iter().all(|key| key.as_str().is_some())
            };
            return match self.graph.cases(rules.keys).all(|case| is_listed(&case.rules)) {
                true => format!("{{ [key in {}]?: {values} }}", self.type_of(rules.keys, indent)),
                false => format!("{{ [key: string]: {values} }}"),
            };
        }
        let inner = format!("{indent}  ");
        let mut lines = String::new();
        for member in rules.members() {
            let (docs, mark) =
                (self.docs(member.schema, &inner), if member.is_required { "" } else { "?" });
            lines += &format!(
                "{docs}{inner}{}{mark}: {};\n",
                key(&member.name),
                self.type_of(member.schema, &inner)
            );
        }
        if !rules.is_closed() {
            lines += &format!("{inner}[key: string]: unknown;\n");
        }
        format!("{{\n{lines}{indent}}}")
    }

    fn docs(&self, id: NodeId, indent: &str) -> String {
        let about = self.graph.node(id).about();
        comment(about.description.as_deref(), about.deprecation.as_deref(), indent)
    }
}

/// `ty`, in parentheses unless it is one name.
fn grouped(ty: String) -> String {
    if ty.contains(['|', '&']) || ty.ends_with(ROUNDED) { format!("({ty})") } else { ty }
}

fn stacked(arms: Vec<String>) -> String {
    if arms.is_empty() {
        " never".to_owned()
    } else {
        arms.iter().map(|arm| format!("\n  | {arm}")).collect()
    }
}

fn literal(value: &JsonValue) -> String {
    value.to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

fn string(text: &str) -> String {
    literal(&text.into())
}

fn key(name: &str) -> String {
    let is_word = name.starts_with(char::is_alphabetic)
        && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    if is_word { name.to_owned() } else { string(name) }
}

/// A doc comment.
fn comment(description: Option<&str>, deprecation: Option<&str>, indent: &str) -> String {
    let deprecation = deprecation.map(|note| format!("@deprecated {}", as_plain_text(note)));
    let text =
        Vec::from_iter(description.map(as_plain_text).into_iter().chain(deprecation)).join("\n");
    match Vec::from_iter(text.split(['\n', '\r', '\u{2028}', '\u{2029}']).map(str::trim_end))[..] {
        [] | [""] => String::new(),
        [only] => format!("{indent}/** {only} */\n"),
        ref lines => {
            let body: String = lines
                .iter()
                .map(|line| format!("{indent} * {line}").trim_end().to_owned() + "\n")
                .collect();
            format!("{indent}/**\n{body}{indent} */\n")
        }
    }
}

/// `text` with nothing that could end a comment, or start a tag such as `@ts-ignore`. An `@` within
/// a word, as in an address, starts none.
fn as_plain_text(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for character in text.chars() {
        let would_act = match character {
            '@' => {
                !plain.ends_with(|before: char| before.is_alphanumeric() || "_.+-".contains(before))
            }
            '/' => plain.ends_with('*'),
            _ => false,
        };
        plain.extend(would_act.then_some('\\').into_iter().chain([character]));
    }
    plain
}
