//! The files of one specification, and the references between their parts.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use moltzap_protocol::schema::parse_json;
use moltzap_protocol::wire::JsonValue;
use percent_encoding::percent_decode_str;

use super::document::{Document, Identity, Part, Read};
use super::remarks::SpecError;
use crate::text::{LARGEST_DOCUMENT, read_whole};

const MOST_FILES: usize = 10_000;

/// How many references may lead from one to the next.
pub const LONGEST_CHAIN: usize = 32;

pub struct Files {
    /// The main file comes first.
    documents: Vec<Document>,
    /// What each address stands for, by the name of the file that it is written in. An address that
    /// cannot be read is an error only once it is followed, since it may be part of an example.
    neighbours: HashMap<(String, String), Read<usize>>,
}

impl Document {
    pub fn parse(name: &str, text: &str) -> Read<Self> {
        let value = parse_json(text).map_err(|error| SpecError {
            file: name.to_owned(),
            pointer: error.path().to_owned(),
            cause: error.cause().to_owned(),
        })?;
        Ok(Self { name: name.to_owned(), value })
    }
}

impl Files {
    /// Reads every file that `main` refers to. Without a `path` it may refer to none.
    pub fn load(main: Document, path: Option<&Path>) -> Self {
        let mut loader = Loader {
            documents: vec![main],
            paths: Vec::from_iter(path.map(Path::to_owned)),
            known: HashMap::from_iter(path.and_then(|it| Some((it.canonicalize().ok()?, Ok(0))))),
            bytes: 0,
        };
        let (mut neighbours, mut next) = (HashMap::new(), 0);
        while let Some(document) = loader.documents.get(next) {
            let name = document.name.clone();
            let addresses = references(document.root()).into_iter().filter_map(|reference| {
                Some(split(document, reference.value.as_str()?).0.to_owned())
            });
            for address in Vec::from_iter(addresses.filter(|it| !it.is_empty())) {
                let entry = neighbours.entry((name.clone(), address));
                entry.or_insert_with_key(|(_, address)| loader.open(next, address));
            }
            next += 1;
        }
        Self { documents: loader.documents, neighbours }
    }

    pub fn main(&self) -> Part<'_> {
        self.documents[0].root()
    }

    pub fn documents(&self) -> &[Document] {
        &self.documents
    }
}

struct Loader {
    documents: Vec<Document>,
    paths: Vec<PathBuf>,
    /// The outcome for each file, by its canonical path.
    known: HashMap<PathBuf, Read<usize>>,
    bytes: u64,
}

impl Loader {
    /// An error with no file is about the reference itself.
    fn open(&mut self, from: usize, address: &str) -> Read<usize> {
        let refuse = |cause| SpecError { file: String::new(), pointer: String::new(), cause };
        let relative = percent_decode_str(address).decode_utf8_lossy();
        if relative.contains(':') || relative.starts_with(['/', '\\']) {
            return Err(refuse(format!(
                "{address:?} is not followed, since only a relative path is; save that file beside this one"
            )));
        }
        let Some(folder) = self.paths.get(from).and_then(|path| path.parent()) else {
            return Err(refuse(format!(
                "{address:?} is not followed, since this text is in no file"
            )));
        };
        let path = folder.join(relative.trim_start_matches("./"));
        let unreadable = |cause: &dyn std::fmt::Display| {
            refuse(format!("cannot read {}: {cause}", path.display()))
        };
        let canonical = path.canonicalize().map_err(|error| unreadable(&error))?;
        if let Some(known) = self.known.get(&canonical) {
            return known.clone();
        }
        let read = || {
            // To read a pipe or a device might never end.
            if !canonical.is_file() {
                return Err(unreadable(&"it is no regular file"));
            }
            if self.known.len() >= MOST_FILES || self.bytes > LARGEST_DOCUMENT {
                let limit = LARGEST_DOCUMENT >> 20;
                return Err(unreadable(&format!(
                    "the limit is {MOST_FILES} files of {limit} MiB in all"
                )));
            }
            std::fs::File::open(&path).and_then(read_whole).map_err(|error| unreadable(&error))
        };
        let outcome = read().and_then(|text| {
            self.bytes += text.len() as u64;
            self.documents.push(Document::parse(&path.display().to_string(), &text)?);
            self.paths.push(path.clone());
            Ok(self.documents.len() - 1)
        });
        self.known.insert(canonical, outcome.clone());
        outcome
    }
}

