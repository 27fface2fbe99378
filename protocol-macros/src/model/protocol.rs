//! `protocol!`, once the headers of all its modules have been gathered.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::LitStr;

use super::header::{Header, Kind};
use super::listed_modules;
use crate::names::{error_variant, function_name, plain, wire_name};
use crate::report::{Report, list, nearest, suggest};
use crate::syntax::{Attributes, Keys, Piece, Takes, Value, split};
use crate::tokens::{flatten, is_punct, stream};

const SERVER: &str = "server";

pub struct Protocol {
    pub attributes: Attributes,
    /// The names of the generated `Protocol` and `AnyError`, which give way if a line has taken them.
    pub marker: Ident,
    pub any_error: Ident,
    pub name: Option<TokenStream>,
    pub version: Option<TokenStream>,
    pub numeric_ids: Option<bool>,
    pub extends: Option<syn::Path>,
    pub catalogs: Vec<Catalog>,
    /// The index of the catalog with every client's calls.
    pub client_calls: Option<usize>,
    /// Sorted by name.
    pub methods: Vec<ListedMethod>,
    pub errors: Vec<Listed>,
    pub types: Vec<Listed>,
    /// Every method and error that was found, even those left out for a mistake.
    pub found: Vec<Listed>,
}

pub struct Catalog {
    pub attributes: Attributes,
    pub name: Ident,
    /// The name of its enum. That is `name`, unless a line has taken it.
    pub enum_name: Ident,
    pub holds: Holds,
    /// The clients among its callers, as they were written.
    pub client_callers: Vec<Ident>,
}

#[derive(PartialEq)]
pub enum Holds {
    ClientCalls(Vec<String>),
    ServerCalls,
    Notifications,
}

/// An item of one of the modules.
#[derive(Clone)]
pub struct Listed {
    pub module: syn::Path,
    pub name: Ident,
}

pub struct ListedMethod {
    pub item: Listed,
    pub method: LitStr,
    pub layer: Ident,
    pub caller: String,
    pub is_call: bool,
}

impl Catalog {
    pub fn has(&self, method: &ListedMethod) -> bool {
        match &self.holds {
            Holds::Notifications => !method.is_call,
            _ => method.is_call && self.callers().contains(&method.caller.as_str()),
        }
    }

    pub fn callers(&self) -> Vec<&str> {
        match &self.holds {
            Holds::ClientCalls(callers) => callers.iter().map(String::as_str).collect(),
            Holds::ServerCalls => vec![SERVER],
            Holds::Notifications => Vec::new(),
        }
    }

    pub fn bundle_name(&self) -> String {
        if self.holds == Holds::Notifications {
            "notifications".to_owned()
        } else {
            wire_name(&self.name)
        }
    }
}

impl Protocol {
    /// The modules that `protocol! { input }` lists.
    pub fn modules(input: TokenStream, report: &mut Report) -> Vec<syn::Path> {
        // `parse` reports the mistakes among the other keys.
        let Some(value) = keys(input, &mut Report::default()).take("modules") else {
            return Vec::new();
        };
        listed_modules::existing(modules(&value, report), value.key.span(), report)
    }

