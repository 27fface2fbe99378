//! The meta model of the Language Server Protocol, which has a language of types of its own.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::document::{Part, Read};
use super::outline::{Method, NO_VERSION, Outline, Sender, no_params, with_deprecation};
use super::schemas::{Definition, reference_to};
use crate::json::{Object, array, table};

/// How many structures may extend one another.
const MOST_ANCESTORS: usize = 64;

/// How many members all structures together may have, with those that they inherit.
const MOST_MEMBERS: usize = 1_000_000;

/// The base types that become definitions, so that they keep their names.
const NAMED_BASES: [&str; 3] = ["DocumentUri", "URI", "uinteger"];

#[derive(Clone, Copy, PartialEq)]
enum Declared {
    Structure,
    Enumeration,
    Alias,
}

struct Reader<'a> {
    declared: HashMap<&'a str, (Declared, Part<'a>)>,
    /// The names that some type refers to.
    mentioned: BTreeSet<&'a str>,
    /// The structures that others extend or mix in.
    parents: HashSet<&'a str>,
    members: usize,
}

pub fn read(model: Part<'_>) -> Read<Outline<'_>> {
    let mut reader = Reader {
        declared: HashMap::new(),
        mentioned: BTreeSet::new(),
        parents: HashSet::new(),
        members: 0,
    };
    let mut names = Vec::new();
    for (section, kind) in [
        ("structures", Declared::Structure),
        ("enumerations", Declared::Enumeration),
        ("typeAliases", Declared::Alias),
    ] {
        for entry in model.items_of(section)? {
            let name = entry.member("name")?.text()?;
            if NAMED_BASES.contains(&name) || reader.declared.insert(name, (kind, entry)).is_some()
            {
                return Err(entry.fault(format!("another type has the name {name:?}")));
            }
            names.push(name);
        }
    }
    let mut methods = Vec::new();
    for (section, is_call) in [("requests", true), ("notifications", false)] {
        for entry in model.items_of(section)? {
            methods.push(reader.method(entry, is_call)?);
        }
    }
    let mut definitions =
        names.iter().map(|name| reader.definition(name)).collect::<Read<Vec<_>>>()?;
    // A structure that only lends its members to others never travels by itself.
    definitions
        .retain(|it| reader.mentioned.contains(&*it.name) || !reader.parents.contains(&*it.name));
    for name in NAMED_BASES.into_iter().filter(|name| reader.mentioned.contains(name)) {
        let schema = base(name).unwrap_or_default().into();
        definitions.push(Definition { name: name.to_owned(), schema, source: model });
    }
    let version = model.get("metaData").map_or(Ok(None), |it| it.text_of("version"))?;
    Ok(Outline {
        name: "LSP",
        version: version.unwrap_or(NO_VERSION),
        origin: Some("lsp"),
        methods,
        definitions,
        warnings: Vec::new(),
        sections: Object::new(),
    })
}

impl<'a> Reader<'a> {
    fn method(&mut self, source: Part<'a>, is_call: bool) -> Read<Method<'a>> {
        // These travel as free values, or in an error, and so keep their types in the bundle.
        for key in ["registrationOptions", "partialResult", "errorData"] {
            source.optional(key).map(|it| self.schema(it)).transpose()?;
        }
        let direction = source.member("messageDirection")?;
        Ok(Method {
            source,
            name: source.member("method")?.text()?,
            sender: match direction.text()? {
                "clientToServer" => Sender::Client,
                "serverToClient" => Sender::Server,
                "both" => Sender::Both,
                _ => {
                    return Err(
                        direction.mismatch("\"clientToServer\", \"serverToClient\" or \"both\"")
                    );
                }
            },
            params: match source.optional("params") {
                None => no_params(),
                Some(list) if list.value.as_array().is_some() => self.tuple(list)?.into(),
                Some(params) => self.schema(params)?.into(),
            },
            result: is_call
                .then(|| self.schema(source.member("result")?))
                .transpose()?
                .map(Into::into),
            catalogs: None,
            entry: noted(Object::new(), source)?,
        })
    }

    fn definition(&mut self, name: &'a str) -> Read<Definition<'a>> {
        let (kind, source) = self.declared[name];
        let schema = match kind {
            Declared::Structure => {
                let mut properties = Vec::new();
                self.inherit(source, &mut Vec::new(), &mut properties)?;
                self.record(properties)?
            }
            Declared::Enumeration => self.enumeration(source)?,
            Declared::Alias => self.schema(source.member("type")?)?,
        };
        Ok(Definition { name: name.to_owned(), schema: noted(schema, source)?.into(), source })
    }

    /// Adds the properties of a structure's parents, and then its own. `heirs` are those that led here.
    fn inherit(
        &mut self,
        structure: Part<'a>,
        heirs: &mut Vec<&'a str>,
        all: &mut Vec<Part<'a>>,
    ) -> Read<()> {
        for parent in [structure.items_of("extends")?, structure.items_of("mixins")?].concat() {
            let name = parent.member("name")?.text()?;
            let Some(&(Declared::Structure, declaration)) = self.declared.get(name) else {
                return Err(parent.fault(format!("there is no structure {name:?}")));
            };
            if heirs.contains(&name) || heirs.len() == MOST_ANCESTORS {
                let cause =
                    format!("it extends itself, or has a line of over {MOST_ANCESTORS} ancestors");
                return Err(parent.fault(cause));
            }
            self.parents.insert(name);
            heirs.push(name);
            self.inherit(declaration, heirs, all)?;
            heirs.pop();
        }
        let own = structure.member("properties")?.items()?;
        self.members += 1 + own.len();
        if self.members > MOST_MEMBERS {
            return Err(
                structure.fault(format!("the structures have over {MOST_MEMBERS} members in all"))
            );
        }
        all.extend(own);
        Ok(())
    }

    /// Of two properties with one name, the later counts and the earlier gives the place.
    fn record(&mut self, properties: Vec<Part<'a>>) -> Read<Object> {
        let (mut names, mut latest) = (Vec::new(), HashMap::new());
        for property in properties {
            let name = property.member("name")?.text()?;
            names.extend(latest.insert(name, property).is_none().then_some(name));
        }
        let (mut members, mut required) = (Vec::new(), Vec::new());
        for name in names {
            let property = latest[name];
            let schema = noted(self.schema(property.member("type")?)?, property)?;
            members.push((name, schema.into()));
            required.extend((!property.flag("optional")?).then_some(name));
        }
        let record = Object::new().with("type", "object").with("properties", table(members));
        Ok(record.with_some("required", (!required.is_empty()).then(|| array(required))))
    }

    /// Each value is an arm of its own, which has room for its name and its description.
    fn enumeration(&mut self, source: Part<'a>) -> Read<Object> {
        let mut arms = Vec::new();
        for value in source.member("values")?.items()? {
            let arm = Object::new().with("const", value.member("value")?.value.clone());
            arms.push(noted(arm.with("title", value.member("name")?.text()?), value)?);
        }
        if source.flag("supportsCustomValues")? {
            let name = source.member("type")?.member("name")?;
            arms.push(base(name.text()?).ok_or_else(|| name.mismatch("a base type"))?);
        }
        Ok(Object::new().with("anyOf", array(arms)))
    }

    fn schema(&mut self, ty: Part<'a>) -> Read<Object> {
        let kind = ty.member("kind")?;
        Ok(match kind.text()? {
            "base" | "reference" => self.named(ty.member("name")?)?,
            "array" => Object::new()
                .with("type", "array")
                .with("items", self.schema(ty.member("element")?)?),
            "map" => {
                let key = ty.member("key")?;
                let keys = match key.text_of("name")? {
                    Some("integer") => {
                        Object::new().with("type", "string").with("pattern", "^-?[0-9]+$")
                    }
                    _ => self.schema(key)?,
                };
                let map = Object::new().with("type", "object").with("propertyNames", keys);
                map.with("additionalProperties", self.schema(ty.member("value")?)?)
            }
            "and" => Object::new().with("allOf", array(self.schemas(ty.member("items")?)?)),
            "or" => Object::new().with("anyOf", array(self.schemas(ty.member("items")?)?)),
            "tuple" => self.tuple(ty.member("items")?)?,
            "literal" => self.record(ty.member("value")?.member("properties")?.items()?)?,
            "stringLiteral" | "integerLiteral" | "booleanLiteral" => {
                Object::new().with("const", ty.member("value")?.value.clone())
            }
            _ => return Err(kind.mismatch("a kind of type that the meta model has")),
        })
    }

    fn named(&mut self, written: Part<'a>) -> Read<Object> {
        let name = written.text()?;
        if self.declared.contains_key(name) || NAMED_BASES.contains(&name) {
            self.mentioned.insert(name);
            return Ok(reference_to(name));
        }
        base(name).ok_or_else(|| written.fault(format!("there is no type {name:?}")))
    }

    fn schemas(&mut self, list: Part<'a>) -> Read<Vec<Object>> {
        list.items()?.into_iter().map(|item| self.schema(item)).collect()
    }

    fn tuple(&mut self, list: Part<'a>) -> Read<Object> {
        let items = self.schemas(list)?;
        let bounds = Object::new().with("minItems", items.len()).with("maxItems", items.len());
        Ok(bounds.with("type", "array").with("items", array(items)))
    }
}

fn base(name: &str) -> Option<Object> {
    let of_type = |name: &str| Object::new().with("type", name);
    let integer = |least: i32| of_type("integer").with("minimum", least).with("maximum", i32::MAX);
    Some(match name {
        "string" | "RegExp" => of_type("string"),
        "URI" | "DocumentUri" => of_type("string").with("x-format", "uri"),
        "boolean" | "null" => of_type(name),
        "decimal" => of_type("number"),
        "integer" => integer(i32::MIN),
        "uinteger" => integer(0),
        _ => return None,
    })
}

/// Adds the documentation of `source`, and its note of deprecation.
fn noted(entry: Object, source: Part<'_>) -> Read<Object> {
    let description = source.text_of("documentation")?.map(without_links);
    let deprecation = source.text_of("deprecated")?.map(without_links);
    Ok(with_deprecation(entry.with_some("description", description), deprecation.as_deref()))
}

/// `{@link Hover}` becomes code, and `{@link Hover a hover}` becomes its words.
fn without_links(documentation: &str) -> String {
    let mut pieces = documentation.split("{@link ");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let (link, rest) = piece.split_once('}').unwrap_or((piece, ""));
        match link.split_once(' ') {
            Some((_, words)) => text + words + rest,
            None => text + "`" + link + "`" + rest,
        }
    })
}
