//! Gathers the mistakes of one invocation, so that one build shows them all.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};

use crate::tokens::first_and_last;

#[derive(Default)]
pub struct Report(Vec<TokenStream>);

impl Report {
    /// Reports a mistake, underlining `tokens`.
    pub fn error(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.0.push(compile_error(tokens, message));
    }

    /// Reports a mistake in the invocation as a whole.
    pub fn overall(&mut self, message: impl Display) {
        self.error(TokenStream::new(), message);
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0.into_iter().collect()
    }
}

/// A mistake, as an item or an expression.
pub fn compile_error(tokens: impl ToTokens, message: impl Display) -> TokenStream {
    let (first, last) = first_and_last(tokens.into_token_stream());
    let mut message = proc_macro2::Literal::string(&message.to_string());
    message.set_span(last);
    let mut error = quote_spanned!(first=> ::core::compile_error!);
    error.extend(quote_spanned!(last=> { #message }));
    error
}

/// The valid name that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distance =
        |name: &str| strsim::damerau_levenshtein(&word.to_lowercase(), &name.to_lowercase());
    let scored = valid.into_iter().map(|name| (distance(name), name));
    scored
        .filter(|(distance, name)| *distance <= name.len().div_ceil(3))
        .min()
        .map(|(_, name)| name)
}

/// "did you mean `b`? The keys are `a`, `b` and `c`".
pub fn suggest(guess: Option<&str>, what: &str, valid: &[&str]) -> String {
    match guess {
        Some(guess) => format!("did you mean `{guess}`? The {what} are {}", list(valid)),
        None => format!("the {what} are {}", list(valid)),
    }
}

pub fn list(names: &[&str]) -> String {
    let quoted: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
    match quoted.split_last() {
        None => "none".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}
