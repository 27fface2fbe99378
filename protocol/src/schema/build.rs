//! From declarations to a bundle's document.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::bundle::Bundle;
use super::document::{BundleError, Cursor};
use super::graph::{Graph, GraphReader, NodeId};
use super::reference::reference_to;
use super::validate::Refusal;
use crate::rpc::{ErrorInfo, MethodInfo, Protocol, ProtocolInfo};
use crate::wire::json_schema::render::{self, annotations, keywords};
use crate::wire::{JsonValue, LayerInfo, Named, Shape, Wire};

/// The draft-07 schema of one type, with the definitions that it needs and its keys sorted.
///
/// ```
/// use moltzap_protocol::{schema, wire::Text};
///
/// assert_eq!(schema::of::<Text<1, 8>>()?["maxLength"], 8);
/// # Ok::<(), schema::BundleError>(())
/// ```
pub fn of<T: Wire>() -> Result<Value, BundleError> {
    let mut definitions = Definitions::default();
    let mut schema = match T::SHAPE {
        Shape::Named(named) => definitions.body(named),
        inline => definitions.schema(inline),
    };
    let definitions = definitions.finish()?;
    if !definitions.is_empty() {
        schema["definitions"] = Value::from_iter(definitions);
    }
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema.sort_all_objects();
    Ok(schema)
}

impl Bundle {
    /// The bundle of the protocol `P`. This fails if two of its types, errors or layers would
    /// share a name, or two errors a code without saying so.
    pub fn of<P: Protocol>() -> Result<Self, BundleError> {
        to_json(&document(P::INFO)?)?.try_into()
    }
}

impl Graph {
    /// The graph of one type, and the type's node in it. Two types of one name are kept apart.
    ///
    /// # Panics
    ///
    /// If the type's schema is nested more than 512 levels deep without a name.
    pub fn of_shape(shape: &Shape) -> (Self, NodeId) {
        let mut definitions = Definitions { is_lenient: true, ..Definitions::default() };
        let schema = definitions.schema(shape);
        let rendered = definitions.render_all();
        let read = || {
            let (schema, definitions) = (to_json(&schema)?, to_json(&Value::from_iter(rendered))?);
            let mut reader = GraphReader::new(Some(&Cursor::new(&definitions)))?;
            let root = reader.add_root(render::title(shape), &Cursor::new(&schema))?;
            reader.finish().map(|graph| (graph, root))
        };
        read().expect("a type's own schema is valid")
    }
}

fn to_json(value: &Value) -> Result<JsonValue, BundleError> {
    JsonValue::try_from(value).map_err(|fault| BundleError::new(fault.path(), fault.message()))
}

fn document(protocol: &ProtocolInfo) -> Result<Value, BundleError> {
    let mut definitions = Definitions::default();
    let methods = protocol.methods();
    let errors = errors(protocol, &methods)?;

    let mut entries = |calls: bool| -> Value {
        let of_kind = methods.iter().filter(|method| method.result.is_some() == calls);
        of_kind
            .map(|method| (method.name, method_entry(method, &errors, &mut definitions)))
            .collect()
    };
    let (calls, notifications) = (entries(true), entries(false));
    let error_entries: Value = errors.iter().map(|it| error_entry(it, &mut definitions)).collect();
    let mut homes: Vec<_> = methods.iter().map(|method| method.layer).collect();
    homes.extend(errors.iter().map(|error| error.layer));
    for shape in protocol.types() {
        definitions.schema(shape);
        if let Shape::Named(named) = shape {
            homes.push(named.layer);
        }
    }
    // The notifications of the two sides may be two enums, and are one catalog here.
    let mut catalogs: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for catalog in protocol.catalogs() {
        catalogs
            .entry(catalog.name())
            .or_default()
            .extend(catalog.methods().iter().map(|it| it.name));
    }
    let dialect = protocol.dialect();

    Ok(json!({
        "format": earliest_format(&methods, &errors),
        "name": protocol.name,
        "protocolVersion": protocol.version,
        "requestIds": if dialect.takes_numeric_ids() { json!(["integer", "string"]) } else { json!(["string"]) },
        "departures": Value::from_iter(dialect.departures().map(|it| it.to_string())),
        "layers": layers(&homes)?,
        "catalogs": catalogs,
        "methods": calls,
        "notifications": notifications,
        "errors": error_entries,
        "definitions": Value::from_iter(definitions.finish()?),
    }))
}

/// Format 2 is for what a reader of format 1 would refuse or misread.
fn earliest_format(methods: &[&MethodInfo], errors: &[&ErrorInfo]) -> i64 {
    let needs_format_2 = methods.iter().any(|method| method.is_two_way)
        || methods.array_windows().any(|[a, b]| a.name == b.name)
        || errors.iter().any(|error| error.requires_data)
        || errors.array_windows().any(|[a, b]| a.code == b.code);
    if needs_format_2 { 2 } else { 1 }
}

fn method_entry(
    method: &MethodInfo,
    all_errors: &[&ErrorInfo],
    definitions: &mut Definitions,
) -> Value {
    let listed = all_errors.iter().filter(|error| method.errors.iter().any(|it| it.is(error)));
    let errors =
        listed.map(|error| match all_errors.iter().filter(|it| it.code == error.code).count() {
            1 => json!(error.code),
            _ => json!({ "code": error.code, "name": error.name }),
        });
    let params = match method.params {
        Shape::Null => {
            json!({ "type": ["object", "array"], "additionalProperties": false, "maxItems": 0 })
        }
        params => definitions.schema(params),
    };
    let members = [
        ("layer", Some(method.layer.name().into())),
        ("caller", Some(method.caller.into())),
        ("sender", Some(if method.is_two_way { "both" } else { method.sender.name() }.into())),
        ("params", Some(params)),
        ("result", method.result.map(|result| definitions.schema(result))),
        ("idempotent", method.result.map(|_| method.idempotent.into())),
        ("errors", method.result.map(|_| errors.collect())),
    ];
    keywords(members.into_iter().chain(annotations(method.notes)))
}

