//! Doc comments and attributes.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::LitStr;

use crate::names::Naming;
use crate::report::Report;
use crate::tokens::{flatten, is_punct, stream};

/// Every declared type has these, so deriving one asks for nothing new.
const ALWAYS_DERIVED: &[&str] =
    &["Debug", "Clone", "PartialEq", "Serialize", "Deserialize", "JsonSchema"];

#[derive(Clone, Default)]
pub struct Attributes {
    /// The expression of each `#[doc = ..]`.
    pub docs: Vec<TokenStream>,
    /// The whole of a `deprecated` attribute.
    pub deprecated: Option<TokenStream>,
    /// Each derive's last name, and its path.
    pub derives: Vec<(Ident, TokenStream)>,
    /// Attributes that make sense only on a struct or an enum, such as `non_exhaustive`.
    pub structural: Vec<TokenStream>,
    /// All others, passed on as they are.
    pub others: Vec<TokenStream>,
    pub rename: Option<LitStr>,
    pub default: Option<DefaultValue>,
    /// The rule of `rename_all`, with its literal.
    pub naming: Option<(Naming, LitStr)>,
    /// Whether a `cfg` has switched the element off.
    pub off: bool,
}

#[derive(Clone)]
pub struct DefaultValue {
    /// As it was written.
    pub tokens: TokenStream,
    pub json: String,
}

/// Which of the attributes that we interpret an element can have.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Derives,
    Rename,
    RenameAndDefault,
    DocsOnly,
}

impl Attributes {
    /// `tokens` are pairs of `#` and `[..]`.
    pub fn parse(tokens: &[TokenTree], report: &mut Report) -> Self {
        let mut attributes = Self::default();
        for token in tokens {
            if let TokenTree::Group(brackets) = token {
                attributes.add(brackets.stream(), report);
            }
        }
        attributes
    }

    fn add(&mut self, whole: TokenStream, report: &mut Report) {
        let tokens = flatten(whole.clone());
        let [TokenTree::Ident(name), rest @ ..] = &tokens[..] else {
            return self.others.push(whole);
        };
        match (name.to_string().as_str(), rest) {
            ("__off", []) => self.off = true,
            ("doc", [equals, text @ ..]) if is_punct(equals, '=') => {
                self.docs.push(without_stars(text));
            }
            ("deprecated", _) => self.deprecated = Some(whole),
            ("non_exhaustive" | "repr" | "must_use", _) => self.structural.push(whole),
            ("derive", [TokenTree::Group(list)]) => self.add_derives(&flatten(list.stream())),
            ("wire", [TokenTree::Group(list)]) => self.add_options(list.stream(), report),
            ("wire", _) => {
                report.error(whole, "write `#[wire(rename = \"..\")]` or `#[wire(default = ..)]`");
            }
            ("serde" | "schemars", _) => report.error(
                name,
                format!(
                    "`{name}` attributes have no effect here, because the DSL has its own decoder; \
                     write `#[wire(rename = \"..\")]` for a name, and put constraints in the type"
                ),
            ),
            _ => self.others.push(whole),
        }
    }

    fn add_derives(&mut self, list: &[TokenTree]) {
        for path in list.split(|token| is_punct(token, ',')) {
            if let Some(TokenTree::Ident(name)) = path.last()
                && !ALWAYS_DERIVED.iter().any(|always| name == always)
            {
                self.derives.push((name.clone(), stream(path)));
            }
        }
    }

    /// Reports and removes what the element cannot have.
    pub fn restrict(mut self, takes: Takes, report: &mut Report) -> Self {
        if let Some(name) =
            self.rename.take_if(|_| matches!(takes, Takes::Derives | Takes::DocsOnly))
        {
            report.error(name, "`rename` belongs on a field, or on a variant of a `tagged!`");
        }
        if let Some(default) = self.default.take_if(|_| takes != Takes::RenameAndDefault) {
            report.error(default.tokens, "`default` belongs on a field");
        }
        if let Some((_, rule)) = self.naming.take_if(|_| takes != Takes::Derives) {
            report.error(
                rule,
                "`rename_all` belongs at the start of a declaration, before its first key",
            );
        }
        if takes != Takes::Derives
            && let Some((_, path)) = std::mem::take(&mut self.derives).first()
        {
            report.error(
                path,
                "nothing can be derived here; put `derive` at the start of the declaration",
            );
        }
        self
    }

    /// Removes the derives of traits that the expansion implements itself.
    pub fn without_derives(mut self, implemented: &[&str]) -> Self {
        self.derives.retain(|(name, _)| !implemented.iter().any(|it| name == it));
        self
    }

    /// The note of `#[deprecated]` in any of its forms, or an empty one if it has none.
    pub fn deprecation_note(&self) -> Option<TokenStream> {
        let mut tokens = flatten(self.deprecated.clone()?);
        if let [_, TokenTree::Group(arguments)] = &tokens[..] {
            tokens = flatten(arguments.stream());
        }
        let is_note = |key: &TokenTree| matches!(key, TokenTree::Ident(key) if key == "note" || key == "deprecated");
        let note = tokens.windows(3).find(|it| is_note(&it[0]) && is_punct(&it[1], '='));
        Some(note.map_or_else(|| quote!(""), |it| stream(&it[2..])))
    }

    pub fn naming(&self) -> Naming {
        self.naming.as_ref().map(|(rule, _)| *rule).unwrap_or_default()
    }

    pub fn derives(&self, name: &str) -> bool {
        self.derives.iter().any(|(derived, _)| derived == name)
    }

    /// The first thing that was written, to point at where no attribute belongs.
    pub fn first(&self) -> Option<&TokenStream> {
        let derives = self.derives.iter().map(|(_, path)| path);
        self.docs
            .iter()
            .chain(&self.deprecated)
            .chain(derives)
            .chain(&self.structural)
            .chain(&self.others)
            .next()
    }
}

/// The text of a `/** .. */` comment without the `*` that begins each of its lines, as rustdoc shows it.
fn without_stars(text: &[TokenTree]) -> TokenStream {
    let stripped = || {
        let [TokenTree::Literal(literal)] = text else { return None };
        // Parsing is slow, and a comment of one line, as most are, has no stars to strip.
        Some(literal.to_string()).filter(|spelt| spelt.contains('*'))?;
        let comment = syn::parse2::<LitStr>(stream(text)).ok()?.value();
        let (first, rest) = comment.trim_end().split_once('\n')?;
        let lines: Vec<_> =
            rest.lines().map(|line| line.trim_start().strip_prefix('*')).collect::<Option<_>>()?;
        Some(LitStr::new(&format!("{first}\n{}", lines.join("\n")), literal.span()))
    };
    stripped().map_or_else(|| stream(text), ToTokens::into_token_stream)
}
