//! From a doc comment to a description that makes sense outside rustdoc.

use std::ops::Range;

use pulldown_cmark::{
    BrokenLink, CodeBlockKind, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd,
};

/// The text without its common indentation, its links to Rust items and its hidden lines of code.
pub(crate) fn description(docs: &str) -> String {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let common =
        docs.lines().filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    let lines = Vec::from_iter(docs.lines().map(|line| line.get(common..).unwrap_or_default()));
    let mut text = lines.join("\n");
    let mut cuts = rustdoc_only(&text);
    cuts.sort_by_key(|cut| cut.start);
    for cut in cuts.into_iter().rev() {
        text.replace_range(cut.start..cut.end.min(text.len()), "");
    }
    text.trim().to_owned()
}

/// The parts of `text` that only rustdoc understands.
fn rustdoc_only(text: &str) -> Vec<Range<usize>> {
    // Brackets that no definition makes a link of are one to rustdoc if they hold a path.
    let resolve = |link: BrokenLink<'_>| {
        let is_marked = link.link_type == LinkType::Reference
            || link.reference.starts_with('`')
            || link.reference.contains("::");
        let is_type = link.reference.starts_with(char::is_uppercase)
            && link.reference.contains(char::is_lowercase);
        let path = link.reference.trim_matches('`');
        (is_rust_path(path) && (is_marked || is_type))
            .then(|| (CowStr::from(path.to_owned()), CowStr::from("")))
    };
    let parser = Parser::new_with_broken_link_callback(text, Options::ENABLE_TABLES, Some(resolve));
    let definitions = parser.reference_definitions().iter().map(|(_, definition)| definition);
    let mut cuts =
        Vec::from_iter(definitions.filter(|it| is_rust_path(&it.dest)).map(|it| it.span.clone()));
    // The link that is open, and how far its text has come.
    let mut link: Option<(Range<usize>, usize)> = None;
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Start(Tag::Link { dest_url, link_type, .. })
                if link_type != LinkType::Email && is_rust_path(&dest_url) =>
            {
                // The range of a collapsed link, `[Name][]`, leaves out its last two brackets.
                let is_collapsed =
                    matches!(link_type, LinkType::Collapsed | LinkType::CollapsedUnknown);
                let end = range.end
                    + if is_collapsed && text[range.end..].starts_with("[]") { 2 } else { 0 };
                link = text[range.start..]
                    .starts_with('[')
                    .then_some((range.start..end, range.start + 1));
            }
            Event::End(TagEnd::Link) => {
                cuts.extend(link.take().into_iter().flat_map(|(whole, text_end)| {
                    [whole.start..whole.start + 1, text_end..whole.end]
                }));
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language)))
                if language.starts_with("rust") =>
            {
                let mut start = range.start;
                for line in text[range].split_inclusive('\n') {
                    let is_hidden = line.trim_start().starts_with("# ") || line.trim() == "#";
                    cuts.extend(is_hidden.then(|| start..start + line.len()));
                    start += line.len();
                }
            }
            _ => link.iter_mut().for_each(|(_, text_end)| *text_end = range.end.max(*text_end)),
        }
    }
    cuts
}

/// Whether a link's target is an item, as in `crate::Conf`, `fn@run` or `Vec<T>`, and no address.
fn is_rust_path(target: &str) -> bool {
    let path = target.split(['#', '<']).next().unwrap_or_default().trim_matches('`');
    let path = path.rsplit('@').next().unwrap_or_default().trim_end_matches(['(', ')', '!']);
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    path.trim_start_matches("::").split("::").all(is_name) && !path.starts_with(char::is_numeric)
}
