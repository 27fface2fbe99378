//! `entity!`, `tagged!` and `union!`: closed objects, alone or as the variants of an enum.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::{GenericParam, LitStr, TypeParam};

use super::{Field, FieldKind, Head, fields};
use crate::names::{plain, wire_name};
use crate::report::{Report, compile_error};
use crate::syntax::{Attributes, Keys, Piece, Takes, Type, Value, split};
use crate::tokens::stream;

pub struct Object {
    pub head: Head,
    pub parameters: Vec<TypeParam>,
    pub form: Form,
    /// A struct has one, named like itself.
    pub variants: Vec<Variant>,
}

#[derive(PartialEq)]
pub enum Form {
    Struct,
    /// Each variant's first field is the tag, which has this key.
    Tagged(String),
    /// The variants are told apart by their keys.
    Keyed,
}

pub struct Variant {
    pub attributes: Attributes,
    pub name: Ident,
    pub fields: Vec<Field>,
    /// Whether it was written without braces.
    pub is_unit: bool,
}

impl Object {
    pub fn parse(kind: &str, input: TokenStream, report: &mut Report) -> Option<Self> {
        let mut keys = super::head::keys(kind, input, report)?;
        let (name, parameters) = generic_name(&keys.require("name = TypeName", report)?, report)?;
        let head = Head::new(&mut keys, name, report);
        let mut object = match kind {
            "entity" => {
                let fields =
                    keys.require("fields = { name: Type }", report).map(|it| it.braces(report));
                Self::record(head, fields.unwrap_or_default(), report)
            }
            "tagged" => {
                let tag = keys.require("tag = \"type\"", report).and_then(|it| it.string(report));
                let tag = tag.map_or_else(|| "(tag)".to_owned(), |tag| tag.value());
                let variants =
                    tag_variants(variants(&mut keys, Takes::Rename, report), &tag, report);
                Self { head, parameters: Vec::new(), form: Form::Tagged(tag), variants }
            }
            _ => {
                let variants = variants(&mut keys, Takes::DocsOnly, report);
                refuse_lookalikes(&variants, report);
                Self { head, parameters: Vec::new(), form: Form::Keyed, variants }
            }
        };
        object.parameters = parameters;
        object.check_recursion();
        object.check_parameters();
        Some(object)
    }

    /// A struct with the fields in `input`.
    pub fn record(head: Head, input: TokenStream, report: &mut Report) -> Self {
        let fields = fields::parse(input, report);
        let only = Variant {
            attributes: Attributes::default(),
            name: head.name.clone(),
            fields,
            is_unit: false,
        };
        Self { head, parameters: Vec::new(), form: Form::Struct, variants: vec![only] }
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }

