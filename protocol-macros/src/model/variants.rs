//! The variants of a `tagged!` or a `union!`.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::LitStr;

use super::fields::{self, Field, FieldKind};
use crate::names::{Naming, free_name, plain};
use crate::report::Report;
use crate::syntax::{Attributes, Keys, Piece, Takes, Type, split, starts_with_dots};
use crate::tokens::{flatten, is_punct, stream};

pub struct Variant {
    pub attributes: Attributes,
    pub name: Ident,
    pub fields: Vec<Field>,
    pub style: Style,
    /// Whether it was written after `..`, and so takes every tag that no other has.
    pub is_fallback: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// `Name`.
    Unit,
    /// `Name { field: Type }`.
    Named,
    /// `Name(Type)`. That type is the last of its fields.
    Wrapper,
}

impl Variant {
    /// Whether it has exactly the keys that it lists.
    pub fn is_closed(&self) -> bool {
        self.fields.iter().all(Field::has_key)
    }
}

/// The variants of a `union!`.
pub fn untagged(keys: &mut Keys, naming: Naming, report: &mut Report) -> Vec<Variant> {
    let mut variants = parse(keys, Takes::DocsOnly, naming, report);
    if let Some(fallback) = variants.pop_if(|last| last.is_fallback) {
        report.error(
            fallback.name,
            "only a `tagged!` has other tags; to take any other value, end with `Other(JsonValue)`",
        );
    }
    let outline = |variant: &Variant| {
        let fields = variant.fields.iter().map(|field| {
            (
                field.has_key().then(|| field.wire.clone()),
                field.ty().to_token_stream().to_string(),
                field.only_value(),
            )
        });
        fields.collect::<std::collections::BTreeSet<_>>()
    };
    let mut name_by_outline = HashMap::new();
    for variant in &variants {
        if let Some(earlier) = name_by_outline.insert(outline(variant), &variant.name) {
            let message = format!(
                "`{earlier}` takes every value of `{}`, which so is never decoded; make them differ, or use `tagged!`",
                variant.name
            );
            report.error(&variant.name, message);
        }
    }
    variants
}

/// Whether, of any two variants, one requires a key that the other cannot have.
pub fn are_told_by_keys(variants: &[Variant]) -> bool {
    let excludes = |a: &Variant, b: &Variant| {
        a.fields.iter().any(|field| {
            field.is_required() && b.fields.iter().all(|other| other.wire != field.wire)
        })
    };
    let differs_from_earlier = |(index, later): (usize, &Variant)| {
        variants[..index].iter().all(|it| excludes(it, later) || excludes(later, it))
    };
    variants.iter().all(Variant::is_closed) && variants.iter().enumerate().all(differs_from_earlier)
}

/// The variants of a `tagged!`, each with its tag as its first field. `root` is the path of the runtime support.
pub fn tagged(
    keys: &mut Keys,
    tag: &str,
    naming: Naming,
    root: &TokenStream,
    report: &mut Report,
) -> Vec<Variant> {
    let mut variants = parse(keys, Takes::Rename, naming, report);
    let mut name_by_tag = HashMap::new();
    for variant in &mut variants {
        if let Some(field) =
            variant.fields.iter().find(|field| field.has_key() && field.wire == tag)
        {
            report.error(field.wire_source(), format!("{tag:?} is this union's tag, which is written for you; remove or rename the field"));
        }
        if let [Field { kind: kind @ FieldKind::Whole(_), .. }] = &mut variant.fields[..]
            && let FieldKind::Whole(ty) = kind.clone()
        {
            *kind = FieldKind::Flattened(ty);
        }
        let first = match variant.is_fallback {
            true => complete_fallback(variant, tag, root),
            false => Field::implied(
                variant.name.clone(),
                tag,
                FieldKind::Literal(tag_of(variant, naming, &mut name_by_tag, report)),
            ),
        };
        variant.fields.insert(0, first);
    }
    variants
}

fn tag_of(
    variant: &Variant,
    naming: Naming,
    name_by_tag: &mut HashMap<String, Ident>,
    report: &mut Report,
) -> String {
    let rename = variant.attributes.rename.as_ref();
    let value = rename.map_or_else(|| naming.of_variant(&variant.name), LitStr::value);
    if let Some(other) = name_by_tag.get(&value) {
        let source = rename.map_or_else(|| variant.name.to_token_stream(), LitStr::to_token_stream);
        report.error(source, format!("`{other}` and `{}` both have the tag {value:?}; give one `#[wire(rename = \"..\")]` with another", variant.name));
    }
    name_by_tag.entry(value.clone()).or_insert_with(|| variant.name.clone());
    value
}

