//! TypeScript declarations. They use no global name, so no definition can hide one that they need.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Identifiers;
use crate::schema::bundle::{Bundle, MethodEntry, referent};
use crate::schema::draft07::{
    Case, Kind, Schemas, Site, additional, constraints, item, member, member_names, prefix,
    required, size_range,
};
use crate::schema::print::compact;

/// What cannot name a type, and what this file names itself.
const TAKEN: &str = "Methods Notifications AnyError PROTOCOL_VERSION Array Object any as asserts await bigint boolean break case \
    catch class const continue debugger default delete do else enum export extends false finally for function if \
    implements import in infer instanceof interface intrinsic keyof let never new null number object package private \
    protected public readonly return static string super switch symbol this throw true try typeof undefined unique \
    unknown var void while with yield";

pub(super) fn file(bundle: &Bundle) -> String {
    let mut identifiers = Identifiers(TAKEN.split(' ').map(str::to_owned).collect());
    let export = Export { schemas: Schemas::of(bundle), names: identifiers.of_definitions(bundle) };
    let title = format!(
        "The types of {} {}. Generated from its bundle; do not edit.",
        bundle.name, bundle.version
    );
    let mut blocks = vec![format!(
        "{}export const PROTOCOL_VERSION = {};",
        comment(Some(&title), false, ""),
        string(&bundle.version)
    )];

    for (name, schema) in bundle.definitions() {
        let (identifier, mut body) = (&export.names[name], export.of(schema, ""));
        if body == "string" || body == "number" {
            // An optional marker lets a plain literal in, and still keeps two brands apart.
            body = format!("{body} & {{ readonly __brand?: {} }}", string(name));
        }
        blocks.push(format!("{}export type {identifier} = {body};", docs(schema, "")));
    }

    let mut errors = Vec::new();
    for error in &bundle.errors {
        let (name, docs) =
            (identifiers.claim(&error.name), comment(error.description.as_deref(), false, ""));
        let data = error.data.as_ref().map_or("unknown".to_owned(), |data| export.of(data, ""));
        blocks.push(format!(
            "{docs}export type {name} = {{ code: {}; message: string; data?: {data} }};",
            error.code
        ));
        errors.push(name);
    }
    blocks.push(format!(
        "/** Every declared error. A peer may send other codes too. */\nexport type AnyError ={};",
        stacked(errors)
    ));

    for (catalog, methods) in &bundle.catalogs {
        let mut capitalized = catalog.clone();
        capitalized.get_mut(..1).map(str::make_ascii_uppercase);
        let name = identifiers.claim(&format!("{capitalized}Method"));
        blocks.push(format!(
            "export type {name} ={};",
            stacked(methods.iter().map(|it| string(it)).collect())
        ));
    }
    for (interface, are_calls) in [("Methods", true), ("Notifications", false)] {
        let entries =
            bundle.methods.iter().filter(|(_, entry)| entry.result.is_some() == are_calls);
        let members: String = entries.map(|(name, entry)| export.method(name, entry)).collect();
        blocks.push(format!("export interface {interface} {{\n{members}}}"));
    }
    blocks.join("\n\n") + "\n"
}

struct Export<'a> {
    schemas: Schemas<'a>,
    names: BTreeMap<&'a str, String>,
}

impl<'a> Export<'a> {
    fn method(&self, name: &str, entry: &'a MethodEntry) -> String {
        let docs = comment(entry.description.as_deref(), entry.deprecated, "  ");
        let result = entry
            .result
            .as_ref()
            .map(|it| format!("; result: {}", self.of(it, "  ")))
            .unwrap_or_default();
        format!(
            "{docs}  {}: {{ params: {}{result} }};\n",
            string(name),
            self.of(&entry.params, "  ")
        )
    }

    /// The type of `schema`, whose further lines begin with `indent`.
    fn of(&self, schema: &'a Value, indent: &str) -> String {
        if let Some(name) = schema["$ref"].as_str().and_then(referent) {
            return self.names[name.as_str()].clone();
        }
        let mut parts = Vec::new();
        for (keyword, separator) in [("allOf", " & "), ("anyOf", " | "), ("oneOf", " | ")] {
            let arms = schema[keyword].as_array().into_iter().flatten().map(|arm| {
                match docs(arm, indent).trim_start() {
                    "" => self.of(arm, indent),
                    docs => format!("{} {}", docs.trim_end(), self.of(arm, indent)),
                }
            });
            let arms: Vec<_> =
                arms.map(|arm| if keyword == "allOf" { grouped(arm) } else { arm }).collect();
            parts.extend((!arms.is_empty()).then(|| arms.join(separator)));
        }
        if ["type", "enum", "const", "properties", "items"]
            .iter()
            .any(|keyword| schema.get(keyword).is_some())
        {
            parts.push(self.own(schema, indent));
        }
        match parts.len() {
            0 if *schema == false => "never".to_owned(),
            0 => "unknown".to_owned(),
            1 => parts.concat(),
            _ => Vec::from_iter(parts.into_iter().map(grouped)).join(" & "),
        }
    }

