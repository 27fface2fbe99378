//! What a method or an error carries.

use proc_macro2::{Delimiter, TokenStream};

use super::{Head, Object};
use crate::names::suffixed;
use crate::report::Report;
use crate::syntax::{Attributes, Takes, Type, Value};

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
        let fields = match value {
            None => TokenStream::new(),
            Some(value) => match value.group(Delimiter::Brace) {
                Some(braces) => braces.stream(),
                None => {
                    head.attributes = head.attributes.restrict(Takes::DocsOnly, report);
                    head.attributes.others.extend(owner.attributes.others.iter().cloned());
                    return Self::Named(head, value.into_type());
                }
            },
        };
        let Attributes { derives, structural, others, .. } = owner.attributes.clone();
        let inherited: Vec<_> = derives
            .into_iter()
            .filter(|(name, _)| !head.attributes.derives(&name.to_string()))
            .collect();
        head.attributes.derives.extend(inherited);
        head.attributes.structural.extend(structural);
        head.attributes.others.extend(others);
        let mut object = Object::record(head, fields, report);
        object.check_recursion();
        Self::Inline(object)
    }
}
