//! Checks a bundle's document, and picks out its parts. Unknown members are kept and ignored.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::bundle::{
    Bundle, Contents, ErrorEntry, Example, LATEST_FORMAT, LayerEntry, MethodEntry, MethodKey,
};
use super::document::{BundleError, Cursor};
use super::file;
use super::graph::GraphReader;
use crate::rpc::{Departure, Dialect, Side};
use crate::wire::invalid::quote;
use crate::wire::{DEFAULT_DEPTH, Invalid, JsonValue};

type Loaded<T> = Result<T, BundleError>;

impl std::str::FromStr for Bundle {
    type Err = BundleError;

    fn from_str(text: &str) -> Loaded<Self> {
        file::parse_json(text)?.try_into()
    }
}

impl TryFrom<JsonValue> for Bundle {
    type Error = BundleError;

    fn try_from(document: JsonValue) -> Loaded<Self> {
        let root = Cursor::new(&document);
        if document.levels() > DEFAULT_DEPTH {
            return Err(root.fault(Invalid::too_deep(DEFAULT_DEPTH).message()));
        }
        check_format(&root)?;
        let mut loader = Loader {
            schemas: GraphReader::new(root.optional("definitions")?.as_ref())?,
            layers: BTreeSet::new(),
            errors: BTreeMap::new(),
        };
        let layers = loader.layers(&root.member("layers")?)?;
        let errors = root
            .member("errors")?
            .items()?
            .iter()
            .enumerate()
            .map(|(place, entry)| loader.error(place, entry))
            .collect::<Loaded<_>>()?;
        let mut methods = Vec::new();
        for (section, is_call) in [("methods", true), ("notifications", false)] {
            for (name, entry) in root.member(section)?.entries()? {
                methods.push(loader.method(name, &entry, is_call)?);
            }
        }
        methods.sort_by(|a, b| a.key().cmp(&b.key()));
        let id_types = root.optional("requestIds")?.map(|ids| ids.strings()).transpose()?;
        let numeric_ids = id_types.map(|types| types.contains(&"integer"));
        let departures = root.optional("departures")?.as_ref().map(departures).transpose()?;
        let contents = Contents {
            name: root.optional_text("name")?.unwrap_or_else(|| "Protocol".to_owned()),
            version: root.member("protocolVersion")?.text()?.to_owned(),
            origin: root.optional_text("origin")?,
            dialect: Dialect::STANDARD.with(numeric_ids, departures.as_deref()),
            numeric_ids,
            departures,
            catalogs: catalogs(&root.member("catalogs")?, &mut methods)?,
            graph: loader.schemas.finish()?,
            layers,
            methods,
            errors,
            as_value: OnceLock::new(),
            document,
        };
        Ok(Self(Arc::new(contents)))
    }
}

fn check_format(root: &Cursor<'_, '_>) -> Loaded<()> {
    let Some(format) = root.optional("format")? else {
        return Err(root.fault("this is not a bundle: it has no `format`"));
    };
    match format.integer() {
        Ok(1..=LATEST_FORMAT) => Ok(()),
        Ok(newer @ 1..) => Err(format.fault(format!(
            "format {newer} is newer than this release reads ({LATEST_FORMAT}); upgrade to read it"
        ))),
        _ => Err(format.mismatch(&format!("a number from 1 to {LATEST_FORMAT}"))),
    }
}

fn departures(list: &Cursor<'_, '_>) -> Loaded<Vec<Departure>> {
    let departure = |item: &Cursor<'_, '_>| {
        let name = item.text()?;
        let known = Departure::ALL.into_iter().find(|it| it.to_string() == name);
        known.ok_or_else(|| item.mismatch(&format!("one of {:?}", Departure::ALL)))
    };
    list.items()?.iter().map(departure).collect()
}

/// What has been read so far, which a later entry may refer to.
struct Loader<'a> {
    schemas: GraphReader,
    layers: BTreeSet<&'a str>,
    /// The place of each error among all, by its code and then its name.
    errors: BTreeMap<i64, BTreeMap<&'a str, usize>>,
}

impl<'a> Loader<'a> {
    fn layers(&mut self, list: &Cursor<'a, '_>) -> Loaded<Vec<LayerEntry>> {
        let entries = list.items()?;
        for entry in &entries {
            if !self.layers.insert(entry.member("name")?.text()?) {
                return Err(entry.fault("another layer has this name"));
            }
        }
        let layer = |entry: &Cursor<'_, '_>| {
            let used = entry.member("mayUse")?;
            let may_use =
                used.items()?.iter().map(|name| self.known_layer(name)).collect::<Loaded<_>>()?;
            Ok(LayerEntry { name: entry.member("name")?.text()?.to_owned(), may_use })
        };
        entries.iter().map(layer).collect()
    }

