//! Strings, numbers, booleans and `null`, as they are written in a declaration.

use proc_macro2::TokenTree;
use syn::Lit;

use crate::names::json_string;
use crate::tokens::stream;

/// The JSON text of the scalar that `tokens` spell, if they spell one.
pub fn json_of(tokens: &[TokenTree]) -> Option<String> {
    match tokens {
        [TokenTree::Ident(word)] => {
            ["true", "false", "null"].into_iter().find(|it| word == it).map(str::to_owned)
        }
        [TokenTree::Literal(_)] | [TokenTree::Punct(_), TokenTree::Literal(_)] => {
            match syn::parse2(stream(tokens)).ok()? {
                Lit::Str(text) => Some(json_string(&text.value())),
                Lit::Int(number) => Some(number.base10_parse::<i128>().ok()?.to_string()),
                Lit::Float(number) => {
                    let finite =
                        number.base10_parse::<f64>().ok().filter(|it| it.is_finite())? + 0.0;
                    Some(format!("{finite:?}").trim_end_matches(".0").to_owned())
                }
                _ => None,
            }
        }
        _ => None,
    }
}
