//! `protocol!`, once its modules and its bases have described themselves.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

use super::bases::{Description, Part};
use super::catalogs::{self, Catalog, Form, Holds};
use super::header::{Header, Kind};
use super::lines::{Lines, Listed, Rules, known_caller, shown};
use super::{callers, implied, inherit, listed_modules};
use crate::names::{identity, plain};
use crate::report::Report;
use crate::syntax::{Attributes, Keys, Takes, Value, split};
use crate::tokens::{first_and_last, groups, stream};

pub struct Protocol {
    pub attributes: Attributes,
    pub identity: String,
    /// The names of the generated `Protocol` and `AnyError`, which give way if a line has taken them.
    pub marker: Ident,
    pub any_error: Ident,
    pub name: Option<TokenStream>,
    pub version: Option<TokenStream>,
    pub numeric_ids: Option<bool>,
    /// Variants of the runtime's `Departure`, which the compiler checks.
    pub departures: Option<Vec<Ident>>,
    pub default_caller: Option<Ident>,
    /// Whether each method of a handler trait has a default.
    pub has_optional_handlers: bool,
    pub extends: Extends,
    /// Every protocol that it extends, directly or not, once.
    pub parts: Vec<Part>,
    pub catalogs: Vec<Catalog>,
    /// The index of the catalog with every client's calls.
    pub client_calls: Option<usize>,
    /// Its methods are sorted by name.
    pub lines: Lines,
}

/// The value of `extends`.
#[derive(Default)]
pub struct Extends {
    pub modules: Vec<syn::Path>,
    /// One that is not in brackets stays behind a variant `Base`. The methods of a list become variants.
    pub is_wrapped: bool,
}

impl Protocol {
    /// The modules and the bases that `protocol! { input }` lists.
    pub fn sources(input: TokenStream, report: &mut Report) -> (Vec<syn::Path>, Extends) {
        // `parse` reports the mistakes among the other keys.
        let quiet = &mut Report::default();
        let mut keys = keys(input, quiet);
        let listed = keys.take("modules").map(|value| {
            listed_modules::existing(modules(&value, report), value.key.span(), report)
        });
        // An extension may consist of nothing but its bases.
        let has_own_lines =
            keys.key("extends").is_none_or(|key| listed_modules::has_lines_beside(key.span()));
        let extends = Extends::parse(&mut keys, quiet);
        let own_module = has_own_lines.then(|| syn::parse_quote!(self));
        (listed.unwrap_or_else(|| Vec::from_iter(own_module)), extends)
    }

