//! `error!`, `error_set!` and lists of errors.

use proc_macro2::{Ident, TokenStream};
use syn::{Lit, LitStr};

use super::{Head, Payload};
use crate::names::error_variant;
use crate::report::Report;
use crate::syntax::{Attributes, Keys, Takes, Type, Value};
use crate::tokens::stream;

pub struct ErrorDecl {
    pub head: Head,
    pub code: i32,
    /// The code as it was written, for a check to point at.
    pub written_code: TokenStream,
    pub message: String,
    pub data: Option<Payload>,
    pub requires_data: bool,
    pub shares_code: bool,
}

pub struct ErrorSet {
    pub attributes: Attributes,
    pub name: Ident,
    pub errors: Vec<ListedError>,
}

pub struct ListedError {
    pub attributes: Attributes,
    pub variant: Ident,
    pub ty: TokenStream,
}

impl ErrorDecl {
    pub fn parse(input: TokenStream, report: &mut Report) -> Option<Self> {
        let mut keys = super::head::keys("error", input, report)?;
        let mut head = Head::named(&mut keys, report)?;
        head.attributes = head.attributes.without_derives(&["Default", "Eq"]);
        let (code, written_code) = code(&mut keys, report)
            .map(|(code, value)| (code, stream(&value.tokens)))
            .unwrap_or_default();
        let message =
            keys.require("message = \"What went wrong\"", report).and_then(|it| it.string(report));
        if let Some(empty) = message.as_ref().filter(|message| message.value().is_empty()) {
            report.error(empty, "an error always carries a message; write a default one");
        }
        let (optional, required) = (keys.take("data"), keys.take("required_data"));
        if let (Some(optional), Some(_)) = (&optional, &required) {
            report
                .error(&optional.key, "an error has either `data` or `required_data`; remove one");
        }
        let requires_data = required.is_some();
        let data =
            required.or(optional).map(|data| Payload::parse(Some(data), &head, "Data", report));
        // Derives are meant for the data; the error itself is a wrapper around untyped JSON.
        if data.is_none() {
            head.attributes = head.attributes.restrict_error_derives(report);
        }
        head.attributes.derives.clear();
        Some(Self {
            head,
            code,
            written_code,
            message: message.as_ref().map(LitStr::value).unwrap_or_default(),
            data,
            requires_data,
            shares_code: keys.flag("shared_code", report),
        })
    }
}

impl Attributes {
    fn restrict_error_derives(self, report: &mut Report) -> Self {
        if let Some((_, path)) = self.derives.first() {
            report.error(
                path,
                "an error takes no further derives, other than for its `data`; remove this one",
            );
        }
        self
    }
}

/// The code, and the value that it was written as.
pub fn code(keys: &mut Keys, report: &mut Report) -> Option<(i32, Value)> {
    let value = keys.require("code = 1000", report)?;
    let Some(Ok(code)) = value
        .literal()
        .and_then(|it| if let Lit::Int(int) = it { Some(int.base10_parse()) } else { None })
    else {
        value.refuse("an integer literal that fits 32 bits, such as `-32020`", report);
        return None;
    };
    Some((code, value))
}

impl ErrorSet {
    pub fn parse(input: TokenStream, report: &mut Report) -> Option<Self> {
        let mut keys = super::head::keys("error_set", input, report)?;
        let name = keys.require("name = SetName", report)?.name(report)?;
        let errors = keys.require("errors = [SomeError]", report).map(|it| list(&it, report));
        let attributes =
            keys.attributes.restrict(Takes::Derives, report).restrict_error_derives(report);
        Some(Self {
            attributes: Attributes { derives: Vec::new(), ..attributes },
            name,
            errors: errors.unwrap_or_default(),
        })
    }
}

pub fn list(value: &Value, report: &mut Report) -> Vec<ListedError> {
    let mut errors: Vec<ListedError> = Vec::new();
    for piece in value.list(report) {
        let ty = Type::parse(&piece.tokens, &value.key);
        let written = stream(&piece.tokens);
        let Some(name) = ty.head().filter(|_| !ty.is_broken) else {
            report.error(written, "expected the name of an `error!` type");
            continue;
        };
        let variant = error_variant(name);
        if variant == "Other" {
            report
                .error(written, "the variant `Other` holds the unlisted errors; rename this error");
        } else if errors.iter().any(|other| other.variant == variant) {
            report.error(written, format!("this list already has an error with the variant `{variant}`; remove this one, or import it under another name"));
        } else {
            errors.push(ListedError {
                attributes: piece.attributes.restrict(Takes::DocsOnly, report),
                variant,
                ty: written,
            });
        }
    }
    errors
}
