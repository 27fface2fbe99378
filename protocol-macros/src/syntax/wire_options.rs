//! The options within `#[wire(..)]`.

use proc_macro2::TokenStream;

use super::attributes::DefaultValue;
use super::scalar::json_of;
use super::{Attributes, Keys};
use crate::names::Naming;
use crate::report::{Report, nearest, suggest};
use crate::tokens::stream;

impl Attributes {
    pub(super) fn add_options(&mut self, list: TokenStream, report: &mut Report) {
        let mut keys = Keys::parse("#[wire]", list, &["rename", "rename_all", "default"], report);
        if let Some(value) = keys.take("rename") {
            self.rename = value.string(report);
        }
        if let Some(written) = keys.take("rename_all").and_then(|value| value.string(report)) {
            let (word, names) = (written.value(), Naming::ALL.map(|(name, _)| name));
            match Naming::ALL.iter().find(|(name, _)| *name == word) {
                Some((_, rule)) => self.naming = Some((*rule, written)),
                None => report.error(
                    written,
                    format!(
                        "there is no rule {word:?}; {}",
                        suggest(nearest(&word, names), "rules", &names)
                    ),
                ),
            }
        }
        if let Some(value) = keys.take("default") {
            let tokens = stream(&value.tokens);
            let empty =
                Some(tokens.to_string().replace(' ', "")).filter(|it| it == "[]" || it == "{}");
            self.default =
                json_of(&value.tokens).or(empty).map(|json| DefaultValue { tokens, json });
            if self.default.is_none() {
                value.refuse("a string, a number, `true`, `false`, `null`, `[]` or `{}`", report);
            }
        }
    }
}
