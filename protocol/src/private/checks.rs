//! The rules that need types, not tokens. Each runs in a `const _` at the user's own token.

use super::message::Piece::{Number, Text};
use super::message::fail;
use crate::rpc::{CatalogInfo, ErrorInfo, ProtocolInfo, RpcError};
use crate::wire::layer::same;
use crate::wire::shape::Outline;
use crate::wire::{LayerInfo, MAX_SAFE_INTEGER, Shape};

/// Checks a type that an item of `layer` uses: its layers, however nested, and its bounds.
///
/// A declared type's own fields are not walked. They were checked where it was declared.
#[track_caller]
pub const fn field(layer: &LayerInfo, shape: &Shape) {
    match *shape {
        Shape::Named(ref named) => {
            may_use(layer, named.name, named.layer);
            let mut arguments = named.arguments;
            while let [argument, rest @ ..] = arguments {
                field(layer, argument);
                arguments = rest;
            }
        }
        Shape::Text { min, max, .. } => ordered(min as i128, max as i128),
        Shape::Int { min, max } => {
            ordered(min as i128, max as i128);
            if min < -MAX_SAFE_INTEGER || max > MAX_SAFE_INTEGER {
                fail(&[Text(
                    "an integer's bounds must lie within ±(2^53 − 1), which JavaScript reads \
                     exactly; leave the bound out, or send a string",
                )]);
            }
        }
        Shape::List { item, min, max } => {
            ordered(min as i128, max as i128);
            field(layer, item);
        }
        Shape::Map { key, value } => {
            field(layer, key);
            field(layer, value);
        }
        Shape::Nullable(inner) => {
            if matches!(inner.outline(), Outline::AdmitsNull) {
                fail(&[Text("this type already admits null; remove the `Nullable` around it")]);
            }
            field(layer, inner);
        }
        _ => {}
    }
}

#[track_caller]
const fn ordered(min: i128, max: i128) {
    if min > max {
        fail(&[
            Text("no value fits the bounds "),
            Number(min),
            Text(" to "),
            Number(max),
            Text("; write the lower one first"),
        ]);
    }
}

#[track_caller]
const fn may_use(layer: &LayerInfo, item: &str, home: &LayerInfo) {
    if layer.may_use(home) {
        return;
    }
    let advice = if !same(layer.graph.module, home.graph.module) {
        "that layer is of another graph: name it, or its `All`, after `above =` in `layers!`"
    } else if home.may_use(layer) {
        "uses point down the graph: move this item up, or that one down"
    } else {
        "move one of the two items, or add the edge in `layers!`"
    };
    fail(&[
        Text("layer `"),
        Text(layer.name),
        Text("` may not use `"),
        Text(item),
        Text("` from layer `"),
        Text(home.name),
        Text("`\n"),
        Text(advice),
    ]);
}

/// As [`field`], for a whole `params`.
#[track_caller]
pub const fn params(layer: &LayerInfo, shape: &Shape) {
    if !matches!(shape.outline(), Outline::Object) {
        fail(&[Text("`params` must be an object; give this value a name: `{ name: Type }`")]);
    }
    field(layer, shape);
}

/// As [`field`], for a field that tells its variant of a `union!` from the others.
#[track_caller]
pub const fn key_field(layer: &LayerInfo, shape: &Shape, required: bool) {
    if !required {
        fail(&[Text("in a `union!`, spell an optional field `Option<..>`, without an alias")]);
    }
    field(layer, shape);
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
        fail(&[Text("this default is not a value of the field's type; write one that is")]);
    }
}

/// Checks one of the errors that an item of `layer` lists.
#[track_caller]
pub const fn error(layer: &LayerInfo, listed: &[&ErrorInfo], index: usize) {
    let (error, earlier) = (listed[index], listed.split_at(index).0);
    may_use(layer, error.name, error.layer);
    if let Some(other) = with_code(earlier, error.code) {
        fail(&[
            Text("`"),
            Text(other.name),
            Text("` already stands for code "),
            Number(error.code as i128),
            Text(" in this list; a receiver tells errors apart by code, so list only one"),
        ]);
    }
}

/// A receiver picks an error by its code, so no declared one may have the code of our own refusal.
#[track_caller]
pub const fn code(code: i32) {
    if code == RpcError::OVERLOADED {
        fail(&[
            Text("the code "),
            Number(code as i128),
            Text(" is what a busy peer answers with, so it cannot be declared; choose another"),
        ]);
    }
}

