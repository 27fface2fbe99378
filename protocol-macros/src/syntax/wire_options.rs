//! The options within `#[wire(..)]`.

use proc_macro2::TokenStream;
use syn::Lit;

use super::attributes::DefaultValue;
use super::{Attributes, Keys};
use crate::names::json_string;
use crate::report::Report;

impl Attributes {
    pub(super) fn add_options(&mut self, list: TokenStream, report: &mut Report) {
        let mut keys = Keys::parse("#[wire]", list, &["rename", "default"], report);
        if let Some(value) = keys.take("rename") {
            self.rename = value.string(report);
        }
        if let Some(value) = keys.take("default") {
            self.default = value.literal().and_then(DefaultValue::new);
            if self.default.is_none() {
                value.refuse("a string, a number, `true` or `false`", report);
            }
        }
    }
}

impl DefaultValue {
    fn new(literal: Lit) -> Option<Self> {
        let json = match &literal {
            Lit::Str(text) => json_string(&text.value()),
            Lit::Bool(flag) => flag.value.to_string(),
            Lit::Int(number) => number.base10_parse::<i64>().ok()?.to_string(),
            Lit::Float(number) => {
                format!("{:?}", number.base10_parse::<f64>().ok().filter(|it| it.is_finite())?)
            }
            _ => return None,
        };
        Some(Self { literal, json })
    }
}
