//! Rust names for a specification's. Each is made of ASCII letters, digits and `_`, so that none can
//! be more than a name, in the source or as a path.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return static struct trait true try type typeof unsafe unsized use virtual where while yield";

/// These cannot be raw identifiers either.
const PATH_KEYWORDS: &str = "crate self super";

/// What the prelude, the DSL and `protocol!` bring into scope.
const RESERVED_TYPES: &str = "AsMut AsRef Box Clone Copy Default Drop Eq Err Extend Fn FnMut FnOnce \
    From Future Into IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result Self Send \
    Sized Some String Sync ToOwned ToString TryFrom TryInto Unpin Vec \
    BTreeMap Base64 BoundedMap DateTime Float Int JsonObject JsonValue List Main MapKey Nullable \
    Serde Text UniqueList Uri Uuid Wire \
    All AnyError ClientCall ClientNotification Protocol ServerCall ServerNotification";

/// What a module must not be called: crates and modules that are in use, types, and Windows' devices.
const RESERVED_MODULES: &str = "alloc bool core handlers layer moltzap_protocol std str \
    i8 i16 i32 i64 u8 u16 u32 u64 aux con nul prn";

const SYMBOLS: [(char, &str); 16] = [
    ('+', "plus"),
    ('-', "minus"),
    ('*', "star"),
    ('/', "slash"),
    ('<', "less"),
    ('>', "greater"),
    ('=', "equal"),
    ('!', "not"),
    ('&', "and"),
    ('|', "or"),
    ('.', "dot"),
    (',', "comma"),
    ('%', "percent"),
    ('#', "hash"),
    ('?', "question"),
    (' ', "space"),
];

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|it| it == word)
}

/// The words of `text` in ASCII. There is at least one, and the first starts with a letter.
fn words(text: &str) -> String {
    let ascii = deunicode::deunicode(text);
    let spelt = |symbol| SYMBOLS.iter().find(|(it, _)| *it == symbol).map_or("symbol", |it| it.1);
    match ascii.chars().find(char::is_ascii_alphanumeric) {
        Some(first) if first.is_ascii_digit() => {
            format!("v{}", ascii.trim_start_matches(|it| it != first))
        }
        Some(_) => ascii,
        None if ascii.is_empty() => "empty".to_owned(),
        None => Vec::from_iter(ascii.chars().take(8).map(spelt)).join(" "),
    }
}

/// A name of a type or a variant. One that already looks like that is left as it is.
pub fn pascal_case(text: &str) -> String {
    let is_fit = text.starts_with(|c: char| c.is_ascii_uppercase())
        && text.chars().all(|c| c.is_ascii_alphanumeric())
        && text.chars().any(|c| c.is_ascii_lowercase());
    let name = if is_fit { text.to_owned() } else { words(text).to_upper_camel_case() };
    if name == "Self" { "Itself".to_owned() } else { name }
}

pub fn snake_case(text: &str) -> String {
    words(text).to_snake_case()
}

/// A name for a field. `_meta` keeps its underscore, as it does on the wire.
pub fn field_name(key: &str) -> String {
    let name = snake_case(key);
    match key.strip_prefix('_') {
        Some(rest) if rest == name => key.to_owned(),
        _ if is_among(PATH_KEYWORDS, &name) => name + "_",
        _ => name,
    }
}

/// `name` as it is written in the source.
pub fn identifier(name: &str) -> String {
    if is_among(KEYWORDS, name) { format!("r#{name}") } else { name.to_owned() }
}

/// A name for a module, a layer or a caller.
pub fn module_name(text: &str) -> String {
    let name = format!("{:.60}", snake_case(text)).trim_end_matches('_').to_owned();
    let is_reserved =
        [KEYWORDS, PATH_KEYWORDS, RESERVED_MODULES].iter().any(|it| is_among(it, &name));
    if is_reserved { name + "_methods" } else { name }
}

/// The names that are taken in one scope.
#[derive(Default)]
pub struct Scope(HashSet<String>);

impl Scope {
    pub fn is_free(&self, name: &str) -> bool {
        !self.0.contains(name)
    }

    /// Takes `wanted`, or else the nearest name that is free. `joint` stands between two words.
    pub fn claim(&mut self, wanted: &str, joint: &str) -> String {
        let other = if joint.is_empty() { "Alt".to_owned() } else { format!("{joint}alt") };
        let stem = wanted.trim_end_matches('_');
        // Only names that differ in nothing but their case and punctuation get as far as a number.
        let numbered = (self.0.len()..).map(|number| format!("{stem}{other}{number}"));
        let mut candidates =
            [wanted.to_owned(), format!("{stem}{other}")].into_iter().chain(numbered);
        candidates.find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}

/// `name`, unless that would hide a type of Rust or of the DSL.
pub fn unreserved(name: String) -> String {
    if is_among(RESERVED_TYPES, &name) { format!("Api{name}") } else { name }
}
