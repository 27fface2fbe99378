//! The document, and each of its methods.

use std::collections::HashSet;

use moltzap_protocol::wire::JsonValue;

use super::errors::Errors;
use crate::json::{Object, array, table};
use crate::spec::document::{Part, Read};
use crate::spec::files::Resolver;
use crate::spec::outline::{
    Method, NO_VERSION, Outline, Sender, annotated, no_params, with_deprecation,
};
use crate::spec::schemas::Schemas;

struct Reader<'a> {
    schemas: Schemas<'a>,
    errors: Errors<'a>,
    is_our_export: bool,
}

struct Param<'a> {
    name: &'a str,
    is_required: bool,
    schema: JsonValue,
}

#[derive(Clone, Copy, PartialEq)]
enum Structure {
    ByPosition,
    ByName,
    Either,
}

pub fn read<'a>(resolver: &'a Resolver<'a>) -> Read<Outline<'a>> {
    let root = resolver.files.main();
    let version = root.member("openrpc")?;
    if !version.text()?.starts_with("1.") {
        return Err(version.mismatch("a version that starts with \"1.\""));
    }
    let layers =
        root.items_of("x-layers").ok().filter(|it| it.iter().any(|it| it.get("mayUse").is_some()));
    let is_our_export = layers.is_some();

    let mut named =
        root.optional("components").map_or(Ok(Vec::new()), |it| it.entries_of("schemas"))?;
    for (name, schema) in named.iter_mut().filter(|_| is_our_export) {
        // A key has fewer characters to choose from than a name.
        *name = schema.text_of("title")?.unwrap_or(name);
    }
    let mut schemas = Schemas::new(resolver, &named);
    schemas.asserts_formats = is_our_export;
    named.iter().try_for_each(|(_, schema)| schemas.schema(*schema).map(drop))?;

    let lowest_layer = layers.iter().flatten().next().map_or(Ok(None), |it| it.text_of("name"))?;
    let errors = Errors::new(root, lowest_layer, &mut schemas)?;
    let mut reader = Reader { schemas, errors, is_our_export };
    let mut sources = root.member("methods")?.items()?;
    let mut sections = Object::new();
    if is_our_export {
        sources.extend(root.items_of("x-notifications")?);
        for (section, key) in [
            ("layers", "x-layers"),
            ("requestIds", "x-request-ids"),
            ("departures", "x-departures"),
        ] {
            sections = sections.with_some(section, root.get(key).map(|it| it.value.clone()));
        }
    }
    let methods =
        sources.into_iter().map(|it| reader.method(resolver.follow(it)?)).collect::<Read<_>>()?;

    let (definitions, warnings) = reader.schemas.finish()?;
    let info = |key| root.optional("info").map_or(Ok(None), |info| info.text_of(key));
    Ok(Outline {
        name: info("title")?.unwrap_or("Protocol"),
        version: info("version")?.filter(|it| !it.is_empty()).unwrap_or(NO_VERSION),
        origin: if is_our_export { root.text_of("x-origin")? } else { Some("openrpc") },
        methods,
        definitions,
        warnings,
        sections: sections.with("errors", reader.errors.into_section()),
    })
}