    /// The type that `schema` gives without its combinators.
    fn own(&self, schema: &'a Value, indent: &str) -> String {
        let cases = self.schemas.cases(&Site { schema, place: String::new() });
        let listed = cases.listed.iter().map(|(value, _)| literal(value));
        let arms: Vec<_> =
            cases.endless.iter().map(|case| self.case(case, indent)).chain(listed).collect();
        match arms.iter().position(|arm| arm == "false") {
            _ if arms.is_empty() => "never".to_owned(),
            Some(at) if arms.get(at + 1).is_some_and(|next| next == "true") => {
                [&arms[..at], &["boolean".to_owned()], &arms[at + 2..]].concat().join(" | ")
            }
            _ => arms.join(" | "),
        }
    }

    fn case(&self, case: &Case<'a>, indent: &str) -> String {
        let schema = case.site.schema;
        match case.kind {
            Kind::String | Kind::Number => case.kind.name().to_owned(),
            Kind::Object => self.object(schema, indent),
            Kind::Array => {
                let (least, most) = size_range(schema, Kind::Array);
                let rest = format!("{}[]", grouped(self.of(item(schema, usize::MAX), indent)));
                if prefix(schema).is_empty() {
                    return rest;
                }
                let fixed = prefix(schema).iter().enumerate().map(|(at, it)| {
                    grouped(self.of(it, indent)) + if at < least { "" } else { "?" }
                });
                let rest = (most > prefix(schema).len()).then(|| format!("...{rest}"));
                format!("[{}]", Vec::from_iter(fixed.chain(rest)).join(", "))
            }
        }
    }

    fn object(&self, schema: &'a Value, indent: &str) -> String {
        let (names, required, inner) =
            (member_names(schema), required(schema), format!("{indent}  "));
        let has_patterns = schema.get("patternProperties").is_some();
        if names.is_empty() {
            let values = if has_patterns {
                "unknown".to_owned()
            } else {
                self.of(additional(schema), indent)
            };
            let keys = schema.get("propertyNames").filter(|keys| {
                let cases = self.schemas.cases(&self.schemas.site(keys, String::new()));
                cases.endless.is_empty()
                    && cases.listed.iter().all(|(key, _)| key.is_string())
                    && !constraints(keys).is_empty()
            });
            return match keys {
                Some(keys) => format!("{{ [key in {}]?: {values} }}", self.of(keys, indent)),
                None => format!("{{ [key: string]: {values} }}"),
            };
        }
        let line = |name: &&str| {
            let is_word = name.starts_with(char::is_alphabetic)
                && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
            let (key, member) =
                (if is_word { (*name).to_owned() } else { string(name) }, member(schema, name));
            let mark = if required.contains(name) { "" } else { "?" };
            format!("{}{inner}{key}{mark}: {};\n", docs(member, &inner), self.of(member, &inner))
        };
        let is_open = has_patterns || *additional(schema) != false;
        let open =
            if is_open { format!("{inner}[key: string]: unknown;\n") } else { String::new() };
        format!("{{\n{}{open}{indent}}}", String::from_iter(names.iter().map(line)))
    }
}

/// `ty`, in parentheses unless it is one name.
fn grouped(ty: String) -> String {
    if ty.contains(['|', '&']) { format!("({ty})") } else { ty }
}

fn stacked(arms: Vec<String>) -> String {
    if arms.is_empty() {
        " never".to_owned()
    } else {
        arms.iter().map(|arm| format!("\n  | {arm}")).collect()
    }
}

fn literal(value: &Value) -> String {
    compact(value).replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

fn string(text: &str) -> String {
    literal(&text.into())
}

fn docs(schema: &Value, indent: &str) -> String {
    comment(schema["description"].as_str(), schema["deprecated"] == true, indent)
}

/// A doc comment. The text can neither end it nor hold a directive such as `@ts-ignore`.
fn comment(text: Option<&str>, deprecated: bool, indent: &str) -> String {
    let text = text.unwrap_or_default().replace("*/", "*\\/").replace('@', "\\@");
    let lines = text.split(['\n', '\r', '\u{2028}', '\u{2029}']).filter(|_| !text.is_empty());
    match Vec::from_iter(lines.chain(deprecated.then_some("@deprecated")))[..] {
        [] => String::new(),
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
