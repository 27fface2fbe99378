//! Users' text in Markdown, where it must stay text.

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
    let raw = crate::wire::invalid::printable(raw);
    let fence = "`".repeat(1 + raw.split(|c| c != '`').map(str::len).max().unwrap_or(0));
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

/// A description, on one line. It keeps its paragraphs, its list items and its inline code.
pub(super) fn prose(description: Option<&str>) -> String {
    let paragraphs = description.unwrap_or_default().trim().replace("\n- ", "\n\n• ");
    let paragraph = |raw: &str| {
        let pieces: Vec<_> = raw.split('`').collect();
        let is_balanced = pieces.len() % 2 == 1
            && pieces.iter().skip(1).rev().skip(1).all(|piece| !piece.is_empty());
        let piece = |(at, piece): (usize, &&str)| {
            if at % 2 == 1 { code(&piece.replace('\n', " ")) } else { text(piece) }
        };
        if is_balanced { pieces.iter().enumerate().map(piece).collect() } else { text(raw) }
    };
    let line = Vec::from_iter(
        paragraphs.split("\n\n").map(str::trim).filter(|it| !it.is_empty()).map(paragraph),
    )
    .join("<br>");
    // At the start of a line these would begin a list or a rule.
    match line
        .find(|c: char| !c.is_ascii_digit())
        .filter(|&at| line[at..].starts_with(['-', '+', '=', '.', ')']))
    {
        Some(at) => format!("{}\\{}", &line[..at], &line[at..]),
        None => line,
    }
}