    /// `input` has groups: the user's keys, the modules, each module's headers, and each base's description.
    pub fn parse(input: TokenStream, report: &mut Report) -> Self {
        let identity = identity(&input);
        let mut groups = groups(input).into_iter();
        let mut keys = keys(groups.next().unwrap_or_default(), report);
        let modules = split(groups.next().unwrap_or_default(), None, report);
        let modules = Vec::from_iter(
            modules.iter().filter_map(|it| module(&it.tokens, stream(&it.tokens), report)),
        );
        let headers = Vec::from_iter(groups.by_ref().take(modules.len()));
        let bases =
            Vec::from_iter(groups.enumerate().map(|(index, it)| Description::read(it, index)));
        let extends = Extends::parse(&mut keys, report);

        let own = modules.iter().zip(headers).flat_map(|(module, headers)| {
            let read = |piece: crate::syntax::Piece| {
                Some(Header { docs: piece.attributes.docs, ..Header::read(stream(&piece.tokens))? })
            };
            let headers = split(headers, None, &mut Report::default()).into_iter().filter_map(read);
            headers.map(move |header| Listed { module: module.clone(), header, part: None })
        });
        let own = Vec::from_iter(own);
        let written = keys.take("catalogs");
        let lists_nothing = written.is_none() && bases.is_empty();
        let listed = match &written {
            Some(value) => catalogs::parse(value, report),
            None => Vec::from_iter(lists_nothing.then(implied::client_calls)),
        };
        let span = first_and_last(extends.modules.first().to_token_stream()).1;
        let mut catalogs = inherit::joined(listed, &bases, span, report);
        if written.is_none() || !bases.is_empty() {
            implied::complete(&mut catalogs, own.iter().map(|item| &item.header));
        }
        let (client_calls, clients) = (catalogs::served(&catalogs), catalogs::clients(&catalogs));
        if let Some(written) = written.filter(|_| client_calls.is_none() && !clients.is_empty()) {
            let advice = format!("add `Server = [{}]`", clients.join(", "));
            report.error(
                &written.key,
                format!("the server needs one catalog with every client's calls; {advice}"),
            );
        }
        let default_caller = keys.take("default_caller").and_then(|value| value.name(report));
        let default_caller =
            default_caller.or_else(|| lists_nothing.then(|| format_ident!("{}", callers::CLIENT)));
        let mut protocol = Self {
            attributes: std::mem::take(&mut keys.attributes).restrict(Takes::DocsOnly, report),
            identity,
            marker: Ident::new("Protocol", Span::call_site()),
            any_error: Ident::new("AnyError", Span::call_site()),
            name: keys.take("name").and_then(|value| expression(&value, report)),
            version: keys.take("version").and_then(|value| version(&value, report)),
            numeric_ids: keys.take("ids").and_then(|value| numeric_ids(&value, report)),
            departures: keys.take("departures").map(|value| departures(&value, report)),
            default_caller: default_caller.or_else(|| bases.first()?.default_caller.clone()),
            has_optional_handlers: keys.flag("optional_handlers", report),
            extends,
            parts: Vec::new(),
            catalogs,
            client_calls,
            lines: Lines::default(),
        };
        protocol.add_lines(&bases, &own, report);
        protocol.settle_forms(&bases);
        for item in own.iter().filter(|item| item.module.is_ident("self")) {
            protocol.give_way_to(&item.header, report);
        }
        protocol
    }

