//! Indentation, line breaks, and what stands above an item.

use moltzap_protocol::schema::doc_comment;

use crate::import::literals::string_literal;
use crate::import::model::Notes;

/// A list that is longer than this has an item to a line.
const WIDEST_LIST: usize = 60;

/// A line of the DSL, a field, a variant or a value, with its doc comment and its attributes.
#[derive(Default)]
pub struct Item {
    pub docs: Vec<String>,
    pub attributes: Vec<String>,
    pub text: String,
}

impl Item {
    pub fn new(notes: &Notes, text: String) -> Self {
        let deprecated = notes.deprecation.as_ref().map(|note| match note.is_empty() {
            true => "#[deprecated]".to_owned(),
            false => format!("#[deprecated = {}]", string_literal(&note.replace('\n', " "))),
        });
        let docs = notes.description.as_deref().map(doc_comment).unwrap_or_default();
        Self { docs, attributes: Vec::from_iter(deprecated), text }
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Adds `#[wire(..)]`, if there are any `options`.
    pub fn with_options(mut self, options: impl IntoIterator<Item = String>) -> Self {
        let options = Vec::from_iter(options).join(", ");
        self.attributes.extend((!options.is_empty()).then(|| format!("#[wire({options})]")));
        self
    }

    /// Its docs, its attributes and its text, each on lines of their own.
    pub fn stacked(&self) -> String {
        let docs = self.docs.iter().map(|line| format!("/// {line}").trim_end().to_owned());
        Vec::from_iter(docs.chain(self.attributes.iter().chain([&self.text]).cloned())).join("\n")
    }
}

pub fn indented(text: &str) -> String {
    let lines = text
        .lines()
        .map(|line| if line.is_empty() { String::new() } else { format!("    {line}") });
    Vec::from_iter(lines).join("\n")
}

/// `items` in brackets on one line, without their docs.
pub fn in_one_line([open, close]: [&str; 2], items: &[Item]) -> String {
    let inline =
        |item: &Item| Vec::from_iter(item.attributes.iter().chain([&item.text]).cloned()).join(" ");
    let padding = if open == "{" && !items.is_empty() { " " } else { "" };
    format!(
        "{open}{padding}{}{padding}{close}",
        Vec::from_iter(items.iter().map(inline)).join(", ")
    )
}

/// `items` in brackets, on one line if they are brief.
pub fn list(brackets @ [open, close]: [&str; 2], items: &[Item]) -> String {
    let line = in_one_line(brackets, items);
    if line.len() <= WIDEST_LIST
        && !line.contains('\n')
        && items.iter().all(|it| it.docs.is_empty())
    {
        return line;
    }
    let entry =
        |item: &Item| indented(&item.stacked()) + if item.text == ".." { "\n" } else { ",\n" };
    format!("{open}\n{}{close}", String::from_iter(items.iter().map(entry)))
}
