//! The `modules` of a `protocol!`, checked against the source before anything is asked of them.
//!
//! If the compiler failed to find one, `protocol!` would define nothing, and each use of the
//! protocol would be an error too.

use std::rc::Rc;

use proc_macro2::{Ident, Span};

use crate::names::plain;
use crate::report::{Report, nearest, suggest};
use crate::source::{Resolver, Scope, Target};

/// `paths`, with a misspelt one mended and without those that certainly have no lines. `key` is
/// the span of the key `modules`.
pub fn existing(paths: Vec<syn::Path>, key: Span, report: &mut Report) -> Vec<syn::Path> {
    let Ok(home) = Scope::around(key) else { return paths };
    let resolver = &mut Resolver::default();
    let mut kept: Vec<syn::Path> = Vec::new();
    for mut path in paths {
        let text = |path: &syn::Path| quote::quote!(#path).to_string().replace("r#", "");
        if may_have_lines(&mut path, &home, resolver, report)
            && kept.iter().all(|it| text(it) != text(&path))
        {
            kept.push(path);
        }
    }
    kept
}

/// Whether a `declare!` block is written in the module in which `token` is.
pub fn has_lines_beside(token: Span) -> bool {
    Scope::around(token).is_ok_and(|home| home.has_declare_block())
}

fn may_have_lines(
    path: &mut syn::Path,
    home: &Rc<Scope>,
    resolver: &mut Resolver,
    report: &mut Report,
) -> bool {
    let mut module = Rc::clone(home);
    let mut so_far = vec!["self".to_owned()];
    for segment in &mut path.segments {
        let name = plain(&segment.ident);
        if ["self", "crate", "$crate"].contains(&name.as_str()) {
            so_far.clear();
        }
        so_far.push(name.clone());
        let mut target = resolver.resolve(home, &so_far, true).target;
        if matches!(target, Target::Nothing) {
            let known = module.submodule_names();
            let guess = nearest(&name, known.iter().copied());
            let advice = match known.is_empty() {
                true => format!("declare it with `mod {name}`, or import it"),
                false => suggest(guess, "modules", &known),
            };
            report.error(&segment.ident, format!("there is no module `{name}` here; {advice}"));
            let Some(guess) = guess else { return false };
            segment.ident = Ident::new_raw(guess, segment.ident.span());
            so_far.pop();
            so_far.push(guess.to_owned());
            target = resolver.resolve(home, &so_far, true).target;
        }
        let Target::Module(inner) = target else { return true };
        module = inner;
    }
    if module.lacks_declare_block() {
        report.error(
            &*path,
            "this module has no `declare!` block; put its lines in `declare! { .. }`",
        );
    }
    !module.lacks_declare_block()
}
