//! The schema of the Model Context Protocol. Four unions list its methods, and a result is found by
//! its name.

use std::collections::{BTreeMap, HashMap};

use moltzap_protocol::wire::JsonValue;

use super::document::{Identity, Part, Read};
use super::files::Resolver;
use super::outline::{Method, NO_VERSION, Outline, Sender};
use super::schemas::Schemas;
use crate::json::{Object, array};

/// Each union, who sends its members, and whether they are calls.
const UNIONS: [(&str, Sender, bool); 4] = [
    ("ClientRequest", Sender::Client, true),
    ("ServerRequest", Sender::Server, true),
    ("ClientNotification", Sender::Client, false),
    ("ServerNotification", Sender::Server, false),
];

struct Reader<'a> {
    schemas: Schemas<'a>,
    by_name: HashMap<&'a str, Part<'a>>,
    titles: HashMap<Identity, &'a str>,
}

pub fn read<'a>(resolver: &'a Resolver<'a>, named: &[(&'a str, Part<'a>)]) -> Read<Outline<'a>> {
    let mut reader = Reader {
        schemas: Schemas::new(resolver, named),
        by_name: named.iter().copied().collect(),
        titles: named.iter().map(|(name, part)| (part.identity(), *name)).collect(),
    };
    let mut methods = BTreeMap::<_, Method<'_>>::new();
    for (union, sender, is_call) in UNIONS {
        let Some(&union) = reader.by_name.get(union) else { continue };
        let arms =
            if union.get("anyOf").is_some() { union.items_of("anyOf")? } else { vec![union] };
        for arm in arms {
            let method = reader.method(resolver.follow(arm)?, sender, is_call)?;
            let known = methods.entry((method.name, is_call)).or_insert(method);
            if known.sender != sender {
                known.sender = Sender::Both;
            }
        }
    }
    let (definitions, warnings) = reader.schemas.finish()?;
    Ok(Outline {
        name: "MCP",
        version: NO_VERSION,
        origin: Some("mcp"),
        methods: methods.into_values().collect(),
        definitions,
        warnings,
        sections: Object::new(),
    })
}

impl<'a> Reader<'a> {
    fn method(&mut self, source: Part<'a>, sender: Sender, is_call: bool) -> Read<Method<'a>> {
        let members = source.member("properties")?;
        let params = members.get("params");
        let any_object = || Ok(Object::new().with("type", "object").into());
        Ok(Method {
            source,
            name: members.member("method")?.member("const")?.text()?,
            sender,
            params: params.map_or_else(any_object, |params| self.schemas.schema(params))?,
            result: is_call.then(|| self.result(source, params)).transpose()?,
            catalogs: None,
            entry: Object::new().with_some("description", source.text_of("description")?),
        })
    }

    fn result(&mut self, request: Part<'a>, params: Option<Part<'a>>) -> Read<JsonValue> {
        let title = self.titles.get(&request.identity()).copied().unwrap_or_default();
        let stem = title.trim_end_matches("Request");
        let named = |name: &str| self.by_name.get(name).copied();
        let own = match named(&format!("{stem}ResultResponse")) {
            Some(response) => response.member("properties")?.member("result")?,
            None => named(&format!("{stem}Result")).or(named("EmptyResult")).ok_or_else(|| {
                request.fault(format!("there is neither a {stem}Result nor an EmptyResult"))
            })?,
        };
        let task =
            named("CreateTaskResult").filter(|_| params.is_some_and(|it| self.names_task(it)));
        let own = self.schemas.schema(own)?;
        Ok(match task {
            Some(task) => {
                Object::new().with("anyOf", array([own, self.schemas.schema(task)?])).into()
            }
            None => own,
        })
    }

    /// Whether these params, or one of their arms, can ask for a task in place of the result.
    fn names_task(&self, params: Part<'a>) -> bool {
        let (mut open, mut seen) = (vec![params], std::collections::HashSet::new());
        while let Some(Ok(schema)) = open.pop().map(|it| self.schemas.resolver.follow(it)) {
            if schema.get("properties").is_some_and(|members| members.get("task").is_some()) {
                return true;
            }
            if seen.insert(schema.identity()) {
                open.extend(schema.items_of("anyOf").unwrap_or_default());
            }
        }
        false
    }
}
