//! What a method or an error carries.

use proc_macro2::{Delimiter, TokenStream};

use super::object::Brackets;
use super::{FieldKind, Head, Object};
use crate::names::suffixed;
use crate::report::Report;
use crate::syntax::{Attributes, Keys, Takes, Type, Value};

/// A `params`, `result` or `data`.
pub enum Payload {
    Inline(Object),
    /// The alias, and the type that it stands for.
    Named(Head, Type),
}

impl Payload {
    /// The type is named like `owner` with `suffix`, and takes its derives.
    pub fn parse(value: Option<Value>, owner: &Head, suffix: &str, report: &mut Report) -> Self {
        let own =
            value.as_ref().map(|value| value.attributes.clone().restrict(Takes::Derives, report));
        let own = own.unwrap_or_default();
        let mut head = Head {
            attributes: own,
            layer: owner.layer.clone(),
            name: suffixed(&owner.name, suffix),
        };
        let is_array = suffix == "Params"
            && value.as_ref().is_some_and(|it| it.group(Delimiter::Bracket).is_some());
        let fields = match value {
            None => TokenStream::new(),
            Some(value) => {
                match value.group(if is_array { Delimiter::Bracket } else { Delimiter::Brace }) {
                    Some(braces) => braces.stream(),
                    None => {
                        head.attributes = head.attributes.restrict(Takes::DocsOnly, report);
                        head.attributes.others.extend(owner.attributes.others.iter().cloned());
                        return Self::Named(head, value.into_type());
                    }
                }
            }
        };
        let Attributes { derives, structural, others, naming, .. } = owner.attributes.clone();
        let inherited: Vec<_> = derives
            .into_iter()
            .filter(|(name, _)| !head.attributes.derives(&name.to_string()))
            .collect();
        head.attributes.derives.extend(inherited);
        head.attributes.structural.extend(structural);
        head.attributes.others.extend(others);
        head.attributes.naming = head.attributes.naming.take().or(naming);
        let mut object = Object::record(head, fields, report);
        object.check_recursion();
        object.brackets.is_array = is_array;
        Self::Inline(object)
    }

    /// The params of a method, which may travel as an array.
    pub fn params(keys: &mut Keys, owner: &Head, report: &mut Report) -> Self {
        let mut params = Self::parse(keys.require("params = {}", report), owner, "Params", report);
        let flag = keys.key("either_way");
        let takes_either = keys.flag("either_way", report);
        match &mut params {
            Self::Inline(object) if object.brackets.is_array || takes_either => {
                object.brackets = Brackets { takes_either, ..object.brackets };
                keep_positional_fields(object, report);
            }
            Self::Named(..) if takes_either => {
                report.error(
                    flag,
                    "`either_way` needs the params written out here, as in `params = [name: Type]`",
                );
            }
            Self::Inline(_) | Self::Named(..) => {}
        }
        params
    }
}

/// Reports and removes the fields that cannot be the items of an array.
fn keep_positional_fields(object: &mut Object, report: &mut Report) {
    let mut first_optional = None;
    object.variants[0].fields.retain(|field| {
        if !field.has_key() || matches!(field.kind, FieldKind::Absent) {
            report.error(&field.name, "params in an array are each `name: Type`; for any number of them, write `params = Vec<Type>`");
            return false;
        }
        match &first_optional {
            None if !field.is_required() => first_optional = Some(field.name.clone()),
            Some(optional) if field.is_required() => {
                report.error(&field.name, format!("in an array the optional params come last; move this before `{optional}`, or make it an `Option`"));
            }
            _ => {}
        }
        true
    });
}