/// Gives a fallback without fields one that keeps all its members, and gives the field for its tag.
fn complete_fallback(variant: &mut Variant, tag: &str, root: &TokenStream) -> Field {
    let span = variant.name.span();
    if variant.style == Style::Unit {
        let members = Type::generated(quote!(#root::JsonObject));
        variant.fields.push(Field::implied(
            Ident::new("members", span),
            "",
            FieldKind::Flattened(members),
        ));
    }
    variant.style = Style::Named;
    let is_taken = |name: &str| variant.fields.iter().any(|field| field.name == name);
    let name = free_name(["tag", "unlisted_tag"], is_taken, span);
    let own = quote_spanned!(span=> Self);
    Field::implied(name, tag, FieldKind::Typed(Type::generated(quote!(#root::Unlisted<#own>))))
}

fn parse(keys: &mut Keys, takes: Takes, naming: Naming, report: &mut Report) -> Vec<Variant> {
    let Some(value) = keys.require("variants = { Name { field: Type } }", report) else {
        return Vec::new();
    };
    let pieces = split(value.braces(report), None, report);
    if pieces.is_empty() {
        report.error(&value, "a union needs at least one variant: `{ Name { field: Type } }`");
    }
    let (mut variants, mut names, count) = (Vec::new(), HashSet::new(), pieces.len());
    for (index, mut piece) in pieces.into_iter().enumerate() {
        let is_fallback = starts_with_dots(&piece.tokens);
        if is_fallback {
            let dots = Vec::from_iter(piece.tokens.drain(..2));
            if index + 1 < count {
                report.error(
                    stream(&dots),
                    "`..` stands for all other variants, and so comes last; move it there",
                );
                continue;
            }
            if !matches!(piece.tokens.first(), Some(TokenTree::Ident(_))) {
                piece
                    .tokens
                    .insert(0, fallback_name(|name| names.contains(name), dots[0].span()).into());
            }
        }
        let Some(variant) = variant(piece, is_fallback, takes, naming, report) else { continue };
        if names.insert(plain(&variant.name)) {
            variants.push(variant);
        } else {
            report.error(
                &variant.name,
                format!("the variant `{}` is declared twice; remove or rename one", variant.name),
            );
        }
    }
    variants
}

/// The name of the variant that `..` stands for.
pub fn fallback_name(is_taken: impl Fn(&str) -> bool, span: Span) -> Ident {
    free_name(["Other", "Unknown", "Unlisted"], is_taken, span)
}

fn variant(
    piece: Piece,
    is_fallback: bool,
    takes: Takes,
    naming: Naming,
    report: &mut Report,
) -> Option<Variant> {
    let expected =
        "a variant is `Name`, `Name(Type)` or `Name { field: Type }`, with a comma after it";
    let Ok(name) = syn::parse2::<Ident>(piece.tokens[0].to_token_stream()) else {
        report.error(&piece.tokens[0], expected);
        return None;
    };
    let (style, fields) = match &piece.tokens[1..] {
        [] => (Style::Unit, Vec::new()),
        [TokenTree::Group(group), rest @ ..] if group.delimiter() != Delimiter::Bracket => {
            if !rest.is_empty() {
                report.error(stream(rest), expected);
            }
            match group.delimiter() {
                Delimiter::Brace => (Style::Named, fields::parse(group.stream(), naming, report)),
                _ => (Style::Wrapper, vec![wrapped(&name, group.stream(), report)]),
            }
        }
        [equals, value] if is_punct(equals, '=') && takes == Takes::Rename => {
            let advice = format!("a variant's tag is set with `#[wire(rename = {value})] {name}`");
            report.error(equals, advice);
            (Style::Named, Vec::new())
        }
        other => {
            report.error(stream(other), expected);
            (Style::Named, Vec::new())
        }
    };
    Some(Variant {
        attributes: piece.attributes.restrict(takes, report),
        name,
        fields,
        style,
        is_fallback,
    })
}

fn wrapped(variant: &Ident, contents: TokenStream, report: &mut Report) -> Field {
    let types = split(contents.clone(), None, &mut Report::default());
    if types.len() > 1 && flatten(contents.clone()).iter().any(|token| is_punct(token, ',')) {
        report.error(&contents, "a variant wraps one type; name the fields in braces, or write a tuple as `Name((A, B))`");
    }
    let ty = Type::parse(types.first().map_or(&[], |first| &first.tokens), variant);
    Field::implied(Ident::new("value", variant.span()), "", FieldKind::Whole(ty))
}
