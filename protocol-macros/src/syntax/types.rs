//! A type as the user wrote it. What it means is left to the compiler.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use crate::report::compile_error;
use crate::tokens::{flatten, is_punct, stream};

#[derive(Clone)]
pub struct Type {
    tokens: Vec<TokenTree>,
    /// Whether `tokens` hold a `compile_error!`.
    pub is_broken: bool,
}

impl Type {
    /// `owner` is the key or field that it belongs to.
    pub fn parse(tokens: &[TokenTree], owner: &Ident) -> Self {
        let fault = match tokens {
            [] => {
                return Self::broken(compile_error(
                    owner,
                    format!("`{owner}` needs a type after it, such as `String`"),
                ));
            }
            // Most types are one name, and parsing is the slowest thing that a macro does.
            [TokenTree::Ident(name)] if name.to_string().starts_with(char::is_uppercase) => None,
            [TokenTree::Group(group)] if group.delimiter() == Delimiter::Brace => {
                Some("an object in a field needs a name; declare it with `entity!`".to_owned())
            }
            _ => match syn::parse2::<syn::Type>(stream(tokens)) {
                Ok(
                    syn::Type::Path(_)
                    | syn::Type::Macro(_)
                    | syn::Type::Paren(_)
                    | syn::Type::Tuple(_),
                ) => None,
                Ok(syn::Type::Reference(_)) => Some(
                    "a wire type owns its data; write `String`, `Text` or `Vec` without `&`"
                        .to_owned(),
                ),
                Ok(syn::Type::Array(_) | syn::Type::Slice(_)) => Some(
                    "an array is not a wire type; write `Vec<T>`, `List<T, MIN, MAX>` or a tuple"
                        .to_owned(),
                ),
                Ok(_) => Some("this is not a wire type; name one, such as `String`".to_owned()),
                Err(_) if count(tokens, '<') > count(tokens, '>') => {
                    Some("this type lacks its closing `>`".to_owned())
                }
                Err(_) if count(tokens, '|') > 0 => {
                    Some("a choice of types needs a name; declare it with `union!`".to_owned())
                }
                Err(error) => Some(format!("this is not a type: {error}")),
            },
        };
        match fault {
            None => Self { tokens: tokens.to_vec(), is_broken: false },
            Some(message) => Self::broken(compile_error(stream(tokens), message)),
        }
    }

    /// A type that the macro has written itself.
    pub fn generated(tokens: TokenStream) -> Self {
        Self { tokens: tokens.into_iter().collect(), is_broken: false }
    }

    /// An array whose length is the error. The compiler says nothing more about such a type,
    /// however it is used.
    pub fn broken(error: TokenStream) -> Self {
        Self::broken_array(quote!(()), error)
    }

    pub fn broken_array(item: impl ToTokens, error: TokenStream) -> Self {
        Self { tokens: quote!([#item; #error]).into_iter().collect(), is_broken: true }
    }

    /// The last name before any `<`: `Text` in `wire::Text<1, 8>`.
    pub fn head(&self) -> Option<&Ident> {
        match self.tokens.iter().take_while(|token| !is_punct(token, '<')).last()? {
            TokenTree::Ident(name) => Some(name),
            _ => None,
        }
    }

    pub fn is(&self, name: &str) -> bool {
        self.head().is_some_and(|head| head == name)
    }

    /// The `T` of `wrapper<T>`.
    pub fn inside(&self, wrapper: &str) -> Option<Self> {
        let open = self.tokens.iter().position(|token| is_punct(token, '<'))?;
        let (close, inner) = self.tokens[open + 1..].split_last()?;
        (self.is(wrapper) && is_punct(close, '>') && !inner.is_empty())
            .then(|| Self { tokens: inner.to_vec(), is_broken: false })
    }

    /// Whether it is `name` alone, or with arguments, but with no path before it.
    pub fn is_local(&self, name: &Ident) -> bool {
        matches!(&self.tokens[0], TokenTree::Ident(first) if first == name)
            && self.head() == Some(name)
    }

    pub fn mentions(&self, name: &Ident) -> bool {
        mentions(&self.tokens, name)
    }

    /// The arguments at each place where `generic<..>` occurs.
    pub fn arguments_of(&self, generic: &Ident) -> Vec<Self> {
        let uses = (0..self.tokens.len()).filter_map(|at| match &self.tokens[at..] {
            [TokenTree::Ident(name), open, rest @ ..] if name == generic && is_punct(open, '<') => {
                Some(rest)
            }
            _ => None,
        });
        let mut arguments = Vec::new();
        for rest in uses {
            let (mut depth, mut start) = (1, 0);
            for (at, token) in rest.iter().enumerate() {
                depth += i32::from(is_punct(token, '<')) - i32::from(is_punct(token, '>'));
                if depth == 0 || depth == 1 && is_punct(token, ',') {
                    arguments.extend(
                        (start < at)
                            .then(|| Self { tokens: rest[start..at].to_vec(), is_broken: false }),
                    );
                    start = at + 1;
                }
                if depth == 0 {
                    break;
                }
            }
        }
        arguments
    }

    /// Spells out `Self`, which means something else where the checks stand.
    pub fn resolve_self(&mut self, own: &dyn Fn(&Ident) -> TokenStream) {
        fn resolve(tokens: &[TokenTree], own: &dyn Fn(&Ident) -> TokenStream) -> TokenStream {
            let resolved = tokens.iter().map(|token| match token {
                TokenTree::Ident(name) if name == "Self" => own(name),
                TokenTree::Group(group) => {
                    let mut copy =
                        Group::new(group.delimiter(), resolve(&flatten(group.stream()), own));
                    copy.set_span(group.span());
                    copy.into_token_stream()
                }
                other => other.into_token_stream(),
            });
            resolved.collect()
        }
        if self.mentions(&Ident::new("Self", self.tokens[0].span())) {
            self.tokens = resolve(&self.tokens, own).into_iter().collect();
        }
    }
}

fn count(tokens: &[TokenTree], c: char) -> usize {
    tokens.iter().filter(|token| is_punct(token, c)).count()
}

pub fn mentions(tokens: &[TokenTree], name: &Ident) -> bool {
    tokens.iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == name,
        TokenTree::Group(group) => mentions(&flatten(group.stream()), name),
        _ => false,
    })
}

impl ToTokens for Type {
    fn to_tokens(&self, output: &mut TokenStream) {
        output.extend(self.tokens.iter().cloned());
    }
}