    pub(super) fn check_recursion(&mut self) {
        let name = &self.head.name;
        let parameters: Vec<_> = self.parameters.iter().map(|parameter| &parameter.ident).collect();
        let own = |written: &Ident| {
            let mut name = name.clone();
            name.set_span(written.span());
            let arguments = (!parameters.is_empty())
                .then(|| quote_spanned!(written.span()=> <#(#parameters),*>));
            quote_spanned!(written.span()=> #name #arguments)
        };
        let grows = |argument: &Type| {
            parameters.iter().any(|it| argument.mentions(it) && !argument.is_local(it))
        };
        for field in self.variants.iter_mut().flat_map(|variant| &mut variant.fields) {
            let FieldKind::Typed(ty) = &mut field.kind else { continue };
            ty.resolve_self(&own);
            let held = ty.inside("Option").unwrap_or_else(|| ty.clone());
            let held = held.inside("Nullable").unwrap_or(held);
            if held.is_local(name) {
                let message =
                    format!("`{name}` cannot hold itself directly; put it in a `Box` or a `Vec`");
                *ty = Type::broken(compile_error(held, message));
            } else if let Some(argument) = ty.arguments_of(name).into_iter().find(grows) {
                let message = format!(
                    "`{name}` would hold itself with an ever larger argument, which no schema can say; pass its parameters on unchanged"
                );
                *ty = Type::broken(compile_error(argument, message));
            }
        }
    }

    /// An unused parameter becomes a field of a broken type, which keeps the compiler from saying so again.
    fn check_parameters(&mut self) {
        let types: Vec<_> = self.fields().filter_map(Field::ty).cloned().collect();
        let is_used = |name: &Ident| types.iter().any(|ty| ty.is_broken || ty.mentions(name));
        let unused =
            self.parameters.iter().map(|parameter| &parameter.ident).find(|name| !is_used(name));
        if let (Some(name), Some(variant)) = (unused, self.variants.first_mut()) {
            let ty = Type::broken_array(
                name,
                compile_error(name, format!("no field uses the parameter `{name}`; remove it")),
            );
            let field = Ident::new("__unused", name.span());
            variant.is_unit = false;
            variant.fields.push(Field {
                attributes: Attributes::default(),
                wire: field.to_string(),
                name: field,
                kind: FieldKind::Typed(ty),
            });
        }
    }
}

/// `Page<T>`.
pub fn generic_name(value: &Value, report: &mut Report) -> Option<(Ident, Vec<TypeParam>)> {
    let [name @ TokenTree::Ident(_), generics @ ..] = &value.tokens[..] else {
        return Some((value.name(report)?, Vec::new()));
    };
    if generics.is_empty() {
        return Some((value.name(report)?, Vec::new()));
    }
    let (Ok(name), Ok(generics)) =
        (syn::parse2(name.to_token_stream()), syn::parse2::<syn::Generics>(stream(generics)))
    else {
        value.refuse("a name, perhaps with type parameters: `Page<T>`", report);
        return None;
    };
    let mut parameters = Vec::new();
    for parameter in generics.params {
        match parameter {
            GenericParam::Type(parameter) => parameters.push(parameter),
            other => report.error(other, "only types can be parameters here; to vary a bound, pass the bounded type, as in `Page<Text<1, 8>>`"),
        }
    }
    Some((name, parameters))
}

fn variants(keys: &mut Keys, takes: Takes, report: &mut Report) -> Vec<Variant> {
    let Some(value) = keys.require("variants = { Name { field: Type } }", report) else {
        return Vec::new();
    };
    let pieces = split(value.braces(report), None, report);
    if pieces.is_empty() {
        report.error(&value, "a union needs at least one variant: `{ Name { field: Type } }`");
    }
    let (mut variants, mut names) = (Vec::new(), HashSet::new());
    for variant in
        pieces.into_iter().filter_map(|piece| variant(piece, takes, report)).collect::<Vec<_>>()
    {
        if !names.insert(plain(&variant.name)) {
            report.error(
                &variant.name,
                format!("the variant `{}` is declared twice; remove or rename one", variant.name),
            );
        } else {
            variants.push(variant);
        }
    }
    variants
}

fn variant(piece: Piece, takes: Takes, report: &mut Report) -> Option<Variant> {
    let expected = "a variant is `Name` or `Name { field: Type }`, with a comma after it";
    let Ok(name) = syn::parse2::<Ident>(piece.tokens[0].to_token_stream()) else {
        report.error(&piece.tokens[0], expected);
        return None;
    };
    let fields = match &piece.tokens[1..] {
        [] => None,
        [TokenTree::Group(group), rest @ ..] if group.delimiter() == Delimiter::Brace => {
            if !rest.is_empty() {
                report.error(stream(rest), expected);
            }
            Some(fields::parse(group.stream(), report))
        }
        other => {
            report.error(stream(other), expected);
            Some(Vec::new())
        }
    };
    let attributes = piece.attributes.restrict(takes, report);
    Some(Variant {
        attributes,
        name,
        is_unit: fields.is_none(),
        fields: fields.unwrap_or_default(),
    })
}

/// Gives each variant its tag as a first, literal field.
fn tag_variants(mut variants: Vec<Variant>, tag: &str, report: &mut Report) -> Vec<Variant> {
    let mut name_by_tag = HashMap::new();
    for variant in &mut variants {
        let rename = variant.attributes.rename.as_ref();
        let value = rename.map_or_else(|| wire_name(&variant.name), LitStr::value);
        if let Some(other) = name_by_tag.get(&value) {
            let source =
                rename.map_or_else(|| variant.name.to_token_stream(), LitStr::to_token_stream);
            report.error(source, format!("`{other}` and `{}` both have the tag {value:?}; give one `#[wire(rename = \"..\")]` with another", variant.name));
        }
        if let Some(field) = variant.fields.iter().find(|field| field.wire == tag) {
            report.error(field.wire_source(), format!("{tag:?} is this union's tag, which is written for you; remove or rename the field"));
        }
        name_by_tag.entry(value.clone()).or_insert_with(|| variant.name.clone());
        let (attributes, name) = (Attributes::default(), variant.name.clone());
        variant.fields.insert(
            0,
            Field { attributes, name, wire: tag.to_owned(), kind: FieldKind::Literal(value) },
        );
    }
    variants
}

/// Of any two variants, one must require a key that the other does not have.
fn refuse_lookalikes(variants: &[Variant], report: &mut Report) {
    let excludes = |a: &Variant, b: &Variant| {
        let is_foreign = |field: &Field| b.fields.iter().all(|other| other.wire != field.wire);
        a.fields.iter().any(|field| field.optional().is_none() && is_foreign(field))
    };
    for (index, later) in variants.iter().enumerate() {
        if let Some(earlier) =
            variants[..index].iter().find(|it| !excludes(it, later) && !excludes(later, it))
        {
            let message = format!(
                "`{}` and `{}` cannot be told apart by their keys; give one a required field that the other lacks, or use `tagged!`",
                earlier.name, later.name
            );
            report.error(&later.name, message);
        }
    }
}