    /// `input` is the user's keys in one group, the modules in another, and then a group of
    /// headers for each module.
    pub fn parse(input: TokenStream, report: &mut Report) -> Self {
        let mut groups = flatten(input).into_iter().map(|token| match token {
            TokenTree::Group(group) => group.stream(),
            _ => TokenStream::new(),
        });
        let mut keys = keys(groups.next().unwrap_or_default(), report);
        keys.require("modules = [some_module]", report);
        let modules = split(groups.next().unwrap_or_default(), None, report);
        let modules: Vec<_> = modules
            .iter()
            .filter_map(|it| module(&it.tokens, stream(&it.tokens), report))
            .collect();
        let written = keys.require("catalogs = { Server = [client] }", report);
        let catalogs = written.as_ref().map(|value| catalogs(value, report)).unwrap_or_default();
        let mut protocol = Self {
            attributes: std::mem::take(&mut keys.attributes).restrict(Takes::DocsOnly, report),
            marker: Ident::new("Protocol", Span::call_site()),
            any_error: Ident::new("AnyError", Span::call_site()),
            name: keys.take("name").and_then(|value| expression(&value, report)),
            version: keys.take("version").and_then(|value| version(&value, report)),
            numeric_ids: keys.take("ids").and_then(|value| numeric_ids(&value, report)),
            extends: keys.take("extends").and_then(|value| module(&value.tokens, &value, report)),
            client_calls: written.as_ref().and_then(|value| client_calls(&catalogs, value, report)),
            catalogs,
            methods: Vec::new(),
            errors: Vec::new(),
            types: Vec::new(),
            found: Vec::new(),
        };
        let default_caller = keys.take("default_caller").and_then(|value| value.name(report));
        let mut lines = Lines {
            default_caller: default_caller.map(|caller| protocol.known_caller(&caller, report)),
            // With no catalogs every line would be at fault, for what is one mistake.
            is_checking_callers: written.is_some(),
            owners: HashMap::new(),
        };
        for (module, headers) in modules.iter().zip(groups) {
            for header in split(headers, None, report)
                .iter()
                .filter_map(|it| Header::read(stream(&it.tokens)))
            {
                if module.is_ident("self") {
                    protocol.give_way_to(&header, report);
                }
                lines.add(&mut protocol, module, header, report);
            }
        }
        protocol.methods.sort_by_key(|listed| listed.method.value());
        protocol
    }

    /// Reports a line of the protocol's own module that has the name of something generated here,
    /// and renames that, so that the compiler has nothing to add.
    fn give_way_to(&mut self, header: &Header, report: &mut Report) {
        let taken = header.names(&|_| false);
        let catalogs = self.catalogs.iter_mut().map(|catalog| &mut catalog.enum_name);
        for generated in catalogs.chain([&mut self.marker, &mut self.any_error]) {
            if taken.contains(&plain(generated)) {
                let advice = match header.kind {
                    Kind::Method { .. } => "add `name = OtherName` to this line",
                    _ => "rename this one",
                };
                let line = header.describe();
                let message = format!(
                    "{line} needs the Rust name `{generated}`, which `protocol!` defines in this module; {advice}"
                );
                report.error(&header.name, message);
                *generated = format_ident!("__{}", plain(generated));
            }
        }
    }

    pub fn role(&self, holds: &Holds) -> Option<&Catalog> {
        self.catalogs.iter().find(|catalog| catalog.holds == *holds)
    }

    /// `caller` if a catalog lists it, or else the nearest that one does.
    fn known_caller(&self, caller: &Ident, report: &mut Report) -> String {
        let word = caller.to_string();
        let mut known: Vec<_> = self.catalogs.iter().flat_map(Catalog::callers).collect();
        known.sort_unstable();
        known.dedup();
        if known.contains(&word.as_str()) || self.catalogs.is_empty() {
            return word;
        }
        let guess = nearest(&word, known.iter().copied());
        let advice = match guess {
            Some(_) => suggest(guess, "callers", &known),
            None => format!(
                "add a catalog such as `Name = [{word}]` to `protocol!`, whose callers are {}",
                list(&known)
            ),
        };
        report.error(caller, format!("no catalog lists the caller `{word}`; {advice}"));
        guess.map_or(word.clone(), str::to_owned)
    }
}

/// Adds lines to a protocol, and refuses those that clash with an earlier one.
struct Lines {
    default_caller: Option<String>,
    is_checking_callers: bool,
    /// For each thing that only one line can have, that line and its module.
    owners: HashMap<String, (String, String)>,
}

