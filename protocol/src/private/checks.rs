//! The compile-time checks of methods, errors and extensions. Each runs at the user's own token.

pub use crate::wire::check::{Literal, default, member, union_member, used_type};

use crate::rpc::{CatalogInfo, ErrorInfo, ProtocolInfo, RpcError};
use crate::wire::check::may_use;
use crate::wire::check::message::{Message, fail};
use crate::wire::layer::same;
use crate::wire::shape::Outline;
use crate::wire::{LayerInfo, Shape};

/// As [`used_type`], for a whole `params`.
#[track_caller]
pub const fn params(layer: &LayerInfo, shape: &Shape) {
    if !matches!(shape.outline(), Outline::Object) {
        fail(&["`params` must be an object; give this value a name: `{ name: Type }`"]);
    }
    used_type(layer, shape);
}

/// Checks one of the errors that an item of `layer` lists.
#[track_caller]
pub const fn error(layer: &LayerInfo, listed: &[&ErrorInfo], index: usize) {
    let (error, earlier) = (listed[index], listed.split_at(index).0);
    may_use(layer, error.name, error.layer);
    if let Some(other) = with_code(earlier, error.code) {
        Message::new(&["`", other.name, "` already stands for code "])
            .number(error.code as i128)
            .text(&[" in this list; a receiver tells errors apart by code, so list only one"])
            .fail();
    }
}

/// A receiver picks an error by its code, so no declared one may have the code of our own refusal.
#[track_caller]
pub const fn code(code: i32) {
    if code == RpcError::OVERLOADED {
        Message::new(&["the code "])
            .number(code as i128)
            .text(&[" is what a busy peer answers with, so it cannot be declared; choose another"])
            .fail();
    }
}

/// Checks the `layer =` of an item that is declared in `module`.
#[track_caller]
pub const fn claim(layer: &LayerInfo, module: &str) {
    if same(layer.name, "All") {
        fail(&["`All` stands for a whole graph; name one of its layers"]);
    }
    if let Some(home) = home(layer, module)
        && !same(home, layer.name)
    {
        fail(&[
            "this item says `layer = ",
            layer.name,
            "` but is declared in layer `",
            home,
            "` (",
            module,
            ")\nwrite `layer = ",
            home,
            "`, or move the item",
        ]);
    }
}

/// A method or an error in its layer's own modules must have been found by `protocol!`.
#[track_caller]
pub const fn listed(layer: &LayerInfo, module: &str, item: &str, listed: bool) {
    if !listed && matches!(home(layer, module), Some(home) if same(home, layer.name)) {
        fail(&[
            "`",
            item,
            "` is in no catalog: put it inside `declare!` and list `",
            module,
            "` in `protocol!`",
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
    let mut message = Message::new(&[
        "the catalog that this extends has no caller `",
        caller,
        "`; write one of its own: ",
    ]);
    let (mut callers, mut separator) = (base.callers, "");
    while let [known, rest @ ..] = callers {
        if same(known, caller) {
            return;
        }
        message = message.text(&[separator, known]);
        (callers, separator) = (rest, ", ");
    }
    match base.base {
        Some(base) => known_caller(base, caller),
        None => message.fail(),
    }
}

/// An extension may not declare a name that its base has.
#[track_caller]
pub const fn new_method(base: &ProtocolInfo, name: &str) {
    let mut catalogs = base.catalogs;
    while let [catalog, rest @ ..] = catalogs {
        if has_method(catalog, name) {
            fail(&[
                "method \"",
                name,
                "\" is already declared in the extended protocol; choose another name",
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
        Message::new(&["error code "])
            .number(error.code as i128)
            .text(&[
                " is already declared in the extended protocol, as `",
                other.name,
                "`; choose another code",
            ])
            .fail();
    }
    let mut errors = base.errors;
    while let [other, rest @ ..] = errors {
        if same(other.name, error.name) {
            fail(&[
                "`",
                error.name,
                "` is already an error of the extended protocol; choose another name",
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
