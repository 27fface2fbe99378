//! Users' text in Markdown, where it must stay text.

use std::iter::Peekable;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TextMergeStream};

use crate::wire::invalid::printable;

pub(super) fn table(header: &[&str], rows: &[Vec<String>]) -> String {
    // In a table a pipe is escaped even within code, and before anything else is read.
    let rows = rows.iter().map(|row| {
        format!("\n| {} |", Vec::from_iter(row.iter().map(|it| it.replace('|', "\\|"))).join(" | "))
    });
    format!(
        "| {} |\n|{}{}",
        header.join(" | "),
        "---|".repeat(header.len()),
        String::from_iter(rows)
    )
}

/// `raw` as inline code.
pub(super) fn code(raw: &str) -> String {
    let raw = printable(raw);
    let fence = "`".repeat(1 + longest_run_of_backticks(&raw));
    let padding = if fence.len() > 1 || raw.is_empty() { " " } else { "" };
    format!("{fence}{padding}{raw}{padding}{fence}")
}

/// `raw` with nothing in it that Markdown or HTML would act on.
pub(super) fn text(raw: &str) -> String {
    let escaped = raw.chars().map(|c| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '|' => "&#124;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '#' | '~' | '$' => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    });
    // A bare address would become a link, which swallows the markup that follows it.
    String::from_iter(escaped).replace("://", "\\://").replace("www.", "www\\.")
}

/// A description, which is Markdown, as blocks of our own page.
///
/// Its lists, tables, code and emphasis are kept, as are links to the web. HTML is shown as text, an
/// image as its description and a heading as bold text, so that it cannot take over the page.
pub(super) fn prose(description: &str) -> Vec<String> {
    rewritten(description, Target::Page)
}

/// A description, which is Markdown, as the lines of a doc comment, without their `///`.
///
/// It keeps what the Markdown export keeps. No code in it runs as a doctest, and no brackets are
/// taken for a link to an item.
///
/// ```
/// let lines = moltzap_protocol::schema::doc_comment("See [x].\n\n    panic!()");
/// assert_eq!(lines, [r"See \[x\].", "", "```text", "panic!()", "```"]);
/// ```
pub fn doc_comment(description: &str) -> Vec<String> {
    let whole = rewritten(description, Target::Rustdoc).join("\n\n");
    whole.lines().map(|line| printable(&line.replace('\t', "    ")).to_string()).collect()
}

fn rewritten(description: &str, target: Target) -> Vec<String> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let events = &mut TextMergeStream::new(Parser::new_ext(description, options)).peekable();
    blocks(events, Context { level: 0, target })
}

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Page,
    Rustdoc,
}

/// Where in a description we are, and what it is rewritten for.
#[derive(Clone, Copy)]
struct Context {
    level: usize,
    target: Target,
}

impl Context {
    const fn deeper(self) -> Self {
        Self { level: self.level + 1, ..self }
    }

    fn text(self, raw: &str) -> String {
        match self.target {
            Target::Page => text(raw),
            Target::Rustdoc => Vec::from_iter(raw.split(char::is_whitespace).map(word)).join(" "),
        }
    }

    fn paragraph(self, line: String) -> String {
        match self.target {
            Target::Page => paragraph(line),
            Target::Rustdoc => wrapped(&paragraph(line)),
        }
    }
}

/// A doc comment is also read as source, so it escapes less than a page does.
fn word(raw: &str) -> String {
    if raw.contains("://") {
        let address = raw.trim_end_matches(['.', ',', ';', ':', ')']);
        let shown = if is_web_address(address) { format!("<{address}>") } else { code(address) };
        return shown + &raw[address.len()..];
    }
    let mut escaped = String::new();
    for (at, character) in raw.char_indices() {
        let is_before_word = || raw[at + 1..].starts_with(char::is_alphanumeric);
        let is_active = match character {
            '\\' | '`' | '*' | '[' | ']' | '<' | '~' => true,
            '_' => !(is_before_word() && raw[..at].ends_with(char::is_alphanumeric)),
            '&' => raw.contains(';'),
            _ => false,
        };
        escaped.extend(is_active.then_some('\\').into_iter().chain([character]));
    }
    escaped
}

/// It breaks a line only before a letter, since other characters could begin a block there.
fn wrapped(line: &str) -> String {
    const WIDTH: usize = 84;
    let (mut lines, mut width) = (String::new(), 0);
    for word in line.split(' ') {
        let length = word.chars().count();
        if width > 0 && width + length > WIDTH && word.starts_with(char::is_alphabetic) {
            lines.push('\n');
            width = 0;
        } else if !lines.is_empty() {
            lines.push(' ');
        }
        lines += word;
        width += length + 1;
    }
    lines
}

/// Whether one of the blocks of [`prose`] can stand in a table's cell.
pub(super) fn is_one_line(block: &str) -> bool {
    !block.contains('\n') && !block.starts_with(['>', '-']) && list_marker_end(block).is_none()
}

type Events<'a> = Peekable<TextMergeStream<'a, Parser<'a>>>;

/// What is nested deeper is shown as plain text, which bounds the stack and the indentation.
const MOST_LEVELS: usize = 16;

/// The blocks up to the end of the element that they are in.
fn blocks(events: &mut Events<'_>, at: Context) -> Vec<String> {
    let mut found = Vec::new();
    loop {
        let block = match events.next_if(begins_block) {
            Some(Event::Start(tag)) => block(&tag, events, at.deeper()),
            Some(_) => "---".to_owned(),
            None if matches!(events.peek(), None | Some(Event::End(_))) => break,
            // The text of a tight list's item is in no paragraph.
            None => at.paragraph(inline(events, at)),
        };
        found.extend((!block.is_empty()).then_some(block));
    }
    found
}

