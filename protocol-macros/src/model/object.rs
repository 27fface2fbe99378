//! `entity!`, `tagged!` and `union!`: objects, alone or as the variants of an enum.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::{GenericParam, TypeParam};

use super::variants::{self, Style, Variant};
use super::{Field, FieldKind, Head, fields};
use crate::report::{Report, compile_error};
use crate::syntax::{Attributes, Type, Value};
use crate::tokens::stream;

pub struct Object {
    pub head: Head,
    pub parameters: Vec<TypeParam>,
    pub form: Form,
    pub brackets: Brackets,
    /// A struct has one, named like itself.
    pub variants: Vec<Variant>,
}

#[derive(PartialEq)]
pub enum Form {
    Struct,
    /// Each variant's first field is the tag.
    Tagged,
    /// The variants are closed objects that their keys tell apart.
    Keyed,
    /// The first variant that fits is taken.
    FirstFitting,
}

/// Whether params travel as an object, as an array, or either way.
#[derive(Clone, Copy, Default)]
pub struct Brackets {
    pub is_array: bool,
    pub takes_either: bool,
}

impl Object {
    /// `root` is the path of the runtime support.
    pub fn parse(
        kind: &str,
        root: &TokenStream,
        input: TokenStream,
        report: &mut Report,
    ) -> Option<Self> {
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
                    variants::tagged(&mut keys, &tag, head.attributes.naming(), root, report);
                Self::new(head, Form::Tagged, variants)
            }
            _ => {
                let variants = variants::untagged(&mut keys, head.attributes.naming(), report);
                Self::new(
                    head,
                    if variants::are_told_by_keys(&variants) {
                        Form::Keyed
                    } else {
                        Form::FirstFitting
                    },
                    variants,
                )
            }
        };
        object.parameters = parameters;
        object.check_recursion();
        object.check_parameters();
        Some(object)
    }

    /// A struct with the fields in `input`.
    pub fn record(head: Head, input: TokenStream, report: &mut Report) -> Self {
        let fields = fields::parse(input, head.attributes.naming(), report);
        let only = Variant {
            attributes: Attributes::default(),
            name: head.name.clone(),
            fields,
            style: Style::Named,
            is_fallback: false,
        };
        Self::new(head, Form::Struct, vec![only])
    }

    fn new(head: Head, form: Form, variants: Vec<Variant>) -> Self {
        Self { head, parameters: Vec::new(), form, brackets: Brackets::default(), variants }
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
            let has_key = field.has_key();
            let (FieldKind::Typed(ty) | FieldKind::Flattened(ty) | FieldKind::Whole(ty)) =
                &mut field.kind
            else {
                continue;
            };
            ty.resolve_self(&own);
            let held = ty.inside("Option").unwrap_or_else(|| ty.clone());
            let held = held.inside("Nullable").unwrap_or(held);
            if !has_key && held.inside("Box").unwrap_or_else(|| held.clone()).is_local(name) {
                let message = format!(
                    "`{name}` would be itself without end; put it in a `Vec`, or in a field with a key"
                );
                *ty = Type::broken(compile_error(held, message));
            } else if held.is_local(name) {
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
            variant.style = Style::Named;
            variant.fields.push(Field::implied(field, "__unused", FieldKind::Typed(ty)));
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
