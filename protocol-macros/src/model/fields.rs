//! The members of an object.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::LitStr;

use crate::names::{member_name, plain};
use crate::report::Report;
use crate::syntax::{Attributes, Piece, Takes, Type, split};
use crate::tokens::{is_punct, stream};

#[derive(Clone)]
pub struct Field {
    pub attributes: Attributes,
    pub name: Ident,
    pub wire: String,
    pub kind: FieldKind,
}

#[derive(Clone)]
pub enum FieldKind {
    Typed(Type),
    /// A member that always has this value, and so no field in Rust.
    Literal(String),
}

impl Field {
    pub fn ty(&self) -> Option<&Type> {
        match &self.kind {
            FieldKind::Typed(ty) => Some(ty),
            FieldKind::Literal(_) => None,
        }
    }

    /// The `T` of a field that is spelt `Option<T>`.
    pub fn optional(&self) -> Option<Type> {
        self.ty()?.inside("Option")
    }

    /// The token that decides the field's wire name.
    pub fn wire_source(&self) -> TokenStream {
        self.attributes
            .rename
            .as_ref()
            .map_or_else(|| self.name.to_token_stream(), LitStr::to_token_stream)
    }
}

pub fn parse(input: TokenStream, report: &mut Report) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    let (mut names, mut name_by_wire) = (HashSet::new(), HashMap::new());
    for piece in split(input, Some(':'), report) {
        let Some(mut field) = field(piece, report) else { continue };
        if !names.insert(plain(&field.name)) {
            report.error(
                &field.name,
                format!("the field `{}` is declared twice; remove or rename one", field.name),
            );
            continue;
        }
        if let Some(other) = name_by_wire.get(&field.wire) {
            let message = format!(
                "`{other}` and `{}` both have the wire name {:?}; give one `#[wire(rename = \"..\")]` with another",
                field.name, field.wire
            );
            report.error(field.wire_source(), message);
            field.wire = format!("{} (2)", field.name);
        }
        name_by_wire.insert(field.wire.clone(), field.name.clone());
        fields.push(field);
    }
    fields
}

fn field(piece: Piece, report: &mut Report) -> Option<Field> {
    let tokens = match &piece.tokens[..] {
        [TokenTree::Ident(public), rest @ ..]
            if public == "pub" && matches!(rest.first(), Some(TokenTree::Ident(_))) =>
        {
            // Fields are public anyway.
            rest
        }
        all => all,
    };
    let [TokenTree::Ident(written), rest @ ..] = tokens else {
        report.error(stream(tokens), "expected a field: `name: Type`");
        return None;
    };
    let name = field_name(written, report)?;
    let ty = match rest {
        [colon, ty @ ..] if is_punct(colon, ':') => ty,
        [] => rest,
        [mark, colon, ..] if is_punct(mark, '?') && is_punct(colon, ':') => {
            let message = format!("an optional field is written `{name}: Option<Type>`");
            let ty = Type::broken(crate::report::compile_error(mark, message));
            return Some(Field {
                attributes: piece.attributes,
                wire: member_name(&name),
                name,
                kind: FieldKind::Typed(ty),
            });
        }
        [other, after @ ..] => {
            report.error(other, format!("a field's name is followed by `:`; write `{name}: Type`"));
            if matches!(other, TokenTree::Punct(_)) { after } else { rest }
        }
    };
    let literal =
        matches!(ty, [TokenTree::Literal(_)]).then(|| syn::parse2::<LitStr>(stream(ty)).ok());
    let kind = match literal.flatten() {
        Some(literal) => FieldKind::Literal(literal.value()),
        None => FieldKind::Typed(Type::parse(ty, &name)),
    };
    let attributes = piece.attributes.restrict(Takes::RenameAndDefault, report);
    let wire = attributes.rename.as_ref().map_or_else(|| member_name(&name), LitStr::value);
    let field = Field { attributes, name, wire, kind };
    if let (Some(default), None) = (&field.attributes.default, field.optional()) {
        report.error(
            &default.literal,
            "a default says what an absent field means; make the field an `Option`",
        );
    }
    Some(field)
}

/// A keyword is reported, and then taken as the raw identifier that it should have been.
fn field_name(written: &Ident, report: &mut Report) -> Option<Ident> {
    let text = written.to_string();
    let is_long_or_compound = text.len() > 8 || text.trim_matches('_').contains('_');
    if is_long_or_compound || syn::parse2::<Ident>(written.to_token_stream()).is_ok() {
        return Some(written.clone());
    }
    if matches!(text.as_str(), "self" | "Self" | "super" | "crate" | "_") {
        report.error(written, format!("`{text}` cannot name a field; choose another name, and add `#[wire(rename = {text:?})]`"));
        return None;
    }
    report.error(
        written,
        format!("`{text}` is a keyword; write `r#{text}`, which is {text:?} on the wire"),
    );
    Some(Ident::new_raw(&text, written.span()))
}
