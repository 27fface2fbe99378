//! The grammar of JavaScript's regular expressions, with the flag `u`.

use std::fmt;

use crate::class::Class;
use crate::tree::{Anchor, Count, Tree};

const MOST_BYTES: usize = 1 << 16;
const MOST_NESTED_GROUPS: usize = 32;

/// The characters that stand for themselves after a backslash.
const SYNTAX_CHARACTERS: &str = r"^$\.*+?()[]{}|/";

/// Why a pattern cannot be used, and what to write instead.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PatternError(pub(crate) String);

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for PatternError {}

type Parsed<T> = Result<T, PatternError>;

pub fn parse(source: &str) -> Parsed<Tree> {
    if source.len() > MOST_BYTES {
        return Err(PatternError(format!("this pattern has more than {MOST_BYTES} bytes")));
    }
    let mut parser = Parser { source, at: 0, depth: 0, group_names: Vec::new() };
    let tree = parser.alternatives()?;
    let start = parser.at;
    match parser.next() {
        None => Ok(tree),
        Some(_) => Err(parser.invalid(start, "closes no group; put a backslash before it")),
    }
}

/// What an escape, or an item of a class, stands for. Only a single character can end a range.
enum Item {
    Single(u32),
    Several(Class),
}

impl Item {
    fn into_class(self) -> Class {
        match self {
            Self::Single(code_point) => Class::single(code_point),
            Self::Several(class) => class,
        }
    }
}

