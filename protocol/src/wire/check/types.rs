//! Checks of the types that a declaration uses: their layers, however nested, and their bounds.

use super::message::{Message, fail};
use crate::wire::kinds::Kinds;
use crate::wire::layer::{Layer, LayerInfo, Main, same};
use crate::wire::shape::{Member, Shape};

#[derive(Clone, Copy)]
enum Fault<'a> {
    OutOfReach { item: &'a str, home: &'a LayerInfo },
    EmptyRange { min: i128, max: i128 },
    NullTwice,
}

/// A declared type's own fields are not walked. They were checked where it was declared.
const fn fault_of<'a>(layer: &LayerInfo, shape: &'a Shape) -> Option<Fault<'a>> {
    match *shape {
        Shape::Named(ref named) if !layer.may_use(named.layer) => {
            Some(Fault::OutOfReach { item: named.name, home: named.layer })
        }
        Shape::Named(ref named) => first_fault(layer, named.arguments),
        Shape::Text { min, max, .. }
        | Shape::List { min, max, .. }
        | Shape::Map { min, max, .. }
            if min > max =>
        {
            Some(Fault::EmptyRange { min: min as i128, max: max as i128 })
        }
        Shape::Int { min, max } if min > max => Some(Fault::EmptyRange { min, max }),
        Shape::Nullable(inner) if inner.kinds().surely_has(Kinds::NULL) => Some(Fault::NullTwice),
        Shape::List { item: inner, .. }
        | Shape::Nullable(inner)
        | Shape::Bounded(inner, _)
        | Shape::Except(inner, _) => fault_of(layer, inner),
        Shape::Map { key, value, .. } => first_fault(layer, &[key, value]),
        Shape::Tuple(items) => first_fault(layer, items),
        Shape::Any
        | Shape::Null
        | Shape::Bool
        | Shape::Int { .. }
        | Shape::Float
        | Shape::Text { .. }
        | Shape::Bytes
        | Shape::Literal(_)
        | Shape::Constant(_)
        | Shape::Enum { .. }
        | Shape::Object(_)
        | Shape::Positional { .. }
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
            let advice = if layer.is(Main::INFO) {
                "this item names no layer; give it one with `layer = ..`"
            } else if !same(layer.graph.module, home.graph.module) {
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

/// As [`member`], for one whose being there decides how the whole is read.
#[track_caller]
pub const fn required_member(layer: &LayerInfo, members: &[Member], index: usize) {
    if !members[index].required && members[index].inner_form().is_some() {
        fail(&[
            "a variant's value cannot be absent; for `null` write `Nullable<..>`, or add a variant `Null(())`",
        ]);
    } else if !members[index].required {
        fail(&["here an optional field must be spelt `Option<..>`, without an alias"]);
    }
    member(layer, members, index);
}

/// The literal of a `default`, as far as a shape can judge it.
#[derive(Debug, Clone, Copy)]
pub enum Literal {
    Bool,
    Int(i128),
    /// `null`, `[]` or `{}`, by its first byte.
    Empty(u8),
    Float,
    /// A string of so many characters.
    Text(usize),
}

/// A declared type's body is out of reach here. Building the bundle checks those defaults.
#[track_caller]
pub const fn default(shape: &Shape, literal: Literal) {
    let fits = match (*shape, literal) {
        (shape, Literal::Empty(first)) => shape.kinds().may_have(Kinds::starting_with(first)),
        (Shape::Nullable(inner), _) => return default(inner, literal),
        (Shape::Int { min, max }, Literal::Int(value)) => min <= value && value <= max,
        (Shape::Text { min, max, .. }, Literal::Text(length)) => min <= length && length <= max,
        (Shape::Float, Literal::Int(_) | Literal::Float)
        | (Shape::Bool, Literal::Bool)
        | (Shape::Bytes, Literal::Text(_))
        | (Shape::Any, _) => true,
        (Shape::Named(_), Literal::Bool) => shape.kinds().may_have(Kinds::BOOLEAN),
        (Shape::Named(_), Literal::Int(_) | Literal::Float) => {
            shape.kinds().may_have(Kinds::NUMBER)
        }
        (Shape::Named(_), Literal::Text(_)) => shape.kinds().may_have(Kinds::STRING),
        _ => false,
    };
    if !fits {
        fail(&["this default is not a value of the field's type; write one that is"]);
    }
}