fn begins_block(event: &Event<'_>) -> bool {
    let is_inline = |tag: &Tag<'_>| {
        matches!(
            tag,
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. } | Tag::Image { .. }
        )
    };
    matches!(event, Event::Rule) || matches!(event, Event::Start(tag) if !is_inline(tag))
}

fn block(tag: &Tag<'_>, events: &mut Events<'_>, at: Context) -> String {
    let block = match tag {
        _ if at.level > MOST_LEVELS => at.paragraph(at.text(&raw_text(events))),
        Tag::Heading { .. } => Some(inline(events, at))
            .filter(|it| !it.is_empty())
            .map(|it| format!("**{it}**"))
            .unwrap_or_default(),
        Tag::BlockQuote(_) => indented(&blocks(events, at).join("\n\n"), "> ", "> "),
        Tag::CodeBlock(kind) => {
            let language = match kind {
                _ if at.target == Target::Rustdoc => "text",
                CodeBlockKind::Fenced(info) => info,
                CodeBlockKind::Indented => "",
            };
            let language =
                language.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
            let contents =
                raw_text(events).replace(|c: char| c.is_control() && c != '\n' && c != '\t', " ");
            let fence = "`".repeat(3.max(1 + longest_run_of_backticks(&contents)));
            format!("{fence}{language}\n{}\n{fence}", contents.trim_end_matches('\n'))
        }
        Tag::List(first) => {
            let mut number = *first;
            let items = children(events, |events| {
                let marker = number.map_or("- ".to_owned(), |number| format!("{number}. "));
                number = number.map(|number| number + 1);
                indented(&blocks(events, at).join("\n\n"), &marker, &" ".repeat(marker.len()))
            });
            items.join("\n")
        }
        Tag::Table(_) => {
            let mut rows = children(events, |events| children(events, |events| inline(events, at)));
            let header = Vec::from_iter(rows.remove(0).iter().map(|cell| cell.replace('|', "\\|")));
            table(&Vec::from_iter(header.iter().map(String::as_str)), &rows)
        }
        _ => at.paragraph(inline(events, at)),
    };
    events.next();
    block
}

/// What `read` makes of each element within the current one.
fn children<T>(events: &mut Events<'_>, mut read: impl FnMut(&mut Events<'_>) -> T) -> Vec<T> {
    let mut found = Vec::new();
    while events.next_if(|event| matches!(event, Event::Start(_))).is_some() {
        found.push(read(events));
        events.next();
    }
    found
}

/// The text up to the next block, or to the end of the element that it is in, on one line.
fn inline(events: &mut Events<'_>, at: Context) -> String {
    let mut line = String::new();
    while let Some(event) =
        events.next_if(|event| !begins_block(event) && !matches!(event, Event::End(_)))
    {
        line += &match event {
            Event::Start(tag) => {
                let inner = if at.level > MOST_LEVELS {
                    at.text(&raw_text(events))
                } else {
                    inline(events, at.deeper())
                };
                events.next();
                match tag {
                    Tag::Emphasis => format!("*{inner}*"),
                    Tag::Strong => format!("**{inner}**"),
                    Tag::Strikethrough => format!("~~{inner}~~"),
                    Tag::Link { dest_url, .. }
                        if is_web_address(&dest_url) && !inner.contains("<http") =>
                    {
                        format!("[{inner}](<{dest_url}>)")
                    }
                    _ => inner,
                }
            }
            Event::Code(raw) => code(&raw),
            Event::Text(raw) | Event::Html(raw) | Event::InlineHtml(raw) => at.text(&raw),
            Event::HardBreak => "<br>".to_owned(),
            _ => " ".to_owned(),
        };
    }
    line.trim().to_owned()
}

/// All the text up to the end of the current element, without its markup.
fn raw_text(events: &mut Events<'_>) -> String {
    let (mut raw, mut depth) = (String::new(), 0);
    while let Some(event) = events.next_if(|event| depth > 0 || !matches!(event, Event::End(_))) {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            Event::Text(piece)
            | Event::Code(piece)
            | Event::Html(piece)
            | Event::InlineHtml(piece) => raw += &piece,
            _ => raw.push(' '),
        }
    }
    raw
}

fn is_web_address(target: &str) -> bool {
    (target.starts_with("https://") || target.starts_with("http://"))
        && !target.contains(|c: char| c.is_whitespace() || c.is_control() || "<>\\|`".contains(c))
}

/// `line`, with a backslash before what would begin a list or a rule at its start.
fn paragraph(mut line: String) -> String {
    if let Some(at) =
        list_marker_end(&line).or(line.starts_with(['-', '+', '=', '#', '>']).then_some(0))
    {
        line.insert(at, '\\');
    }
    line
}

/// Where the `.` or `)` of a numbered list's marker is.
fn list_marker_end(line: &str) -> Option<usize> {
    line.find(|c: char| !c.is_ascii_digit())
        .filter(|at| *at > 0 && line[*at..].starts_with(['.', ')']))
}

fn indented(block: &str, first: &str, others: &str) -> String {
    let lines = block
        .split('\n')
        .enumerate()
        .map(|(index, line)| format!("{}{line}", if index == 0 { first } else { others }));
    Vec::from_iter(lines.map(|line| line.trim_end().to_owned())).join("\n")
}

fn longest_run_of_backticks(raw: &str) -> usize {
    raw.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
