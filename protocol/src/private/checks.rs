//! The compile-time checks of methods, errors and imports. Each runs at the user's own token.

pub use crate::wire::check::{Literal, default, flattened, member, required_member, used_type};

use crate::rpc::{ErrorInfo, RpcError};
use crate::wire::check::may_use;
use crate::wire::check::message::{Message, fail};
use crate::wire::kinds::Kinds;
use crate::wire::layer::{Graph, same};
use crate::wire::shape::Form;
use crate::wire::{LayerInfo, Shape};

/// As [`used_type`], for a whole `params`.
#[track_caller]
pub const fn params(layer: &LayerInfo, (shape, form): (&Shape, &Form)) {
    if !matches!(shape, Shape::Null) && !form.kinds.may_have(Kinds::OBJECT.or(Kinds::ARRAY)) {
        fail(&[
            "`params` must be an object or an array; write `{ name: Type }`, `[name: Type]`, or `()` for none",
        ]);
    }
    used_type(layer, shape);
}

/// Checks one of the errors that an item of `layer` lists.
#[track_caller]
pub const fn error(layer: &LayerInfo, listed: &[&ErrorInfo], index: usize) {
    let (error, earlier) = (listed[index], listed.split_at(index).0);
    may_use(layer, error.name, error.layer);
    if let Some(other) = with_code(earlier, error.code)
        && !error.shares_code
    {
        Message::new(&["`", other.name, "` already stands for code "])
            .number(error.code as i128)
            .text(&[" in this list; a receiver tells errors apart by code, so list only one, or give one the flag `shared_code`"])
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
    owner(layer.graph, layer.graph.module, module)
}

/// The layer of `graph` among whose own modules `module` is, if the graph stands in `graphs_module`.
const fn owner(graph: &Graph, graphs_module: &str, module: &str) -> Option<&'static str> {
    let path = match strip(module.as_bytes(), graphs_module) {
        Some([b':', b':', path @ ..]) => path,
        Some(path) if graphs_module.is_empty() => path,
        _ => return None,
    };
    let path = if let Some(bare) = strip(path, "r#") { bare } else { path };
    let mut names = graph.names;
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

/// Checks a path of `layer` that leads to the module `within` of another crate. `krate` starts with
/// that crate's name.
#[track_caller]
pub const fn foreign_path(layer: &LayerInfo, krate: &str, within: &str, complaint: &str) {
    if let Some(used) = out_of_reach(layer, layer.graph.above, first_segment(krate).0, within) {
        fail(&[
            complaint,
            " from layer `",
            used,
            "`\nmove the item down, or add `",
            used,
            "` to `above` in `layers!`\nfor a deliberate exception, import it under `#[allow_upward(reason = \"..\")]`",
        ]);
    }
}

/// The layer that owns that module, if it is in one of the graphs `beneath` and `layer` may not use it.
const fn out_of_reach(
    layer: &LayerInfo,
    mut beneath: &[&LayerInfo],
    krate: &str,
    within: &str,
) -> Option<&'static str> {
    while let [LayerInfo { graph, .. }, rest @ ..] = beneath {
        let (graphs_crate, graphs_module) = first_segment(graph.module);
        if same(graphs_crate, krate)
            && let Some(owner) = owner(graph, graphs_module, within)
        {
            return if layer.reaches(graph.fingerprint_of(owner)) { None } else { Some(owner) };
        }
        if let Some(owner) = out_of_reach(layer, graph.above, krate, within) {
            return Some(owner);
        }
        beneath = rest;
    }
    None
}

/// What stands before the first `::` of a path, and what stands after it.
const fn first_segment(path: &str) -> (&str, &str) {
    let mut length = 0;
    while length < path.len() && path.as_bytes()[length] != b':' {
        length += 1;
    }
    let (first, rest) = path.split_at(length);
    (first, if rest.is_empty() { rest } else { rest.split_at("::".len()).1 })
}

const fn with_code<'a>(mut errors: &[&'a ErrorInfo], code: i32) -> Option<&'a ErrorInfo> {
    while let [error, rest @ ..] = errors {
        if error.code == code && !error.shares_code {
            return Some(error);
        }
        errors = rest;
    }
    None
}