impl<'a> Reader<'a> {
    fn follow(&self, part: Part<'a>) -> Read<Part<'a>> {
        self.schemas.resolver.follow(part)
    }

    fn method(&mut self, source: Part<'a>) -> Read<Method<'a>> {
        let structure = match source.optional("paramStructure").map(|it| (it, it.value.as_str())) {
            None | Some((_, Some("either"))) => Structure::Either,
            Some((_, Some("by-position"))) => Structure::ByPosition,
            Some((_, Some("by-name"))) => Structure::ByName,
            Some((other, _)) => {
                return Err(other.mismatch("\"by-position\", \"by-name\" or \"either\""));
            }
        };
        let params = self.params(source)?;
        let result = source.optional("result").map(|result| self.follow(result)).transpose()?;
        let examples =
            source.items_of("examples")?.into_iter().map(|it| self.example(it, &params, structure));
        let examples = Some(examples.collect::<Read<Vec<_>>>()?).filter(|it| !it.is_empty());
        let mut method = Method {
            source,
            name: source.member("name")?.text()?,
            sender: Sender::Client,
            params: params_schema(&params, structure),
            result: result.map(|it| self.schemas.schema(it.member("schema")?)).transpose()?,
            catalogs: None,
            entry: noted(Object::new(), source)?.with_some("examples", examples.map(array)),
        };
        if result.is_some() {
            method.entry.set("errors", self.errors.of_method(source, &self.schemas)?);
        }
        if self.is_our_export {
            self.read_extensions(&mut method)?;
        }
        Ok(method)
    }

    fn read_extensions(&mut self, method: &mut Method<'a>) -> Read<()> {
        let source = method.source;
        if let Some(params) = source.get("x-params") {
            method.params = self.schemas.schema(params)?;
        }
        method.sender = match source.text_of("x-sender")? {
            Some("server") => Sender::Server,
            Some("both") => Sender::Both,
            _ => Sender::Client,
        };
        let catalogs = source
            .optional("x-catalogs")
            .map(|it| it.items()?.into_iter().map(Part::text).collect());
        method.catalogs = catalogs.transpose()?;
        for (member, key) in
            [("layer", "x-layer"), ("caller", "x-caller"), ("idempotent", "x-idempotent")]
        {
            source.get(key).into_iter().for_each(|it| method.entry.set(member, it.value.clone()));
        }
        Ok(())
    }

    fn params(&mut self, method: Part<'a>) -> Read<Vec<Param<'a>>> {
        let (mut params, mut names) = (Vec::new(), HashSet::new());
        for written in method.items_of("params")? {
            let descriptor = self.follow(written)?;
            let name = descriptor.member("name")?.text()?;
            if !names.insert(name) {
                return Err(written.fault(format!("another param has the name {name:?}")));
            }
            let notes = noted(Object::new(), descriptor)?.with("title", name);
            let schema = self.schemas.schema(descriptor.member("schema")?)?;
            let schema = annotated(schema, |keywords| keywords.with_all(notes));
            params.push(Param { name, is_required: descriptor.flag("required")?, schema });
        }
        Ok(params)
    }

    /// An example's values are in the order of the params, unless each has a param's name.
    fn example(
        &self,
        pairing: Part<'a>,
        params: &[Param<'a>],
        structure: Structure,
    ) -> Read<JsonValue> {
        let pairing = self.follow(pairing)?;
        let value = |example: Part<'a>| example.value.get("value").cloned();
        let given = pairing.items_of("params")?.into_iter().map(|it| self.follow(it));
        let given = given.collect::<Read<Vec<_>>>()?;
        let place = |example: &Part<'a>| {
            let name = example.value.get("name")?.as_str()?;
            params.iter().position(|param| param.name == name)
        };
        let places = given.iter().map(place).collect::<Option<Vec<_>>>();
        let places = places.unwrap_or_else(|| (0..given.len()).collect());
        let values: std::collections::BTreeMap<usize, JsonValue> = places
            .into_iter()
            .zip(&given)
            .filter_map(|(place, it)| Some((place, value(*it)?)))
            .collect();
        let has_gap = values.keys().copied().ne(0..values.len());
        let params = if structure == Structure::ByName || structure == Structure::Either && has_gap
        {
            table(
                values
                    .into_iter()
                    .filter_map(|(place, value)| Some((params.get(place)?.name, value))),
            )
        } else {
            array(values.into_values())
        };
        let result = pairing.optional("result").map(|it| self.follow(it)).transpose()?;
        let example =
            Object::new().with_some("name", pairing.text_of("name")?).with("params", params);
        Ok(example.with_some("result", result.and_then(value)).into())
    }
}

fn params_schema(params: &[Param<'_>], structure: Structure) -> JsonValue {
    let least = params.iter().rposition(|param| param.is_required).map_or(0, |last| last + 1);
    let by_position = Object::new()
        .with("type", "array")
        .with_some(
            "items",
            (!params.is_empty()).then(|| array(params.iter().map(|it| it.schema.clone()))),
        )
        .with_some("minItems", (least > 0).then_some(least))
        .with("maxItems", params.len());
    let required = params.iter().filter(|param| param.is_required).map(|param| param.name);
    let by_name = Object::new()
        .with("type", "object")
        .with("properties", table(params.iter().map(|it| (it.name, it.schema.clone()))))
        .with_some("required", (least > 0).then(|| array(required)));
    match structure {
        Structure::Either if params.is_empty() => no_params(),
        Structure::Either => Object::new().with("anyOf", array([by_position, by_name])).into(),
        Structure::ByPosition => by_position.into(),
        Structure::ByName => by_name.into(),
    }
}

/// Adds what a method or a param says of itself.
fn noted(entry: Object, source: Part<'_>) -> Read<Object> {
    let mut texts = Vec::from_iter(
        source.text_of("summary")?.into_iter().chain(source.text_of("description")?),
    );
    texts.dedup();
    let description = Some(texts.join("\n\n")).filter(|it| !it.trim().is_empty());
    let note = source.text_of("x-deprecation")?.unwrap_or_default();
    let entry = entry.with_some("description", description);
    Ok(with_deprecation(entry, source.flag("deprecated")?.then_some(note)))
}