fn error_entry(error: &ErrorInfo, definitions: &mut Definitions) -> Value {
    let members = [
        ("name", Some(error.name.into())),
        ("code", Some(error.code.into())),
        ("message", Some(error.message.into())),
        ("layer", Some(error.layer.name().into())),
        ("data", error.data.map(|data| definitions.schema(data))),
        ("dataRequired", error.requires_data.then(|| true.into())),
    ];
    keywords(members.into_iter().chain(annotations(error.notes)))
}

/// The declared errors and any others that methods list, by falling code.
fn errors(
    protocol: &ProtocolInfo,
    methods: &[&MethodInfo],
) -> Result<Vec<&'static ErrorInfo>, BundleError> {
    let mut errors = protocol.errors();
    errors.extend(methods.iter().flat_map(|method| method.errors));
    errors.sort_by_key(|error| (std::cmp::Reverse(error.code), error.name));
    errors.dedup_by(|a, b| a.is(b));
    for with_one_code in errors.chunk_by(|a, b| a.code == b.code) {
        let mut owners = with_one_code.iter().filter(|error| !error.shares_code);
        let namesakes = with_one_code.array_windows().find(|[a, b]| a.name == b.name);
        if let Some((a, b)) = owners.next().zip(owners.next()).or(namesakes.map(|[a, b]| (a, b))) {
            let cause =
                format!("`{}` and `{}` both have the code {}; change one", a.name, b.name, a.code);
            return Err(BundleError::new("/errors", cause));
        }
    }
    Ok(errors)
}

/// Every layer of the graphs of `homes`, lowest graph first.
fn layers(homes: &[&'static LayerInfo]) -> Result<Value, BundleError> {
    let mut layers: Vec<&LayerInfo> = Vec::new();
    for home in homes {
        if layers.iter().any(|known| known.is(home)) {
            continue;
        }
        for layer in home.neighbours() {
            match layers.iter().find(|known| known.name == layer.name) {
                None => layers.push(layer),
                Some(known) if known.is(layer) => {}
                Some(known) => {
                    let (name, a, b) = (layer.name, known.graph.module, layer.graph.module);
                    let cause = format!("`{a}` and `{b}` both have a layer `{name}`; rename one");
                    return Err(BundleError::new("/layers", cause));
                }
            }
        }
    }
    let entry = |layer: &&LayerInfo| {
        let used = layers.iter().filter(|other| !layer.is(other) && layer.may_use(other));
        json!({ "name": layer.name, "mayUse": Value::from_iter(used.map(|other| other.name)) })
    };
    Ok(layers.iter().map(entry).collect())
}

/// The declared types that the schemas so far refer to.
#[derive(Default)]
struct Definitions {
    by_title: BTreeMap<String, Named>,
    unrendered: Vec<(String, Named)>,
    fault: Option<BundleError>,
    /// Whether faults are put up with. A second type of one name then gets another name.
    is_lenient: bool,
}

impl Definitions {
    fn schema(&mut self, shape: &Shape) -> Value {
        render::schema(shape, &mut |named| self.refer(named))
    }

    fn body(&mut self, named: &Named) -> Value {
        // A graph is built for each default's check, and must not check the defaults again.
        for member in if self.is_lenient { Vec::new() } else { named.body().members() } {
            if let Some(Err(fault)) = member.default.map(|json| check_default(member.shape, json)) {
                self.fail(
                    named.name,
                    format!("the default of `{}` is invalid: {fault}", member.name),
                );
            }
        }
        render::definition(named, &mut |named| self.refer(named))
    }

    fn refer(&mut self, named: &Named) -> Value {
        let identity = |named: &Named| render::identity(&Shape::Named(*named));
        let mut title = render::title(&Shape::Named(*named));
        while self.is_lenient
            && self.by_title.get(&title).is_some_and(|known| identity(known) != identity(named))
        {
            title.push('_');
        }
        match self.by_title.get(&title) {
            Some(known) if identity(known) == identity(named) => {}
            Some(known) => {
                let mut both = [(known.rust_name)(), (named.rust_name)()];
                both.sort_unstable();
                let [a, b] = both;
                self.fail(&title, format!("`{a}` and `{b}` would share this name; rename one"));
            }
            None => {
                self.by_title.insert(title.clone(), *named);
                self.unrendered.push((title.clone(), *named));
            }
        }
        json!({ "$ref": reference_to(&title) })
    }

    fn fail(&mut self, title: &str, cause: String) {
        self.fault.get_or_insert(BundleError::new(format!("/definitions/{title}"), cause));
    }

    fn finish(mut self) -> Result<BTreeMap<String, Value>, BundleError> {
        let rendered = self.render_all();
        self.fault.map_or(Ok(rendered), Err)
    }

    fn render_all(&mut self) -> BTreeMap<String, Value> {
        let mut rendered = BTreeMap::new();
        while let Some((title, named)) = self.unrendered.pop() {
            rendered.insert(title, self.body(&named));
        }
        rendered
    }
}

fn check_default(shape: &Shape, json: &str) -> Result<(), Refusal> {
    let (graph, root) = Graph::of_shape(shape);
    graph.validate(root, &json.parse().map_err(Refusal::Invalid)?)
}