impl Lines {
    fn add(
        &mut self,
        protocol: &mut Protocol,
        module: &syn::Path,
        header: Header,
        report: &mut Report,
    ) {
        let item = Listed { module: module.clone(), name: header.name.clone() };
        let (line, place) =
            (header.describe(), module.to_token_stream().to_string().replace(' ', ""));
        let mut claim = |key: String| match self.owners.get(&key) {
            Some(owner) => Some(owner.clone()),
            None => self.owners.insert(key, (line.clone(), place.clone())),
        };
        match header.kind {
            Kind::Type => protocol.types.push(item),
            Kind::Unlisted => {}
            Kind::Error { code, .. } => {
                protocol.found.push(item.clone());
                let variant = error_variant(&item.name);
                if let Some((other, place)) =
                    code.as_ref().and_then(|it| claim(format!("code {}", it.base10_digits())))
                {
                    report.error(&code, format!("error code {} is already declared in `{place}`, as {other}; choose another code", quote!(#code)));
                } else if let Some((other, place)) = claim(format!("error {variant}")) {
                    report.error(&item.name, format!("{other} in `{place}` already has the variant `{variant}` of `AnyError`; rename this error"));
                } else if variant == "Other" || variant == "Base" {
                    report.error(&item.name, format!("`AnyError` keeps the variant `{variant}` for other codes; rename this error"));
                } else if code.is_some() {
                    protocol.errors.push(item);
                }
            }
            Kind::Method { is_call, method, layer, caller } => {
                protocol.found.push(item.clone());
                if let Some((_, place)) = claim(format!("method {line}")) {
                    report.error(
                        &method,
                        format!(
                            "method {line} is already declared in `{place}`; remove or rename one"
                        ),
                    );
                } else if let Some((other, place)) =
                    claim(format!("variant {}", function_name(&item.name)))
                {
                    report.error(&item.name, format!("{other} in `{place}` already has the Rust name `{}`; add `name = OtherName` to this line", item.name));
                } else if item.name == "Base" && protocol.extends.is_some() {
                    report.error(&item.name, "an extension keeps the variant `Base` for its base; add `name = OtherName` to this line");
                } else if let Some(caller) =
                    self.caller(protocol, is_call, &method, caller.as_ref(), report)
                {
                    protocol.methods.push(ListedMethod { item, method, layer, caller, is_call });
                }
            }
        }
    }

    fn caller(
        &self,
        protocol: &Protocol,
        is_call: bool,
        method: &LitStr,
        written: Option<&Ident>,
        report: &mut Report,
    ) -> Option<String> {
        if !self.is_checking_callers {
            return None;
        }
        if !is_call && protocol.role(&Holds::Notifications).is_none() {
            report.error(method, "no catalog holds notifications; add `Notification = notifications` to `catalogs` in `protocol!`");
            return None;
        }
        match written {
            Some(caller) if is_call || caller != SERVER => Some(protocol.known_caller(caller, report)),
            _ if !is_call => Some(SERVER.to_owned()),
            _ => self.default_caller.clone().or_else(|| {
                report.error(method, "this method has no caller; add `caller = ..` here, or `default_caller = ..` to `protocol!`");
                None
            }),
        }
    }
}

fn keys(input: TokenStream, report: &mut Report) -> Keys {
    let known = ["modules", "catalogs", "default_caller", "name", "version", "ids", "extends"];
    Keys::parse("protocol!", input, &known, report)
}

fn modules(value: &Value, report: &mut Report) -> Vec<syn::Path> {
    let mut modules: Vec<syn::Path> = Vec::new();
    let text = |path: &syn::Path| path.to_token_stream().to_string();
    for piece in value.list(report) {
        match module(&piece.tokens, stream(&piece.tokens), report) {
            Some(path) if modules.iter().any(|other| text(other) == text(&path)) => {
                report.error(path, "this module is listed twice; remove one");
            }
            path => modules.extend(path),
        }
    }
    modules
}

fn module(tokens: &[TokenTree], written: impl ToTokens, report: &mut Report) -> Option<syn::Path> {
    let path = syn::parse::Parser::parse2(syn::Path::parse_mod_style, stream(tokens)).ok();
    if path.is_none() {
        report.error(written, "expected the path of a module, such as `task::messages`");
    }
    path
}

fn expression(value: &Value, report: &mut Report) -> Option<TokenStream> {
    let is_text = match syn::parse2::<syn::Expr>(stream(&value.tokens)) {
        Ok(syn::Expr::Lit(literal)) => matches!(literal.lit, syn::Lit::Str(_)),
        other => other.is_ok(),
    };
    if !is_text {
        value.refuse("a string literal or a `&str` constant", report);
    }
    is_text.then(|| stream(&value.tokens))
}

fn version(value: &Value, report: &mut Report) -> Option<TokenStream> {
    let is_number =
        |segment: &str| !segment.is_empty() && segment.bytes().all(|c| c.is_ascii_digit());
    if let Some(syn::Lit::Str(text)) = value.literal()
        && !text.value().split('.').all(is_number)
    {
        report.error(text, "a version is numbers with dots between them, so that two can be compared; write one like \"1.2.0\"");
    }
    expression(value, report)
}

fn numeric_ids(value: &Value, report: &mut Report) -> Option<bool> {
    match stream(&value.tokens).to_string().as_str() {
        "strings" => Some(false),
        "any" => Some(true),
        _ => {
            value.refuse("`any` (strings and integers) or `strings`", report);
            None
        }
    }
}

fn catalogs(value: &Value, report: &mut Report) -> Vec<Catalog> {
    let mut catalogs: Vec<Catalog> = Vec::new();
    for piece in split(value.braces(report), Some('='), report) {
        let Some(catalog) = catalog(piece, report) else { continue };
        let name = &catalog.name;
        let is_role = !matches!(catalog.holds, Holds::ClientCalls(_));
        if name == "Protocol" || name == "AnyError" || name == "handlers" {
            report.error(
                name,
                format!("`protocol!` generates a `{name}` of its own; choose another name"),
            );
        } else if let Some(other) = catalogs.iter().find(|it| is_role && it.holds == catalog.holds)
        {
            report.error(
                name,
                format!("`{}` already holds these; a protocol has one such catalog", other.name),
            );
        } else if catalogs
            .iter()
            .any(|other| other.name == *name || other.bundle_name() == catalog.bundle_name())
        {
            report.error(
                name,
                format!("there already is a catalog named `{name}`; remove or rename one"),
            );
        } else {
            catalogs.push(catalog);
        }
    }
    catalogs
}

fn catalog(piece: Piece, report: &mut Report) -> Option<Catalog> {
    let expected = "a catalog is `Name = [callers]` or `Name = notifications`";
    let (Ok(name), [equals, rest @ ..]) =
        (syn::parse2::<Ident>(piece.tokens[0].to_token_stream()), &piece.tokens[1..])
    else {
        report.error(stream(&piece.tokens), expected);
        return None;
    };
    if !is_punct(equals, '=') {
        report.error(equals, expected);
    }
    let attributes = piece.attributes.restrict(Takes::DocsOnly, report);
    if let [TokenTree::Ident(word)] = rest
        && nearest(&word.to_string(), ["notifications"]).is_some()
    {
        if word != "notifications" {
            report.error(word, format!("{expected}; did you mean `notifications`?"));
        }
        return Some(Catalog {
            attributes,
            enum_name: name.clone(),
            name,
            holds: Holds::Notifications,
            client_callers: Vec::new(),
        });
    }
    let value =
        Value { key: name.clone(), attributes: Attributes::default(), tokens: rest.to_vec() };
    let mut callers = Vec::new();
    let pieces = value.list(report);
    for piece in &pieces {
        match &piece.tokens[..] {
            [TokenTree::Ident(caller)] if caller == SERVER && pieces.len() > 1 => {
                report.error(caller, "the server's calls go the other way; give them a catalog of their own: `Callback = [server]`");
            }
            [TokenTree::Ident(caller)] => callers.push(caller.clone()),
            other => report.error(stream(other), "a caller is a single name, such as `agent`"),
        }
    }
    if pieces.is_empty() {
        report.error(&value, "a catalog needs at least one caller, as in `[agent]`");
    }
    let holds = match callers.pop_if(|caller| caller == SERVER) {
        Some(_) => Holds::ServerCalls,
        None => Holds::ClientCalls(callers.iter().map(Ident::to_string).collect()),
    };
    Some(Catalog { attributes, enum_name: name.clone(), name, holds, client_callers: callers })
}

/// The catalog that a server decodes with: of those with every client caller, `Server` or the last.
fn client_calls(catalogs: &[Catalog], written: &Value, report: &mut Report) -> Option<usize> {
    let of_clients =
        || catalogs.iter().enumerate().filter(|(_, it)| matches!(it.holds, Holds::ClientCalls(_)));
    let mut everyone: Vec<_> = of_clients().flat_map(|(_, catalog)| catalog.callers()).collect();
    everyone.sort_unstable();
    everyone.dedup();
    let complete = of_clients()
        .filter(|(_, catalog)| everyone.iter().all(|it| catalog.callers().contains(it)));
    let chosen =
        complete.max_by_key(|(_, catalog)| catalog.name == "Server").map(|(index, _)| index);
    if chosen.is_none() && !everyone.is_empty() {
        let message = format!(
            "the server needs one catalog with every client's calls; add `Server = [{}]`",
            everyone.join(", ")
        );
        report.error(&written.key, message);
    }
    chosen
}
