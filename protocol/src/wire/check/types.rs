//! Checks of the types that a declaration uses: their layers, however nested, and their bounds.

use super::message::{Message, fail};
use crate::wire::layer::{LayerInfo, same};
use crate::wire::limits::MAX_SAFE_INTEGER;
use crate::wire::shape::{Member, Outline, Shape};

#[derive(Clone, Copy)]
enum Fault<'a> {
    OutOfReach { item: &'a str, home: &'a LayerInfo },
    EmptyRange { min: i128, max: i128 },
    TooWideForJavaScript,
    NullTwice,
}

/// A declared type's own fields are not walked. They were checked where it was declared.
const fn fault_of<'a>(layer: &LayerInfo, shape: &'a Shape) -> Option<Fault<'a>> {
    match *shape {
        Shape::Named(ref named) if !layer.may_use(named.layer) => {
            Some(Fault::OutOfReach { item: named.name, home: named.layer })
        }
        Shape::Named(ref named) => first_fault(layer, named.arguments),
        Shape::Text { min, max, .. } | Shape::List { min, max, .. } if min > max => {
            Some(Fault::EmptyRange { min: min as i128, max: max as i128 })
        }
        Shape::Int { min, max } if min > max => {
            Some(Fault::EmptyRange { min: min as i128, max: max as i128 })
        }
        Shape::Int { min, max } if min < -MAX_SAFE_INTEGER || max > MAX_SAFE_INTEGER => {
            Some(Fault::TooWideForJavaScript)
        }
        Shape::Nullable(inner) if matches!(inner.outline(), Outline::AdmitsNull) => {
            Some(Fault::NullTwice)
        }
        Shape::List { item: inner, .. } | Shape::Nullable(inner) => fault_of(layer, inner),
        Shape::Map { key, value } => first_fault(layer, &[key, value]),
        Shape::Any
        | Shape::Bool
        | Shape::Int { .. }
        | Shape::Float { .. }
        | Shape::Text { .. }
        | Shape::Literal(_)
        | Shape::Enum(_)
        | Shape::Object(_)
        | Shape::Union(_) => None,
    }
}

const fn first_fault<'a>(layer: &LayerInfo, mut shapes: &[&'a Shape]) -> Option<Fault<'a>> {
    while let [shape, rest @ ..] = shapes {
        if let Some(fault) = fault_of(layer, shape) {
            return Some(fault);
        }
        shapes = rest;
    }
    None
}

const fn describe(fault: Fault<'_>, layer: &LayerInfo) -> Message {
    match fault {
        Fault::OutOfReach { item, home } => {
            let advice = if !same(layer.graph.module, home.graph.module) {
                "that layer is of another graph: name it, or its `All`, after `above =` in `layers!`"
            } else if home.may_use(layer) {
                "uses point down the graph: move this item up, or that one down"
            } else {
                "move one of the two items, or add the edge in `layers!`"
            };
            Message::new(&[
                "layer `",
                layer.name,
                "` may not use `",
                item,
                "` from layer `",
                home.name,
                "`\n",
                advice,
            ])
        }
        Fault::EmptyRange { min, max } => Message::new(&["no value fits the bounds "])
            .number(min)
            .text(&[" to "])
            .number(max)
            .text(&["; write the lower one first"]),
        Fault::TooWideForJavaScript => Message::new(&[
            "an integer's bounds must lie within ±(2^53 − 1), which JavaScript reads exactly; \
             leave the bound out, or send a string",
        ]),
        Fault::NullTwice => {
            Message::new(&["this type already admits null; remove the `Nullable` around it"])
        }
    }
}

/// Checks a type that an item of `layer` uses.
#[track_caller]
pub const fn used_type(layer: &LayerInfo, shape: &Shape) {
    if let Some(fault) = fault_of(layer, shape) {
        describe(fault, layer).fail();
    }
}

/// Checks that an item of `layer` may use `item`, which belongs to `home`.
#[track_caller]
pub(crate) const fn may_use(layer: &LayerInfo, item: &str, home: &LayerInfo) {
    if !layer.may_use(home) {
        describe(Fault::OutOfReach { item, home }, layer).fail();
    }
}

/// Checks the type of the member at `index`.
///
/// All fields of a record are checked in one constant, which stops at its first failure. So that
/// one build reports them all, the message names the later fields that fail too.
#[track_caller]
pub const fn member(layer: &LayerInfo, members: &[Member], index: usize) {
    let Some(fault) = fault_of(layer, members[index].shape) else { return };
    let mut message = describe(fault, layer);
    let mut later = members.split_at(index + 1).1;
    let mut lead = "\nthese fields need mending too: `";
    while let [member, rest @ ..] = later {
        if fault_of(layer, member.shape).is_some() {
            message = message.text(&[lead, member.field, "`"]);
            lead = ", `";
        }
        later = rest;
    }
    message.fail();
}

/// As [`member`], for one that tells its variant of a `union!` from the others.
#[track_caller]
pub const fn union_member(layer: &LayerInfo, members: &[Member], index: usize) {
    if !members[index].required {
        fail(&["in a `union!`, spell an optional field `Option<..>`, without an alias"]);
    }
    member(layer, members, index);
}

/// The literal of a `default`, as far as a shape can judge it.
#[derive(Debug, Clone, Copy)]
pub enum Literal {
    Bool,
    Int(i64),
    Float,
    /// A string of so many characters.
    Text(usize),
}

/// A declared type's body is out of reach here. Building the bundle checks those defaults.
#[track_caller]
pub const fn default(shape: &Shape, literal: Literal) {
    let fits = match (*shape, literal) {
        (Shape::Nullable(inner), _) => return default(inner, literal),
        (Shape::Int { min, max }, Literal::Int(value)) => min <= value && value <= max,
        (Shape::Text { min, max, .. }, Literal::Text(length)) => min <= length && length <= max,
        (Shape::Float { .. }, Literal::Int(_) | Literal::Float)
        | (Shape::Bool, Literal::Bool)
        | (Shape::Any | Shape::Named(_), _) => true,
        _ => false,
    };
    if !fits {
        fail(&["this default is not a value of the field's type; write one that is"]);
    }
}