    fn known_layer(&self, name: &Cursor<'_, '_>) -> Loaded<String> {
        match name.text()? {
            known if self.layers.contains(known) => Ok(known.to_owned()),
            unknown => Err(name.fault(format!("there is no layer {}", quote(unknown)))),
        }
    }

    fn error(&mut self, place: usize, entry: &Cursor<'a, '_>) -> Loaded<ErrorEntry> {
        let (name, code) = (entry.member("name")?.text()?, entry.member("code")?.integer()?);
        if self.errors.entry(code).or_default().insert(name, place).is_some() {
            return Err(entry.fault(format!("another error has this name and the code {code}")));
        }
        let data = entry
            .optional("data")?
            .map(|data| self.schemas.add_root(format!("{name}:data"), &data));
        Ok(ErrorEntry {
            name: name.to_owned(),
            code,
            message: entry.member("message")?.text()?.to_owned(),
            layer: self.known_layer(&entry.member("layer")?)?,
            description: entry.optional_text("description")?,
            deprecation: deprecation(entry)?,
            requires_data: entry.flag("dataRequired")? && data.is_some(),
            data: data.transpose()?,
        })
    }

    /// A method lists an error by its code, or where that is shared by its code and its name.
    fn listed_error(&self, listed: &Cursor<'_, '_>) -> Loaded<usize> {
        let (code, name) = match listed.value.as_object() {
            Some(_) => (listed.member("code")?.integer()?, Some(listed.member("name")?.text()?)),
            None => (listed.integer()?, None),
        };
        let unknown = || listed.fault(format!("there is no error with the code {code}"));
        let by_name = self.errors.get(&code).ok_or_else(unknown)?;
        let place = match name {
            Some(name) => by_name.get(name),
            None => by_name.values().next().filter(|_| by_name.len() == 1),
        };
        place.copied().ok_or_else(|| {
            listed.fault(format!("this does not name one of the errors with the code {code}"))
        })
    }

    fn method(&mut self, name: &str, entry: &Cursor<'_, '_>, is_call: bool) -> Loaded<MethodEntry> {
        let mut schema =
            |part: &str| self.schemas.add_root(format!("{name}:{part}"), &entry.member(part)?);
        let (params, result) = (schema("params")?, is_call.then(|| schema("result")).transpose()?);
        let errors = entry
            .optional("errors")?
            .map(|list| list.items()?.iter().map(|it| self.listed_error(it)).collect());
        let sender = entry.member("sender")?;
        Ok(MethodEntry {
            name: name.to_owned(),
            layer: self.known_layer(&entry.member("layer")?)?,
            caller: entry.optional_text("caller")?,
            sender: match sender.value.as_str() {
                Some("client" | "both") => Side::Client,
                Some("server") => Side::Server,
                _ => return Err(sender.mismatch("\"client\", \"server\" or \"both\"")),
            },
            is_two_way: sender.value.as_str() == Some("both"),
            description: entry.optional_text("description")?,
            deprecation: deprecation(entry)?,
            is_idempotent: entry.flag("idempotent")?,
            params,
            result,
            errors: errors.transpose()?.unwrap_or_default(),
            catalogs: Vec::new(),
            examples: entry.optional("examples")?.as_ref().map_or(Ok(Vec::new()), examples)?,
        })
    }
}

fn examples(list: &Cursor<'_, '_>) -> Loaded<Vec<Example>> {
    let example = |entry: &Cursor<'_, '_>| {
        Ok(Example {
            name: entry.optional_text("name")?.unwrap_or_default(),
            params: entry.member("params")?.value.clone(),
            result: entry.value.get("result").cloned(),
        })
    };
    list.items()?.iter().map(example).collect()
}

fn deprecation(entry: &Cursor<'_, '_>) -> Loaded<Option<String>> {
    let note = entry.value.get("x-deprecation").and_then(JsonValue::as_str).unwrap_or_default();
    Ok(entry.flag("deprecated")?.then(|| note.to_owned()))
}

fn catalogs(
    table: &Cursor<'_, '_>,
    methods: &mut [MethodEntry],
) -> Loaded<BTreeMap<String, Vec<String>>> {
    let mut catalogs = BTreeMap::new();
    for (catalog, list) in table.sorted_entries()? {
        let names = list.strings()?;
        for name in &names {
            let unknown = || list.fault(format!("there is no method {}", quote(name)));
            let place = MethodKey::in_catalog(catalog, name)
                .into_iter()
                .find_map(|key| key.position(methods));
            let listed_in = &mut methods[place.ok_or_else(unknown)?].catalogs;
            if listed_in.last().is_none_or(|last| last != catalog) {
                listed_in.push(catalog.to_owned());
            }
        }
        catalogs.insert(catalog.to_owned(), names.into_iter().map(str::to_owned).collect());
    }
    Ok(catalogs)
}
