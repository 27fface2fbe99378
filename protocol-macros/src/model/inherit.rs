//! The catalogs of an extension: those that it lists, joined with those of its bases.

use proc_macro2::{Ident, Span};

use super::bases::Description;
use super::catalogs::{Catalog, Form, Holds, clients, served};
use crate::report::Report;
use crate::syntax::Attributes;

/// `listed`, with the callers and the catalogs of `bases`. Those that are not listed are `Reused`.
pub fn joined(
    listed: Vec<Catalog>,
    bases: &[Description],
    span: Span,
    report: &mut Report,
) -> Vec<Catalog> {
    let mut catalogs = listed;
    for inherited in bases.iter().flat_map(|base| &base.catalogs) {
        let is_same = |it: &&mut Catalog| {
            it.name == inherited.name || !it.is_of_clients() && it.holds == inherited.holds
        };
        match catalogs.iter_mut().find(is_same) {
            None => {
                let mut name = inherited.name.clone();
                name.set_span(span);
                catalogs.push(Catalog { name, base: None, ..inherited.clone() });
            }
            Some(same) if same.is_of_clients() && inherited.is_of_clients() => {
                add_callers(same, &inherited.callers());
            }
            Some(same) if same.holds == inherited.holds => {}
            Some(other) => report.error(
                &other.name,
                format!(
                    "an extended protocol has a catalog `{}` of another kind; rename one",
                    other.name
                ),
            ),
        }
    }
    // One enum of both sides' notifications takes in those of a base that has an enum for each.
    if catalogs.iter().any(|it| it.holds == Holds::Notifications) {
        let is_of_one_side =
            |it: &mut Catalog| it.holds.are_notifications() && it.holds != Holds::Notifications;
        for Catalog { name, form, .. } in catalogs.extract_if(.., is_of_one_side) {
            if matches!(form, Form::Enum(_)) {
                report.error(&name, format!("an extended protocol has one enum for the notifications of both sides, and so must this one; write `{name} = notifications`"));
            }
        }
    }
    // A server must answer every client, also those that the bases do not know of.
    if !bases.is_empty() && served(&catalogs).is_none() {
        let everyone = Vec::from_iter(clients(&catalogs).into_iter().map(str::to_owned));
        match catalogs.iter_mut().find(|it| it.name == "Server") {
            Some(server) => add_callers(server, &everyone),
            None if everyone.is_empty() => {}
            None => catalogs.push(Catalog::new(
                Attributes::default(),
                Ident::new("Server", span),
                Holds::ClientCalls(everyone),
            )),
        }
    }
    catalogs
}

fn add_callers(catalog: &mut Catalog, more: &[impl AsRef<str>]) {
    if let Holds::ClientCalls(callers) = &mut catalog.holds {
        for caller in more.iter().map(AsRef::as_ref) {
            callers.extend(callers.iter().all(|known| known != caller).then(|| caller.to_owned()));
        }
    }
}

/// The catalog of `base` that has exactly what `catalog` inherits from it.
pub fn counterpart<'a>(
    catalog: &Catalog,
    is_served: bool,
    base: &'a Description,
) -> Option<&'a Catalog> {
    if is_served {
        return base.catalogs.get(served(&base.catalogs)?);
    }
    if !catalog.is_of_clients() {
        return base.catalogs.iter().find(|it| it.holds == catalog.holds);
    }
    let mut inherited = clients(&base.catalogs);
    inherited.retain(|caller| catalog.callers().contains(caller));
    let has_just_those =
        |it: &&Catalog| it.is_of_clients() && clients(std::slice::from_ref(it)) == inherited;
    base.catalogs.iter().filter(has_just_those).max_by_key(|it| it.name == catalog.name)
}

/// The form of a catalog that an extension of one protocol does not list.
///
/// Such a program may import the base's enum beside its `protocol!`, so a new one is made only where
/// frames cannot be decoded without it.
pub fn unlisted_form(catalog: &Catalog, is_served: bool, is_added_to: bool) -> Form {
    match (is_added_to || catalog.base.is_none(), is_served || !catalog.is_of_clients()) {
        (false, _) => Form::Reused,
        (true, true) => Form::Enum(catalog.name.clone()),
        (true, false) => Form::DataOnly,
    }
}
