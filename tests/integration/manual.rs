//! The manual, word for word. Each block of code or commands is run in one of three ways:
//!
//! - A page with commands is followed here, and each of its files is written where it says.
//! - The Rust of any other page is a doctest, in `tests/manual.rs`.
//! - A block marked `rust,ignore` is an excerpt of a source file that the tests build.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use regex_lite::Regex;

use crate::user_shell::{ROOT, attempt, run, shell};

pub struct Block<'a> {
    /// The file that it is to be saved as, if the prose before it ends with a name and a colon.
    file: Option<&'a str>,
    language: &'a str,
    pub code: &'a str,
}

pub fn blocks(page: &str) -> Vec<Block<'_>> {
    let pieces = Vec::from_iter(page.split("```"));
    let mut blocks = Vec::new();
    for [prose, block] in pieces.as_chunks().0 {
        let (language, code) = block.split_once('\n').unwrap();
        let last_name = prose.trim_end().strip_suffix("`:").and_then(|it| it.rsplit('`').next());
        blocks.push(Block { file: last_name.filter(|it| it.contains('.')), language, code });
    }
    blocks
}

/// The files beneath `folder` whose names end with `extension`, each with its text.
fn files(folder: &Path, extension: &str) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with("node_modules") {
            found.extend(files(&path, extension));
        } else if path.extension().is_some_and(|it| it == extension) {
            let text = fs::read_to_string(&path).unwrap();
            found.push((path, text));
        }
    }
    found
}

fn pages() -> Vec<(PathBuf, String)> {
    files(&Path::new(ROOT).join("docs"), "md")
}

fn has_commands(page: &str) -> bool {
    blocks(page).iter().any(|block| block.language == "console")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]+))?\)").unwrap();
    let anchor = |heading: &str| {
        let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
        String::from_iter(heading.trim().chars().filter(is_kept)).replace(' ', "-").to_lowercase()
    };
    let front_pages = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(|name| {
        let path = Path::new(ROOT).join(name);
        (path.clone(), fs::read_to_string(path).unwrap())
    });
    for (page, text) in pages().into_iter().chain(front_pages) {
        for found in link.captures_iter(&text) {
            let target =
                if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            assert!(target.exists(), "{} links to {}", page.display(), &found[0]);
            // The generated reference has anchors of its own.
            let Some(wanted) = found.get(2).filter(|_| !page.ends_with("reference.md")) else {
                continue;
            };
            let target = fs::read_to_string(target).unwrap();
            let mut headings = target.lines().filter_map(|line| line.strip_prefix('#'));
            let is_there = headings.any(|it| anchor(it.trim_start_matches('#')) == wanted.as_str());
            assert!(is_there, "{} links to {}", page.display(), &found[0]);
        }
    }
}

#[test]
fn all_rust_is_a_doctest_or_a_file_to_write_or_an_excerpt() {
    let compact = |text: &str| String::from_iter(text.split_whitespace());
    let sources = ["examples", "protocol/src", "tests/integration"]
        .map(|folder| files(&Path::new(ROOT).join(folder), "rs"));
    let sources = Vec::from_iter(sources.iter().flatten().map(|(_, text)| compact(text)));
    for (path, page) in pages() {
        let name = path.strip_prefix(ROOT).unwrap().display();
        for Block { file, language, code } in blocks(&page) {
            let is_run = match language {
                "rust,ignore" => sources.iter().any(|source| source.contains(&compact(code))),
                "rust" if has_commands(&page) => file.is_some(),
                "rust" => include_str!("../manual.rs").contains(&format!("\"../{name}\"")),
                // A page's commands are followed, and the rest is data or output.
                _ => ["console", "json", "diff", "mermaid", "text"].contains(&language),
            };
            assert!(is_run, "nothing runs this block of {name}:\n{code}");
        }
    }
}

/// One test does them in turn, since several pages build binaries of the same name.
#[test]
#[ignore = "builds from scratch"]
fn every_page_with_commands_works_word_for_word() {
    let outside = tempfile::tempdir().unwrap();
    run(
        outside.path(),
        r#"cargo install --locked --force --debug --git "$REPO" moltzap-protocol-cli"#,
    );
    assert_eq!(run(outside.path(), "moltzap-rpc schema"), include_str!("../../protocol.json"));
    for (_, page) in pages().iter().filter(|(_, page)| has_commands(page)) {
        follow(page);
    }
    follow(include_str!("../released/programs/docs/tutorial.md"));
}

struct Background(Child);

impl Drop for Background {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// Writes each file of a page, runs each command, and looks for the output that it shows.
fn follow(page: &str) {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let page = page.replace("7464", &port.to_string());
    let (folder, mut servers) = (tempfile::tempdir().unwrap(), Vec::new());
    if page.contains(" examples/") {
        run(folder.path(), &format!("ln -s '{ROOT}/examples' examples"));
    }
    for Block { file, language, code } in blocks(&page) {
        if language == "console" {
            for step in format!("\n{code}").split("\n$ ").skip(1) {
                let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
                servers.extend(take_step(folder.path(), line, shown));
            }
        } else if let Some(file) = file {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, code).unwrap();
        }
    }
}

/// Runs one command. If that ends with `&`, it gives the process once that has printed a line.
fn take_step(folder: &Path, line: &str, shown: &str) -> Option<Background> {
    let mut background = None;
    let (is_success, output) = if let Some(line) = line.strip_suffix(" &") {
        let process = shell(folder, &format!("exec {line}")).stdout(Stdio::piped()).spawn();
        let Background(process) = background.insert(Background(process.unwrap()));
        let first = BufReader::new(process.stdout.as_mut().unwrap()).lines().next();
        (true, first.unwrap().unwrap())
    } else {
        attempt(folder, line)
    };
    let should_succeed = !["error:", "breaks:", "FAILED"].iter().any(|it| shown.starts_with(it));
    assert!(is_success == should_succeed && output.contains(shown.trim()), "{line}\n{output}");
    assert!(!output.contains("warning:"), "{line}\n{output}");
    background
}