    fn add_lines(&mut self, bases: &[Description], own: &[Listed], report: &mut Report) {
        let default_caller =
            self.default_caller.as_ref().map(|it| known_caller(&self.catalogs, it, report));
        let rules =
            Rules { catalogs: &self.catalogs, default_caller, wraps_base: self.extends.is_wrapped };
        for (base, path) in bases.iter().zip(&self.extends.modules) {
            let (place, span) = (shown(path), first_and_last(path.to_token_stream()).1);
            for part in &base.parts {
                // Two bases may extend one protocol.
                if self.parts.iter().any(|known| known.identity == part.identity) {
                    continue;
                }
                let route = &part.route;
                let module: syn::Path = syn::parse_quote!(#route items);
                for header in &part.headers {
                    let item = Listed {
                        module: module.clone(),
                        header: header.clone(),
                        part: Some(self.parts.len()),
                    };
                    self.lines.add(item, &place, Some(span), &rules, report);
                }
                self.parts.push(part.clone());
            }
        }
        for item in own {
            self.lines.add(item.clone(), &shown(&item.module), None, &rules, report);
        }
        self.lines.check_that_all_or_none_have_layers(report);
        self.lines.methods.sort_by_cached_key(|listed| listed.method.value());
    }

    /// Decides what each catalog of an extension wraps, and whether it needs an enum.
    fn settle_forms(&mut self, bases: &[Description]) {
        let wrapped = bases.first().filter(|_| self.extends.is_wrapped);
        for (index, catalog) in self.catalogs.iter_mut().enumerate() {
            let is_served = self.client_calls == Some(index);
            let counterpart =
                wrapped.and_then(|base| inherit::counterpart(catalog, is_served, base));
            catalog.base = counterpart.and_then(|it| it.base.clone());
            if matches!(catalog.form, Form::Reused) {
                let is_added_to =
                    self.lines.methods.iter().any(|it| it.item.part.is_none() && it.is_in(catalog))
                        || counterpart.is_none_or(|it| {
                            it.name != catalog.name || it.callers().len() != catalog.callers().len()
                        });
                catalog.form = match wrapped {
                    Some(_) => inherit::unlisted_form(catalog, is_served, is_added_to),
                    None => Form::Enum(catalog.name.clone()),
                };
            }
        }
    }

    /// Reports a line of the protocol's own module that has the name of something generated here,
    /// and renames that, so that the compiler has nothing to add.
    fn give_way_to(&mut self, header: &Header, report: &mut Report) {
        let taken = header.names(&|_| false);
        let catalogs = self.catalogs.iter_mut().filter_map(|catalog| {
            if let Form::Enum(name) = &mut catalog.form { Some(name) } else { None }
        });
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

    /// The catalog with every client's calls.
    pub fn served(&self) -> Option<&Catalog> {
        self.catalogs.get(self.client_calls?)
    }

    /// What it tells those that extend it.
    pub fn description(&self) -> Description {
        let with_route = |catalog: &Catalog| {
            let route = match &catalog.form {
                Form::Enum(name) => Some(quote!(catalogs::#name)),
                Form::Reused | Form::DataOnly => catalog.rust_type(),
            };
            Catalog { base: route, ..catalog.clone() }
        };
        let methods =
            self.lines.methods.iter().filter(|it| it.item.part.is_none()).map(|listed| Header {
                kind: Kind::Method {
                    is_call: listed.is_call,
                    method: listed.method.clone(),
                    layer: Some(listed.layer.clone()),
                    callers: listed.callers.iter().map(|it| format_ident!("{it}")).collect(),
                },
                ..listed.item.header.clone()
            });
        let errors =
            self.lines.errors.iter().filter(|it| it.part.is_none()).map(|it| it.header.clone());
        let own = Part {
            identity: self.identity.clone(),
            route: TokenStream::new(),
            extends_nothing: self.parts.is_empty(),
            client_calls: self.served().map(|it| it.name.clone()),
            server_calls: self.role(&Holds::ServerCalls).map(|it| it.name.clone()),
            client_notifications: self.role(&Holds::ClientNotifications).map(|it| it.name.clone()),
            server_notifications: self.role(&Holds::ServerNotifications).map(|it| it.name.clone()),
            headers: methods.chain(errors).collect(),
        };
        Description {
            default_caller: self.default_caller.clone(),
            catalogs: self.catalogs.iter().map(with_route).collect(),
            parts: self.parts.iter().cloned().chain([own]).collect(),
        }
    }
}

impl Extends {
    fn parse(keys: &mut Keys, report: &mut Report) -> Self {
        let Some(value) = keys.take("extends") else { return Self::default() };
        match value.group(Delimiter::Bracket) {
            Some(_) => Self { modules: modules(&value, report), is_wrapped: false },
            None => Self {
                modules: Vec::from_iter(module(&value.tokens, &value, report)),
                is_wrapped: true,
            },
        }
    }
}

fn keys(input: TokenStream, report: &mut Report) -> Keys {
    let known = [
        "modules",
        "catalogs",
        "default_caller",
        "name",
        "version",
        "ids",
        "departures",
        "extends",
        "optional_handlers",
    ];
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
    if let Some(syn::Lit::Str(text)) = value.literal()
        && text.value().is_empty()
    {
        report.error(text, "a version cannot be empty; write one like \"1.2.0\" or \"2025-11-25\"");
    }
    expression(value, report)
}

fn departures(value: &Value, report: &mut Report) -> Vec<Ident> {
    let pieces = value.list(report);
    let name = |piece: &crate::syntax::Piece| {
        let name = syn::parse2(stream(&piece.tokens)).ok();
        if name.is_none() {
            report.error(
                stream(&piece.tokens),
                "expected a variant of `rpc::Departure`, such as `NoBatches`",
            );
        }
        name
    };
    pieces.iter().filter_map(name).collect()
}

fn numeric_ids(value: &Value, report: &mut Report) -> Option<bool> {
    match stream(&value.tokens).to_string().as_str() {
        "strings" => Some(false),
        "any" => Some(true),
        _ => {
            value.refuse("`any` (strings and numbers) or `strings`", report);
            None
        }
    }
}
