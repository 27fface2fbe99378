//! Commands that we print for a person to run.

use std::ffi::OsStr;
use std::fmt::{self, Display, Write};

/// A command in which each word is quoted for a POSIX shell.
pub struct CommandLine {
    words: Vec<String>,
    variables: Vec<String>,
}

impl CommandLine {
    pub fn of_this_program() -> Self {
        let mut line = Self { words: Vec::new(), variables: Vec::new() };
        line.words(std::env::args_os().next());
        line
    }

    pub fn words(&mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) {
        self.words.extend(words.into_iter().map(|word| quoted(&word.as_ref().to_string_lossy())));
    }

    /// Adds a word that is `start` and then a secret, for which a variable stands.
    pub fn secret(&mut self, start: &str, variable: &str) {
        let start = if start.is_empty() { String::new() } else { quoted(start) };
        self.words.push(format!("{start}\"${variable}\""));
        self.variables.push(variable.to_owned());
    }

    pub fn variables(self) -> Vec<String> {
        self.variables
    }
}

impl Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words.join(" "))
    }
}

/// Single quotes keep JSON readable, where a library's choice of double quotes would escape each of its own.
fn quoted(word: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_./:=,".contains(it);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

/// The same JSON, with nothing in it that a terminal could take for a command or show in another way.
pub fn ascii_json(json: &str) -> String {
    json.encode_utf16().fold(String::new(), |mut ascii, unit| {
        let _cannot_fail = match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => ascii.write_char(byte.into()),
            _ => write!(ascii, "\\u{unit:04x}"),
        };
        ascii
    })
}
