//! The schema of the Agent Client Protocol. A definition that has `x-method` is a part of that method.

use std::collections::HashMap;

use super::document::{Part, Read};
use super::files::Resolver;
use super::outline::{Method, NO_VERSION, Outline, Sender};
use super::schemas::Schemas;
use crate::json::Object;

pub fn read<'a>(resolver: &'a Resolver<'a>, named: &[(&'a str, Part<'a>)]) -> Read<Outline<'a>> {
    let mut schemas = Schemas::new(resolver, named);
    let (mut openers, mut responses) = (Vec::new(), HashMap::new());
    for &(title, definition) in named {
        let Some(name) = definition.text_of("x-method")? else { continue };
        if title.ends_with("Response") {
            responses.insert(name, definition);
        } else if title.ends_with("Request") || title.ends_with("Notification") {
            openers.push((name, title.ends_with("Request"), definition));
        } else {
            let cause = "a definition with `x-method` ends in Request, Response or Notification";
            return Err(definition.fault(cause));
        }
    }
    let mut methods = Vec::new();
    for (name, is_call, source) in openers {
        let unanswered = || source.fault(format!("no definition is the Response of {name:?}"));
        let response = is_call.then(|| responses.get(name).ok_or_else(unanswered)).transpose()?;
        methods.push(Method {
            source,
            name,
            // `x-side` is the side that receives it, and the agent is the server.
            sender: match source.text_of("x-side")? {
                Some("agent") => Sender::Client,
                Some("client") => Sender::Server,
                _ => Sender::Both,
            },
            params: schemas.schema(source)?,
            result: response.map(|it| schemas.schema(*it)).transpose()?,
            catalogs: None,
            entry: Object::new().with_some("description", source.text_of("description")?),
        });
    }
    let (definitions, warnings) = schemas.finish()?;
    Ok(Outline {
        name: "ACP",
        version: NO_VERSION,
        origin: Some("acp"),
        methods,
        definitions,
        warnings,
        sections: Object::new(),
    })
}