/// Checks the `layer =` of an item that is declared in `module`.
#[track_caller]
pub const fn claim(layer: &LayerInfo, module: &str) {
    if same(layer.name, "All") {
        fail(&[Text("`All` stands for a whole graph; name one of its layers")]);
    }
    if let Some(home) = home(layer, module)
        && !same(home, layer.name)
    {
        fail(&[
            Text("this item says `layer = "),
            Text(layer.name),
            Text("` but is declared in layer `"),
            Text(home),
            Text("` ("),
            Text(module),
            Text(")\nwrite `layer = "),
            Text(home),
            Text("`, or move the item"),
        ]);
    }
}

/// A method or an error in its layer's own modules must have been found by `protocol!`.
#[track_caller]
pub const fn listed(layer: &LayerInfo, module: &str, item: &str, listed: bool) {
    if !listed && matches!(home(layer, module), Some(home) if same(home, layer.name)) {
        fail(&[
            Text("`"),
            Text(item),
            Text("` is in no catalog: put it inside `declare!` and list `"),
            Text(module),
            Text("` in `protocol!`"),
        ]);
    }
}

/// The layer of `layer`'s graph among whose own modules `module` is.
const fn home(layer: &LayerInfo, module: &str) -> Option<&'static str> {
    let Some([b':', b':', path @ ..]) = strip(module.as_bytes(), layer.graph.module) else {
        return None;
    };
    let path = if let Some(bare) = strip(path, "r#") { bare } else { path };
    let mut names = layer.graph.names;
    while let [name, rest @ ..] = names {
        if let Some([] | [b':', ..]) = strip(path, name) {
            return Some(name);
        }
        names = rest;
    }
    None
}

const fn strip<'a>(mut text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let mut prefix = prefix.as_bytes();
    while let [wanted, prefix_rest @ ..] = prefix {
        match text {
            [found, rest @ ..] if *found == *wanted => (text, prefix) = (rest, prefix_rest),
            _ => return None,
        }
    }
    Some(text)
}

/// An extension adds methods for its base's callers.
#[track_caller]
pub const fn known_caller(base: &CatalogInfo, caller: &str) {
    let mut pieces = [const { Text("") }; 32];
    let mut index = 0;
    while index < base.callers.len() {
        if same(base.callers[index], caller) {
            return;
        }
        if 4 + 2 * index < pieces.len() {
            pieces[3 + 2 * index] = Text(if index == 0 { "" } else { ", " });
            pieces[4 + 2 * index] = Text(base.callers[index]);
        }
        index += 1;
    }
    if let Some(base) = base.base {
        return known_caller(base, caller);
    }
    pieces[0] = Text("the catalog that this extends has no caller `");
    (pieces[1], pieces[2]) = (Text(caller), Text("`; write one of its own: "));
    fail(&pieces);
}

/// An extension may not declare a name that its base has.
#[track_caller]
pub const fn new_method(base: &ProtocolInfo, name: &str) {
    let mut catalogs = base.catalogs;
    while let [catalog, rest @ ..] = catalogs {
        if has_method(catalog, name) {
            fail(&[
                Text("method \""),
                Text(name),
                Text("\" is already declared in the extended protocol; choose another name"),
            ]);
        }
        catalogs = rest;
    }
    if let Some(base) = base.base {
        new_method(base, name);
    }
}

const fn has_method(catalog: &CatalogInfo, name: &str) -> bool {
    let mut methods = catalog.own;
    while let [method, rest @ ..] = methods {
        if same(method.name, name) {
            return true;
        }
        methods = rest;
    }
    false
}

/// An extension may not declare a code, or an error's name, that its base has.
#[track_caller]
pub const fn new_error(base: &ProtocolInfo, error: &ErrorInfo) {
    if let Some(other) = with_code(base.errors, error.code) {
        fail(&[
            Text("error code "),
            Number(error.code as i128),
            Text(" is already declared in the extended protocol, as `"),
            Text(other.name),
            Text("`; choose another code"),
        ]);
    }
    let mut errors = base.errors;
    while let [other, rest @ ..] = errors {
        if same(other.name, error.name) {
            fail(&[
                Text("`"),
                Text(error.name),
                Text("` is already an error of the extended protocol; choose another name"),
            ]);
        }
        errors = rest;
    }
    if let Some(base) = base.base {
        new_error(base, error);
    }
}

const fn with_code<'a>(mut errors: &[&'a ErrorInfo], code: i32) -> Option<&'a ErrorInfo> {
    while let [error, rest @ ..] = errors {
        if error.code == code {
            return Some(error);
        }
        errors = rest;
    }
    None
}