/// Every string within `part` that has the key `$ref`.
pub fn references(part: Part<'_>) -> Vec<Part<'_>> {
    let (mut found, mut open) = (Vec::new(), vec![part.value]);
    while let Some(value) = open.pop() {
        found.extend(value.get("$ref").filter(|it| it.as_str().is_some()).map(|it| part.at(it)));
        open.extend(value.as_object().unwrap_or_default().iter().rev().map(|it| it.value()));
        open.extend(value.as_array().unwrap_or_default().iter().rev());
    }
    found
}

/// A reference's address, which is empty for its own document, and its fragment.
fn split<'r>(document: &Document, reference: &'r str) -> (&'r str, &'r str) {
    let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
    let own = document.value.get("$id").and_then(JsonValue::as_str);
    (
        if own.is_some_and(|own| own.trim_end_matches('#') == address) { "" } else { address },
        fragment,
    )
}

/// What a reference leads to.
pub struct Target<'a> {
    pub part: Part<'a>,
    /// The way there from the root of its file.
    pub steps: Vec<String>,
}

pub struct Resolver<'a> {
    pub files: &'a Files,
    /// The members of each object that a reference has passed through. A table can have thousands.
    tables: RefCell<HashMap<Identity, HashMap<&'a str, &'a JsonValue>>>,
}

impl<'a> Resolver<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, tables: RefCell::default() }
    }

    /// `reference` is the value of a `$ref`.
    pub fn resolve(&self, reference: Part<'a>) -> Read<Target<'a>> {
        reference.text()?;
        self.find(reference).map_err(|error| match error {
            Some(error) if error.file.is_empty() => reference.fault(&error.cause),
            Some(error) => error.clone(),
            None => {
                reference.fault(format!("dangling reference: nothing is at {}", reference.value))
            }
        })
    }

    /// As [`Self::resolve`], without the work of placing an error.
    pub fn find(&self, reference: Part<'a>) -> Result<Target<'a>, Option<&'a SpecError>> {
        let (address, fragment) = split(reference.document, reference.value.as_str().ok_or(None)?);
        let mut part = reference.document.root();
        if !address.is_empty() {
            let key = (reference.document.name.clone(), address.to_owned());
            let index = self.files.neighbours.get(&key).ok_or(None)?.as_ref().map_err(Some)?;
            part = self.files.documents[*index].root();
        }
        let pointer = percent_decode_str(fragment).decode_utf8_lossy();
        if !pointer.is_empty() && !pointer.starts_with('/') {
            return self.anchored(part, &pointer).ok_or(None);
        }
        let steps = pointer.split('/').skip(1).map(|it| it.replace("~1", "/").replace("~0", "~"));
        let steps = Vec::from_iter(steps);
        for step in &steps {
            part = part.at(self.child(part.value, step).ok_or(None)?);
        }
        Ok(Target { part, steps })
    }

    /// The definition that has `anchor` as its `$anchor`, or after a `#` as its `$id`.
    fn anchored(&self, root: Part<'a>, anchor: &str) -> Option<Target<'a>> {
        let tables = [root.get("$defs"), root.get("definitions")];
        let schemas = root.get("components").and_then(|it| it.get("schemas"));
        let entries =
            tables.into_iter().chain([schemas]).flatten().filter_map(|it| it.entries().ok());
        let has_it = |schema: &Part<'_>| {
            let name = schema.get("$anchor").or(schema.get("$id")).and_then(|it| it.value.as_str());
            name.is_some_and(|name| name.trim_start_matches('#') == anchor)
        };
        let (name, part) = entries.flatten().find(|(_, schema)| has_it(schema))?;
        Some(Target { part, steps: vec![name.to_owned()] })
    }

    fn child(&self, parent: &'a JsonValue, step: &str) -> Option<&'a JsonValue> {
        let Some(members) = parent.as_object() else {
            return parent.as_array()?.get(step.parse::<usize>().ok()?);
        };
        let mut tables = self.tables.borrow_mut();
        let table =
            tables.entry(parent).or_insert_with(|| members.iter().map(|it| it.pair()).collect());
        table.get(step).copied()
    }

    /// What `part` stands for: itself, or the end of its chain of references.
    pub fn follow(&self, mut part: Part<'a>) -> Read<Part<'a>> {
        for _ in 0..=LONGEST_CHAIN {
            let Some(reference) = part.get("$ref") else { return Ok(part) };
            part = self.resolve(reference)?.part;
        }
        Err(part.fault(format!("its references form a cycle, or a chain of over {LONGEST_CHAIN}")))
    }
}
