//! The names that are derived from a declaration.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use heck::{ToKebabCase, ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;

/// An identifier as text, without any `r#`.
pub fn plain(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// `task/addParticipant` gives `TaskAddParticipant`, if that is an identifier.
pub fn type_name(text: &str, span: Span) -> Option<Ident> {
    let name = text.to_upper_camel_case();
    let is_simple = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.bytes().all(|c| c.is_ascii_alphanumeric());
    let is_valid = name != "Self" && (is_simple || syn::parse_str::<Ident>(&name).is_ok());
    is_valid.then(|| Ident::new(&name, span))
}

/// `TaskClose` and `Params` give `TaskCloseParams`.
pub fn suffixed(name: &Ident, suffix: &str) -> Ident {
    Ident::new(&format!("{}{suffix}", plain(name)), name.span())
}

/// `TaskClose` gives `task_close`, and `Type` gives `r#type`.
pub fn function_name(name: &Ident) -> Ident {
    let snake = plain(name).to_snake_case();
    match snake.as_str() {
        "self" | "super" | "crate" => Ident::new(&format!("{snake}_"), name.span()),
        _ if syn::parse_str::<Ident>(&format!("r#{snake}")).is_err() => name.clone(),
        _ if snake == "gen" || syn::parse_str::<Ident>(&snake).is_err() => {
            Ident::new_raw(&snake, name.span())
        }
        _ => Ident::new(&snake, name.span()),
    }
}

/// How a declaration's Rust names become names on the wire.
#[derive(Clone, Copy, Default)]
pub enum Naming {
    #[default]
    Camel,
    Pascal,
    Snake,
    ScreamingSnake,
    Kebab,
    Lower,
    AsWritten,
}

impl Naming {
    pub const ALL: [(&str, Self); 7] = [
        ("camelCase", Self::Camel),
        ("PascalCase", Self::Pascal),
        ("snake_case", Self::Snake),
        ("SCREAMING_SNAKE_CASE", Self::ScreamingSnake),
        ("kebab-case", Self::Kebab),
        ("lowercase", Self::Lower),
        ("as_written", Self::AsWritten),
    ];

    pub fn of_field(self, field: &Ident) -> String {
        match self {
            Self::Camel => member_name(field),
            // A field is in snake case already, and heck would drop or add an underscore.
            Self::Snake if !plain(field).contains(char::is_uppercase) => plain(field),
            _ => self.of_variant(field),
        }
    }

    pub fn of_variant(self, variant: &Ident) -> String {
        keeping_leading_underscores(variant, |name| match self {
            Self::Camel => name.to_lower_camel_case(),
            Self::Pascal => name.to_upper_camel_case(),
            Self::Snake => name.to_snake_case(),
            Self::ScreamingSnake => name.to_shouty_snake_case(),
            Self::Kebab => name.to_kebab_case(),
            Self::Lower => name.to_lowercase(),
            Self::AsWritten => name.to_owned(),
        })
    }
}

/// A field's name on the wire: `task_id` gives `taskId`. Capitals and leading underscores are kept,
/// so `_meta` and `userID` travel as they are written.
fn member_name(field: &Ident) -> String {
    keeping_leading_underscores(field, |name| {
        let mut words = name.split('_');
        let first = words.next().unwrap_or_default().to_owned();
        words.fold(first, |mut joined, word| {
            let mut letters = word.chars();
            joined.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
            joined
        })
    })
}

/// A catalog's name in the bundle: `TaskMaster` gives `taskMaster`.
pub fn wire_name(ident: &Ident) -> String {
    Naming::Camel.of_variant(ident)
}

fn keeping_leading_underscores(ident: &Ident, convert: impl Fn(&str) -> String) -> String {
    let name = plain(ident);
    let (underscores, rest) = name.split_at(name.len() - name.trim_start_matches('_').len());
    format!("{underscores}{}", convert(rest))
}

/// The first of `names` that is not taken, or else the last.
pub fn free_name<const COUNT: usize>(
    names: [&str; COUNT],
    is_taken: impl Fn(&str) -> bool,
    span: Span,
) -> Ident {
    Ident::new(names.iter().find(|name| !is_taken(name)).unwrap_or(&names[COUNT - 1]), span)
}

/// `TaskClosedError` gives `TaskClosed`, its variant in a union of errors.
pub fn error_variant(error: &Ident) -> Ident {
    match plain(error).strip_suffix("Error") {
        None | Some("" | "_" | "Self" | "Other" | "Base") => error.clone(),
        Some(stem) if syn::parse_str::<Ident>(stem).is_ok() => Ident::new(stem, error.span()),
        Some(_) => error.clone(),
    }
}

/// `text` as a JSON string.
pub fn json_string(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        '\0'..' ' => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// A name for the invocation with this `input` that no other in any crate has.
pub fn identity(input: &TokenStream) -> String {
    // A macro of the user's can make the same invocation in several modules.
    static INVOCATIONS: AtomicU64 = AtomicU64::new(0);
    let mut hasher = DefaultHasher::new();
    input.to_string().hash(&mut hasher);
    if proc_macro::is_available() {
        let package =
            ["CARGO_PKG_NAME", "CARGO_CRATE_NAME", "CARGO_PKG_VERSION"].map(std::env::var_os);
        (package, INVOCATIONS.fetch_add(1, Ordering::Relaxed)).hash(&mut hasher);
    }
    format!("{:016x}", hasher.finish())
}
