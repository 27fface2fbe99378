//! Listed values.

use std::collections::{BTreeSet, HashSet};

use moltzap_protocol::schema::graph::{About, Bound, Rules};
use moltzap_protocol::wire::{JsonValue, MAX_SAFE_INTEGER};

use super::arms::{Arm, Form};
use super::lowering::Lowering;
use crate::import::model::{Body, Choice, DeclarationId, Notes, Type};
use crate::import::names::{Scope, pascal_case};

fn as_safe_integer(value: &JsonValue) -> Option<i64> {
    value.as_number()?.to_i64().filter(|it| (-MAX_SAFE_INTEGER..=MAX_SAFE_INTEGER).contains(it))
}

/// Whether `arm` takes every string, or every integer that an open enum does.
fn takes_any(arm: &Arm<'_>, integer: bool) -> bool {
    let Form::Case(case) = arm.form else { return false };
    let is_at =
        |bound: &Option<Bound>, end: i64| bound.as_ref().is_none_or(|it| it.value == end.into());
    case.residue.is_empty()
        && match &case.rules {
            Rules::Text(text) => !integer && **text == Default::default(),
            Rules::Number(it) => {
                let is_unbounded =
                    is_at(&it.minimum, -MAX_SAFE_INTEGER) && is_at(&it.maximum, MAX_SAFE_INTEGER);
                integer && it.is_integer && it.steps.is_empty() && is_unbounded
            }
            _ => false,
        }
}

impl<'a> Lowering<'a> {
    /// Takes the listed strings, integers and booleans out of `arms`. It gives a type for each of
    /// these kinds, with what to call it as a variant.
    pub fn take_listed(
        &mut self,
        arms: &mut Vec<Arm<'a>>,
        name: &str,
    ) -> Vec<(&'static str, Body)> {
        let mut types = Vec::new();
        for are_integers in [false, true] {
            let is_choice = |arm: &mut Arm<'_>| match arm.form {
                Form::Value(value) if are_integers => as_safe_integer(value).is_some(),
                Form::Value(value) => value.as_str().is_some(),
                _ => false,
            };
            let choices = self.choices(&Vec::from_iter(arms.extract_if(.., is_choice)));
            if !choices.is_empty() {
                let is_open = arms.extract_if(.., |arm| takes_any(arm, are_integers)).count() > 0;
                let label = if are_integers { "Code" } else { "Keyword" };
                types.push((label, Body::Enum { are_integers, choices, is_open }));
            }
        }
        let boolean =
            |arm: &Arm<'_>| if let Form::Value(value) = arm.form { value.as_bool() } else { None };
        let booleans = BTreeSet::from_iter(arms.iter().filter_map(boolean));
        arms.retain(|arm| boolean(arm).is_none());
        if booleans.len() == 1 {
            self.takes_more(name, "where only one boolean is listed, the other is taken too");
        }
        types.extend((!booleans.is_empty()).then(|| ("Boolean", Body::Alias(Type::plain("bool")))));
        types
    }

    fn choices(&self, arms: &[Arm<'a>]) -> Vec<Choice> {
        let (mut choices, mut names, mut seen) = (Vec::new(), Scope::default(), HashSet::new());
        for arm in arms {
            let Form::Value(value) = arm.form else { continue };
            // The notes of a list of several values are about none of them.
            let about = arm.about.filter(|_| self.graph.only_value(arm.node).is_some());
            let title = about.and_then(|it| it.title.as_deref()).filter(|it| it.len() < 50);
            let integer = as_safe_integer(value);
            let of_integer = integer.map(|it| format!("Value{it}").replace('-', "Minus"));
            let name =
                pascal_case(title.or(value.as_str()).or(of_integer.as_deref()).unwrap_or_default());
            if seen.insert(value) {
                choices.push(Choice {
                    name: names.claim(&name, ""),
                    value: integer.map_or_else(|| value.clone(), JsonValue::from),
                    notes: about.map(Notes::of).unwrap_or_default(),
                });
            }
        }
        choices
    }

    /// Our own bundles keep the notes of an enum's values in the enum's. This gives them back.
    pub fn describe_choices(&mut self, id: DeclarationId, about: &About) {
        let declaration = &mut self.declarations[id];
        let Body::Enum { choices, are_integers, .. } = &mut declaration.body else { return };
        let mut lines = Vec::from_iter(about.description.iter().flat_map(|it| it.lines()));
        let mut names = HashSet::<String>::from_iter(choices.iter().map(|it| it.name.clone()));
        for choice in choices.iter_mut().rev().filter(|_| self.is_native) {
            let value =
                choice.value.as_str().map_or_else(|| choice.value.to_string(), str::to_owned);
            let deprecated = about.deprecated_values.iter().find(|(it, _)| *it == value);
            choice.notes.deprecation = deprecated.map(|(_, note)| note.clone());
            let Some(note) = lines.last().and_then(|it| it.strip_prefix(&format!("- `{value}`: ")))
            else {
                continue;
            };
            // An integer that has no docs is listed with its name.
            if *are_integers && pascal_case(note) == note && names.insert(note.to_owned()) {
                choice.name = note.to_owned();
            } else {
                choice.notes.description = Some(note.to_owned());
            }
            lines.pop();
            declaration.notes.description = Some(lines.join("\n"));
        }
    }
}
