//! The `modules` of a `protocol!`, checked against the source before anything is asked of them.
//!
//! If the compiler failed to find one, `protocol!` would define nothing, and each use of the
//! protocol would be an error too.

use proc_macro2::{Ident, Span};

use crate::names::plain;
use crate::report::{Report, nearest, suggest};
use crate::source::Module;

/// `paths`, with a misspelt one mended and without those that certainly have no lines. `key` is
/// the span of the key `modules`.
pub fn existing(paths: Vec<syn::Path>, key: Span, report: &mut Report) -> Vec<syn::Path> {
    let Some(home) = Module::around(key) else { return paths };
    let mut kept: Vec<syn::Path> = Vec::new();
    for mut path in paths {
        let text = |path: &syn::Path| quote::quote!(#path).to_string().replace("r#", "");
        if may_have_lines(&mut path, &home, report) && kept.iter().all(|it| text(it) != text(&path))
        {
            kept.push(path);
        }
    }
    kept
}

fn may_have_lines(path: &mut syn::Path, home: &Module, report: &mut Report) -> bool {
    let mut module = home.clone();
    for segment in &mut path.segments {
        let mut name = plain(&segment.ident);
        let relative = match name.as_str() {
            "self" => Some(&module),
            "crate" => Some(module.root()),
            "super" => module.parent(),
            "$crate" => return true,
            _ => None,
        };
        if let Some(relative) = relative {
            module = relative.clone();
            continue;
        }
        if !module.may_have_module(&name) {
            let known = module.submodule_names();
            let guess = nearest(&name, known.iter().copied());
            let advice = match known.is_empty() {
                true => format!("declare it with `mod {name}`, or import it"),
                false => suggest(guess, "modules", &known),
            };
            report.error(&segment.ident, format!("there is no module `{name}` here; {advice}"));
            let Some(guess) = guess else { return false };
            name = guess.to_owned();
            segment.ident = Ident::new_raw(guess, segment.ident.span());
        }
        match module.submodule(&name) {
            Some(inner) => module = inner,
            None => return true,
        }
    }
    let may_have_block = module.invoked_macros().any(|invoked| invoked == "declare")
        || module.may_have_module("__needs_a_declare_block");
    if !may_have_block {
        report.error(
            &*path,
            "this module has no `declare!` block; put its lines in `declare! { .. }`",
        );
    }
    may_have_block
}