struct Parser<'a> {
    source: &'a str,
    at: usize,
    depth: usize,
    group_names: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn alternatives(&mut self) -> Parsed<Tree> {
        let mut arms = vec![self.sequence()?];
        while self.eat("|") {
            arms.push(self.sequence()?);
        }
        Ok(if arms.len() == 1 { arms.remove(0) } else { Tree::Alternatives(arms) })
    }

    fn sequence(&mut self) -> Parsed<Tree> {
        let mut parts = Vec::new();
        while !self.rest().is_empty() && !self.rest().starts_with(['|', ')']) {
            parts.push(match self.anchor() {
                Some(anchor) => Tree::Anchor(anchor),
                None => self.repeated_atom()?,
            });
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Tree::Sequence(parts) })
    }

    fn anchor(&mut self) -> Option<Anchor> {
        let spellings = [
            ("^", Anchor::Start),
            ("$", Anchor::End),
            (r"\b", Anchor::WordBoundary),
            (r"\B", Anchor::NoWordBoundary),
        ];
        spellings.into_iter().find(|(spelling, _)| self.eat(spelling)).map(|(_, anchor)| anchor)
    }

    fn repeated_atom(&mut self) -> Parsed<Tree> {
        let atom = self.atom()?;
        let Some(count) = self.count()? else { return Ok(atom) };
        // Whether a repetition is lazy changes what is matched, but not whether anything is.
        self.eat("?");
        Ok(Tree::Repeat(Box::new(atom), count))
    }

    fn atom(&mut self) -> Parsed<Tree> {
        let start = self.at;
        let class = match self.next() {
            Some('(') => return self.group(start),
            Some('[') => self.class(start)?,
            Some('.') => Class::all_but_line_breaks(),
            Some('\\') => self.escape(start)?.into_class(),
            Some('*' | '+' | '?' | '{') => {
                let cause = "follows nothing that can be repeated; put a backslash before it, \
                             or a group around what it should repeat";
                return Err(self.invalid(start, cause));
            }
            Some(']' | '}') | None => {
                return Err(self.invalid(start, "closes nothing; put a backslash before it"));
            }
            Some(literal) => Class::single(literal.into()),
        };
        Ok(Tree::Character(class))
    }

    fn count(&mut self) -> Parsed<Option<Count>> {
        let start = self.at;
        let (min, max) = match () {
            () if self.eat("*") => (0, usize::MAX),
            () if self.eat("+") => (1, usize::MAX),
            () if self.eat("?") => (0, 1),
            () if self.eat("{") => self.braced_count().ok_or_else(|| {
                self.invalid(start, "is no count; write `{n}`, `{n,}` or `{n,m}` without spaces")
            })?,
            () => return Ok(None),
        };
        if min > max {
            return Err(self.invalid(start, "has its bounds out of order; write the lower first"));
        }
        Ok(Some(Count { min, max }))
    }

    fn braced_count(&mut self) -> Option<(usize, usize)> {
        let min = self.number()?;
        let max = if self.eat(",") { self.number().unwrap_or(usize::MAX) } else { min };
        self.eat("}").then_some((min, max))
    }

    fn number(&mut self) -> Option<usize> {
        let digits = self.take_while(|c| c.is_ascii_digit());
        // No string is so long that a larger count would differ.
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
    }

    fn group(&mut self, start: usize) -> Parsed<Tree> {
        if ["?=", "?!", "?<=", "?<!"].iter().any(|look_around| self.eat(look_around)) {
            return Err(self.unsupported(start, "look-around cannot be matched in linear time"));
        }
        if self.eat("?<") {
            self.group_name(start)?;
        } else if self.eat("?") && !self.eat(":") {
            let advice = "use `(..)` or `(?:..)`, and spell out both cases, as in `[a-zA-Z]`";
            return Err(self.unsupported(start, advice));
        }
        if self.depth == MOST_NESTED_GROUPS {
            let cause = format!("at most {MOST_NESTED_GROUPS} groups can lie within one another");
            return Err(self.unsupported(start, &cause));
        }
        self.depth += 1;
        let inner = self.alternatives()?;
        self.depth -= 1;
        if self.eat(")") { Ok(inner) } else { Err(self.invalid(start, "lacks its closing `)`")) }
    }

    fn group_name(&mut self, start: usize) -> Parsed<()> {
        let name = self.take_while(|c| c.is_ascii_alphanumeric() || c == '_' || c == '$');
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit()) && self.eat(">");
        if !is_name || self.group_names.contains(&name) {
            return Err(
                self.unsupported(start, "give each group an ASCII name of its own, or none")
            );
        }
        self.group_names.push(name);
        Ok(())
    }

    fn class(&mut self, start: usize) -> Parsed<Class> {
        let is_negated = self.eat("^");
        let mut ranges = Vec::new();
        while !self.eat("]") {
            let item_start = self.at;
            let first = self.class_item(start)?;
            if self.rest().starts_with("-]") || !self.eat("-") {
                ranges.extend_from_slice(first.into_class().ranges());
                continue;
            }
            match (first, self.class_item(start)?) {
                (Item::Single(low), Item::Single(high)) if low <= high => ranges.push(low..=high),
                _ => {
                    let cause = r"is no range from a lower character to a higher one; write `\-` for a dash";
                    return Err(self.invalid(item_start, cause));
                }
            }
        }
        let class = Class::new(ranges);
        Ok(if is_negated { class.negated() } else { class })
    }

    fn class_item(&mut self, class_start: usize) -> Parsed<Item> {
        let start = self.at;
        match self.next() {
            None => Err(self.invalid(class_start, "lacks its closing `]`")),
            Some('\\') if self.eat("b") => Ok(Item::Single(0x08)),
            Some('\\') if self.eat("-") => Ok(Item::Single('-'.into())),
            Some('\\') => self.escape(start),
            Some(literal) => Ok(Item::Single(literal.into())),
        }
    }

    /// What follows the backslash at `start`.
    fn escape(&mut self, start: usize) -> Parsed<Item> {
        let Some(letter) = self.next() else {
            return Err(self.invalid(start, r"escapes nothing; write `\\` for a backslash"));
        };
        let class = match letter.to_ascii_lowercase() {
            'd' => Class::digits(),
            'w' => Class::word_characters(),
            's' => Class::spaces(),
            _ => return self.escaped_character(start, letter).map(Item::Single),
        };
        Ok(Item::Several(if letter.is_ascii_uppercase() { class.negated() } else { class }))
    }

    fn escaped_character(&mut self, start: usize, letter: char) -> Parsed<u32> {
        let code_point = match letter {
            't' => Some(0x09),
            'n' => Some(0x0A),
            'v' => Some(0x0B),
            'f' => Some(0x0C),
            'r' => Some(0x0D),
            '0' => (!self.rest().starts_with(|c: char| c.is_ascii_digit())).then_some(0),
            'c' => self.next().filter(char::is_ascii_alphabetic).map(|c| u32::from(c) % 32),
            'x' => self.hex(2),
            'u' => self.unicode_escape(),
            '1'..='9' | 'k' => {
                let cause = "a back-reference cannot be matched in linear time";
                return Err(self.unsupported(start, cause));
            }
            'p' | 'P' => {
                let advice = r"list the characters, or their ranges as `\uXXXX-\uXXXX`";
                return Err(self.unsupported(start, advice));
            }
            'A' | 'z' | 'Z' => return Err(self.invalid(start, "is no anchor; write `^` and `$`")),
            _ if SYNTAX_CHARACTERS.contains(letter) => Some(letter.into()),
            _ => return Err(self.invalid(start, "is no escape; remove the backslash")),
        };
        code_point
            .ok_or_else(|| self.invalid(start, r"is no whole escape, as `\x41` and `\u0041` are"))
    }

    fn unicode_escape(&mut self) -> Option<u32> {
        if self.eat("{") {
            let code_point = u32::from_str_radix(self.take_while(|c| c.is_ascii_hexdigit()), 16);
            return code_point.ok().filter(|it| *it <= char::MAX.into() && self.eat("}"));
        }
        let unit = self.hex(4)?;
        let after_unit = self.at;
        if (0xD800..0xDC00).contains(&unit)
            && self.eat(r"\u")
            && let Some(low @ 0xDC00..0xE000) = self.hex(4)
        {
            return Some(0x1_0000 + ((unit - 0xD800) << 10) + (low - 0xDC00));
        }
        self.at = after_unit;
        Some(unit)
    }

    fn hex(&mut self, digits: usize) -> Option<u32> {
        (0..digits).try_fold(0, |value, _| Some(value * 16 + self.next()?.to_digit(16)?))
    }

    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|next| self.at += next.len_utf8())
    }

    fn eat(&mut self, literal: &str) -> bool {
        let is_next = self.rest().starts_with(literal);
        if is_next {
            self.at += literal.len();
        }
        is_next
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !belongs(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    /// The source from `start` to here, and its place.
    fn excerpt(&self, start: usize) -> String {
        let position = self.source[..start].chars().count() + 1;
        format!("`{:.20}` at character {position}", &self.source[start..self.at])
    }

    fn invalid(&self, start: usize, cause: &str) -> PatternError {
        PatternError(format!(
            "JavaScript cannot compile this pattern: {} {cause}",
            self.excerpt(start)
        ))
    }

    fn unsupported(&self, start: usize, advice: &str) -> PatternError {
        PatternError(format!("{} is not supported in a pattern; {advice}", self.excerpt(start)))
    }
}
