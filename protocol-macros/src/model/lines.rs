//! The lines of a protocol, its own and the inherited ones, without any that clash with an earlier one.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::LitStr;

use super::callers::SERVER;
use super::catalogs::{Catalog, Holds};
use super::header::{Header, Kind};
use crate::names::{error_variant, function_name};
use crate::report::{Report, list, nearest, suggest};

/// The layer of a line that names none.
const MAIN_LAYER: &str = "main";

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
    /// One, or a client and then the server.
    pub callers: Vec<String>,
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
            Holds::ClientNotifications => {
                !self.is_call && self.callers.iter().any(|it| it != SERVER)
            }
            Holds::ServerNotifications => !self.is_call && self.is_sent_by_the_server(),
            Holds::ClientCalls(_) | Holds::ServerCalls => {
                self.is_call && self.has_a_caller_of(catalog)
            }
        }
    }

    pub fn is_sent_by_the_server(&self) -> bool {
        self.callers.iter().any(|caller| caller == SERVER)
    }

    pub fn has_a_caller_of(&self, catalog: &Catalog) -> bool {
        self.callers.iter().any(|caller| catalog.callers().contains(&caller.as_str()))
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
            Kind::Error { code, shares_code, .. } => {
                let variant = error_variant(name);
                if let Some((other, place)) = code
                    .as_ref()
                    .filter(|_| !shares_code)
                    .and_then(|it| claim(format!("code {}", it.base10_digits())))
                {
                    Some((
                        quote!(#code),
                        format!(
                            "error code {} is already declared in {place}, as {other}; choose another code, or add the flag `shared_code`",
                            quote!(#code)
                        ),
                    ))
                } else if let Some((other, place)) = claim(format!("error {name}")).or_else(|| {
                    needs_rust_name.then(|| claim(format!("error variant {variant}")))?
                }) {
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
            Kind::Method { method, is_call, .. } => {
                if let Some((_, place)) = claim(format!("method {is_call} {line}")) {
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

    /// A method with no layer would escape the checks that the others have.
    pub fn check_that_all_or_none_have_layers(&self, report: &mut Report) {
        let has_layer =
            |it: &&ListedMethod| matches!(it.item.header.kind, Kind::Method { layer: Some(_), .. });
        let own = self.methods.iter().filter(|it| it.item.part.is_none());
        let (layered, others): (Vec<_>, Vec<_>) = own.partition(has_layer);
        let Some(ListedMethod { layer, .. }) = layered.first() else { return };
        for ListedMethod { method, .. } in others {
            report.error(method, format!("the protocol's other methods have layers, so this one needs one too; add `layer = {layer}`, or another"));
        }
    }

    fn admit(&mut self, item: Listed, rules: &Rules<'_>, report: &mut Report) {
        match item.header.kind.clone() {
            Kind::Error { code: Some(_), .. } => self.errors.push(item),
            Kind::Method { is_call, method, layer, callers } => {
                let Some(callers) = rules.callers(is_call, &method, &callers, report) else {
                    return;
                };
                let layer = layer.unwrap_or_else(|| Ident::new(MAIN_LAYER, method.span()));
                let listed = ListedMethod { item, method, layer, callers, is_call };
                if !is_call {
                    rules.check_catalogs_of_notification(&listed, report);
                }
                self.methods.push(listed);
            }
            Kind::Error { .. } | Kind::Type | Kind::Unlisted => {}
        }
    }
}

impl Rules<'_> {
    fn callers(
        &self,
        is_call: bool,
        method: &LitStr,
        written: &[Ident],
        report: &mut Report,
    ) -> Option<Vec<String>> {
        // With no catalogs every line would be at fault, for what is one mistake.
        if self.catalogs.is_empty() {
            return None;
        }
        let mut known = |caller: &Ident| match is_call || caller != SERVER {
            true => known_caller(self.catalogs, caller, report),
            false => SERVER.to_owned(),
        };
        match (written, &self.default_caller) {
            ([_, ..], _) => Some(written.iter().map(&mut known).collect()),
            _ if !is_call => Some(vec![SERVER.to_owned()]),
            (_, Some(caller)) => Some(vec![caller.clone()]),
            (_, None) => {
                report.error(method, "this method has no caller; add `caller = ..` here, or `default_caller = ..` to `protocol!`");
                None
            }
        }
    }

    fn check_catalogs_of_notification(&self, listed: &ListedMethod, report: &mut Report) {
        let has = |holds: Holds| self.catalogs.iter().any(|it| it.holds == holds);
        let lacking = listed.callers.iter().find_map(|caller| match caller == SERVER {
            _ if has(Holds::Notifications) => None,
            true => (!has(Holds::ServerNotifications)).then_some(("Server", "server")),
            false => (!has(Holds::ClientNotifications)).then_some(("Client", "client")),
        });
        if let Some((name, side)) = lacking {
            report.error(&listed.method, format!("no catalog holds the {side}'s notifications; add `{name}Notification = notifications[{side}]` to `catalogs` in `protocol!`"));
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
    let guess = nearest(&word, known.iter().copied().chain((word != SERVER).then_some(SERVER)));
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
