//! The members of an object.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::LitStr;

use crate::names::{Naming, json_string, plain};
use crate::report::Report;
use crate::syntax::{Attributes, Piece, Takes, Type, json_of, split, starts_with_dots};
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
    /// A member that always has this string as its value, and so no field in Rust.
    Literal(String),
    /// The same for another scalar, which has this JSON text.
    Constant(String),
    /// `name: !`.
    Absent,
    /// `..`.
    Others,
    /// `..name: Type`.
    Flattened(Type),
    /// The value of a variant `Name(Type)` that has no tag.
    Whole(Type),
}

impl Field {
    /// A field that the macro adds, or that has no name where it is written.
    pub fn implied(name: Ident, wire: &str, kind: FieldKind) -> Self {
        Self { attributes: Attributes::default(), name, wire: wire.to_owned(), kind }
    }

    pub fn ty(&self) -> Option<&Type> {
        match &self.kind {
            FieldKind::Typed(ty) | FieldKind::Flattened(ty) | FieldKind::Whole(ty) => Some(ty),
            FieldKind::Literal(_)
            | FieldKind::Constant(_)
            | FieldKind::Absent
            | FieldKind::Others => None,
        }
    }

    /// Whether it stands for one key of its object.
    pub const fn has_key(&self) -> bool {
        !matches!(self.kind, FieldKind::Others | FieldKind::Flattened(_) | FieldKind::Whole(_))
    }

    /// The `T` of a field that is spelt `Option<T>`.
    pub fn optional(&self) -> Option<Type> {
        if let FieldKind::Typed(ty) = &self.kind { ty.inside("Option") } else { None }
    }

    /// Whether the decoder fills in its default.
    pub fn is_filled_in(&self) -> bool {
        self.attributes.default.is_some() && self.optional().is_none()
    }

    /// Whether every value has its key.
    pub fn is_required(&self) -> bool {
        self.has_key()
            && !matches!(self.kind, FieldKind::Absent)
            && self.optional().is_none()
            && !self.is_filled_in()
    }

    /// Whether it is a flattened map, as far as its type's name tells.
    pub fn keeps_others(&self) -> bool {
        matches!(&self.kind, FieldKind::Flattened(ty) if ["JsonObject", "BTreeMap", "HashMap"].iter().any(|map| ty.is(map)))
    }

    /// The JSON text of a member that has only one value.
    pub fn only_value(&self) -> Option<String> {
        match &self.kind {
            FieldKind::Literal(text) => Some(json_string(text)),
            FieldKind::Constant(json) => Some(json.clone()),
            _ => None,
        }
    }

    /// The token that decides the field's wire name.
    pub fn wire_source(&self) -> TokenStream {
        self.attributes
            .rename
            .as_ref()
            .map_or_else(|| self.name.to_token_stream(), LitStr::to_token_stream)
    }
}

pub fn parse(input: TokenStream, naming: Naming, report: &mut Report) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    let (mut names, mut name_by_wire) = (HashSet::new(), HashMap::new());
    for piece in split(input, Some(':'), report) {
        let Some(mut field) = field(piece, naming, report) else { continue };
        let takes_others =
            |field: &Field| matches!(field.kind, FieldKind::Others) || field.keeps_others();
        if takes_others(&field) && fields.iter().any(takes_others) {
            report.error(&field.name, "this object already says what becomes of other members; keep either `..` or one map");
            continue;
        }
        if !names.insert(plain(&field.name)) {
            report.error(
                &field.name,
                format!("the field `{}` is declared twice; remove or rename one", field.name),
            );
            continue;
        }
        if let Some(other) = name_by_wire.get(&field.wire).filter(|_| field.has_key()) {
            let message = format!(
                "`{other}` and `{}` both have the wire name {:?}; give one `#[wire(rename = \"..\")]` with another",
                field.name, field.wire
            );
            report.error(field.wire_source(), message);
            field.wire = format!("{} (2)", field.name);
        }
        name_by_wire.extend(field.has_key().then(|| (field.wire.clone(), field.name.clone())));
        fields.push(field);
    }
    fields
}

fn field(piece: Piece, naming: Naming, report: &mut Report) -> Option<Field> {
    let is_flattened = starts_with_dots(&piece.tokens);
    let tokens = match &piece.tokens[..] {
        [dot, _] if is_flattened => {
            return Some(Field::implied(Ident::new("__others", dot.span()), "", FieldKind::Others));
        }
        [_, _, TokenTree::Ident(ty), rest @ ..]
            if is_flattened
                && !matches!(rest, [colon, next, ..] if is_punct(colon, ':') && !is_punct(next, ':')) =>
        {
            report.error(ty, "a flattened field needs a name in Rust; write `..name: Type`");
            return None;
        }
        [_, _, rest @ ..] if is_flattened => rest,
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
                wire: naming.of_field(&name),
                name,
                kind: FieldKind::Typed(ty),
            });
        }
        [other, after @ ..] => {
            report.error(other, format!("a field's name is followed by `:`; write `{name}: Type`"));
            if matches!(other, TokenTree::Punct(_)) { after } else { rest }
        }
    };
    let kind = match (ty, json_of(ty)) {
        _ if is_flattened => FieldKind::Flattened(Type::parse(ty, &name)),
        ([never], _) if is_punct(never, '!') => FieldKind::Absent,
        (_, Some(json)) => syn::parse2::<LitStr>(stream(ty))
            .map_or(FieldKind::Constant(json), |it| FieldKind::Literal(it.value())),
        (_, None) => FieldKind::Typed(Type::parse(ty, &name)),
    };
    let mut attributes = piece
        .attributes
        .restrict(if is_flattened { Takes::DocsOnly } else { Takes::RenameAndDefault }, report);
    if let Some(default) = attributes.default.take_if(|_| !matches!(kind, FieldKind::Typed(_))) {
        report
            .error(default.tokens, "only a field that has a type can have a default; remove this");
    }
    let wire = attributes.rename.as_ref().map_or_else(|| naming.of_field(&name), LitStr::value);
    let field = Field { attributes, name, wire, kind };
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
