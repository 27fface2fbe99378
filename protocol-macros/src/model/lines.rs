//! The lines of a protocol, its own and the inherited ones, without any that clash with an earlier one.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::LitStr;

use super::catalogs::{Catalog, Holds, SERVER};
use super::header::{Header, Kind};
use crate::names::{error_variant, function_name};
use crate::report::{Report, list, nearest, suggest};

/// An item of one of the modules, or of an extended protocol.
#[derive(Clone)]
pub struct Listed {
    pub module: syn::Path,
    pub header: Header,
    /// For an inherited item, the index of the part that declares it.
    pub part: Option<usize>,
}

pub struct ListedMethod {
    pub item: Listed,
    pub method: LitStr,
    pub layer: Ident,
    pub caller: String,
    pub is_call: bool,
}

#[derive(Default)]
pub struct Lines {
    pub methods: Vec<ListedMethod>,
    pub errors: Vec<Listed>,
    pub types: Vec<Listed>,
    /// Every method and error of its own that was found, even those left out for a mistake.
    pub found: Vec<Listed>,
    /// For each thing that only one line can have, that line and where it is.
    owners: HashMap<String, (String, String)>,
}

/// What decides whether a line can join.
pub struct Rules<'a> {
    pub catalogs: &'a [Catalog],
    pub default_caller: Option<String>,
    /// Whether inherited items lie behind a variant `Base`, and so need no Rust names of their own.
    pub wraps_base: bool,
}

impl ListedMethod {
    pub fn is_in(&self, catalog: &Catalog) -> bool {
        match &catalog.holds {
            Holds::Notifications => !self.is_call,
            _ => self.is_call && catalog.callers().contains(&self.caller.as_str()),
        }
    }
}

impl Lines {
    /// `place` says where `item` is. A clash of an inherited item is reported at `extends`.
    pub fn add(
        &mut self,
        item: Listed,
        place: &str,
        extends: Option<Span>,
        rules: &Rules<'_>,
        report: &mut Report,
    ) {
        let (name, line) = (&item.header.name, item.header.describe());
        let needs_rust_name = item.part.is_none() || !rules.wraps_base;
        let mut claim = |key: String| match self.owners.get(&key) {
            Some(owner) => Some(owner.clone()),
            None => self.owners.insert(key, (line.clone(), place.to_owned())),
        };
        let clash: Option<(TokenStream, String)> = match &item.header.kind {
            Kind::Type => return self.types.push(item),
            Kind::Unlisted => return,
            Kind::Error { code, .. } => {
                let variant = error_variant(name);
                if let Some((other, place)) =
                    code.as_ref().and_then(|it| claim(format!("code {}", it.base10_digits())))
                {
                    Some((
                        quote!(#code),
                        format!(
                            "error code {} is already declared in {place}, as {other}; choose another code",
                            quote!(#code)
                        ),
                    ))
                } else if let Some((other, place)) = claim(format!("error {variant}")) {
                    Some((
                        quote!(#name),
                        format!(
                            "{other} in {place} already has the variant `{variant}` of `AnyError`; rename this error"
                        ),
                    ))
                } else if variant == "Other" || variant == "Base" {
                    Some((
                        quote!(#name),
                        format!(
                            "`AnyError` keeps the variant `{variant}` for other codes; rename this error"
                        ),
                    ))
                } else {
                    None
                }
            }
            Kind::Method { method, .. } => {
                if let Some((_, place)) = claim(format!("method {line}")) {
                    Some((
                        quote!(#method),
                        format!(
                            "method {line} is already declared in {place}; remove or rename one"
                        ),
                    ))
                } else if needs_rust_name
                    && let Some((other, place)) = claim(format!("variant {}", function_name(name)))
                {
                    Some((
                        quote!(#name),
                        format!(
                            "{other} in {place} already has the Rust name `{name}`; add `name = OtherName` to this line"
                        ),
                    ))
                } else if name == "Base" && rules.wraps_base && item.part.is_none() {
                    Some((quote!(#name), "an extension keeps the variant `Base` for its base; add `name = OtherName` to this line".to_owned()))
                } else {
                    None
                }
            }
        };
        self.found.extend(item.part.is_none().then(|| item.clone()));
        match (clash, extends) {
            (Some((_, cause)), Some(span)) => {
                report.error(
                    Ident::new("extends", span),
                    format!("{place} cannot join the others: {cause}"),
                );
            }
            (Some((tokens, cause)), None) => report.error(tokens, cause),
            (None, _) => self.admit(item, rules, report),
        }
    }

    fn admit(&mut self, item: Listed, rules: &Rules<'_>, report: &mut Report) {
        match item.header.kind.clone() {
            Kind::Error { code: Some(_), .. } => self.errors.push(item),
            Kind::Method { is_call, method, layer, caller } => {
                if let Some(caller) = rules.caller(is_call, &method, caller.as_ref(), report) {
                    self.methods.push(ListedMethod { item, method, layer, caller, is_call });
                }
            }
            Kind::Error { .. } | Kind::Type | Kind::Unlisted => {}
        }
    }
}

impl Rules<'_> {
    fn caller(
        &self,
        is_call: bool,
        method: &LitStr,
        written: Option<&Ident>,
        report: &mut Report,
    ) -> Option<String> {
        // With no catalogs every line would be at fault, for what is one mistake.
        if self.catalogs.is_empty() {
            return None;
        }
        if !is_call && self.catalogs.iter().all(|it| it.holds != Holds::Notifications) {
            report.error(method, "no catalog holds notifications; add `Notification = notifications` to `catalogs` in `protocol!`");
            return None;
        }
        match written {
            Some(caller) if is_call || caller != SERVER => Some(known_caller(self.catalogs, caller, report)),
            _ if !is_call => Some(SERVER.to_owned()),
            _ => self.default_caller.clone().or_else(|| {
                report.error(method, "this method has no caller; add `caller = ..` here, or `default_caller = ..` to `protocol!`");
                None
            }),
        }
    }
}

/// `caller` if a catalog lists it, or else the nearest that one does.
pub fn known_caller(catalogs: &[Catalog], caller: &Ident, report: &mut Report) -> String {
    let word = caller.to_string();
    let mut known: Vec<_> = catalogs.iter().flat_map(Catalog::callers).collect();
    known.sort_unstable();
    known.dedup();
    if known.contains(&word.as_str()) || catalogs.is_empty() {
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

/// A module's path, for a message.
pub fn shown(path: &syn::Path) -> String {
    format!("`{}`", path.to_token_stream().to_string().replace(' ', ""))
}
