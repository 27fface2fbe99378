//! From a shape and some choices to a valid value.

use std::cell::RefCell;
use std::collections::HashMap;

use moltzap_protocol::__private::matching;
use moltzap_protocol::wire::{Format, Member, Shape, Uuid};
use moltzap_protocol_pattern::Pattern;
use serde_json::{Map, Value, json};

use super::tape::Tape;

/// An upper bound past this is not aimed at, nor exceeded on purpose.
pub(super) const REACHABLE_ITEMS: usize = 1000;
pub(super) const REACHABLE_CHARACTERS: usize = 100_000;

/// Past either of these only the simplest choices are made, which ends any recursion.
const ROOMY_VALUES: usize = 1500;
const ROOMY_LEVELS: usize = 12;
const MOST_LEVELS: usize = 60;

pub(crate) struct Built {
    pub(crate) json: Value,
    pub(super) sites: Vec<Site>,
}

/// A value within the whole.
pub(super) struct Site {
    pub(super) path: String,
    pub(super) shape: &'static Shape,
    /// For an object, the members of its arm.
    pub(super) members: &'static [Member],
    pub(super) is_nullable: bool,
}

pub(crate) fn build(shape: &'static Shape, tape: &mut Tape<'_>) -> Option<Built> {
    let mut builder = Builder { tape, sites: Vec::new(), levels: 0 };
    let json = builder.value(shape, "", false)?;
    Some(Built { json, sites: builder.sites })
}

pub(super) fn under(path: &str, key: &str) -> String {
    format!("{path}/{}", key.replace('~', "~0").replace('/', "~1"))
}

pub(super) fn matches(pattern: &'static str, text: &str) -> bool {
    thread_local!(static COMPILED: RefCell<HashMap<&'static str, Option<Pattern>>> = RefCell::default());
    COMPILED.with_borrow_mut(|compiled| {
        let regex = compiled.entry(pattern).or_insert_with(|| Pattern::new(pattern).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(text))
    })
}

struct Builder<'t, 'a> {
    tape: &'t mut Tape<'a>,
    sites: Vec<Site>,
    levels: usize,
}

impl Builder<'_, '_> {
    fn below(&mut self, count: usize) -> usize {
        if self.sites.len() < ROOMY_VALUES && self.levels < ROOMY_LEVELS {
            self.tape.below(count)
        } else {
            0
        }
    }

    /// Mostly a little above the least, and now and then the most.
    fn size(&mut self, min: usize, max: usize, reachable: usize) -> usize {
        match self.below(12) {
            11 if max <= reachable => max,
            choice => min.saturating_add([0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 7][choice]).min(max),
        }
    }

    fn value(&mut self, shape: &'static Shape, path: &str, is_nullable: bool) -> Option<Value> {
        let site = self.sites.len();
        let json = match *shape {
            Shape::Named(ref named) => return self.value(named.body(), path, is_nullable),
            Shape::Nullable(inner) => {
                return if self.below(3) == 0 {
                    Some(Value::Null)
                } else {
                    self.value(inner, path, true)
                };
            }
            _ if self.levels >= MOST_LEVELS => None,
            _ => {
                self.sites.push(Site { path: path.to_owned(), shape, members: &[], is_nullable });
                self.levels += 1;
                let json = self.plain(shape, path, site);
                self.levels -= 1;
                json
            }
        };
        if json.is_none() {
            self.sites.truncate(site);
        }
        json
    }

    fn plain(&mut self, shape: &'static Shape, path: &str, site: usize) -> Option<Value> {
        Some(match *shape {
            Shape::Bool => self.tape.one_in(2).into(),
            Shape::Int { min, max, .. } => {
                let small = self.tape.below(2000) as i64;
                self.tape
                    .one_of([
                        0,
                        small,
                        -small,
                        min,
                        max,
                        min.saturating_add(1),
                        max.saturating_sub(1),
                    ])
                    .clamp(min, max)
                    .into()
            }
            Shape::Float { min, max, .. } => {
                let (min, max, part) = (
                    min.unwrap_or(f64::MIN),
                    max.unwrap_or(f64::MAX),
                    self.tape.below(1 << 16) as f64 / 65_537.0,
                );
                self.tape
                    .one_of([
                        0.0,
                        part,
                        -1.0 / (part + 0.1),
                        min,
                        max,
                        min * (1.0 - part) + max * part,
                        5e-324,
                    ])
                    .clamp(min, max)
                    .into()
            }
            Shape::Text { min, max, format, pattern, .. } => {
                self.text(min, max, format, pattern)?.into()
            }
            Shape::Literal(text) => text.into(),
            Shape::Enum(choices) => self.tape.pick(choices)?.value.into(),
            Shape::List { item, min, max, .. } => {
                let indices = 0..self.size(min, max, REACHABLE_ITEMS);
                indices
                    .map(|index| self.value(item, &format!("{path}/{index}"), false))
                    .collect::<Option<_>>()?
            }
            Shape::Map { key, value, .. } => self.map(key, value, path)?.into(),
            Shape::Object(members) => self.object(members, path, site)?,
            Shape::Union(arms) => {
                // An arm that holds the union itself is a last resort once the choices have run out.
                let first = self.below(arms.len());
                let mut order: Vec<_> = arms.iter().cycle().skip(first).take(arms.len()).collect();
                if self.levels >= ROOMY_LEVELS {
                    order.sort_by_key(|arm| {
                        arm.members
                            .iter()
                            .filter(|it| it.required && is_container(it.shape))
                            .count()
                    });
                }
                order.into_iter().find_map(|arm| {
                    self.sites.truncate(site + 1);
                    self.object(arm.members, path, site)
                })?
            }
            _ => self.tape.one_of([
                json!(null),
                json!(true),
                json!(-7),
                json!(0.1),
                json!("any"),
                json!([1, ["a"], {}]),
                json!({ "": null, "a/b": { "c": [] } }),
            ]),
        })
    }

    fn object(&mut self, members: &'static [Member], path: &str, site: usize) -> Option<Value> {
        self.sites[site].members = members;
        let mut object = Map::new();
        for member in members {
            if member.required || self.below(2) == 1 {
                object.insert(
                    member.name.to_owned(),
                    self.value(member.shape, &under(path, member.name), false)?,
                );
            }
        }
        Some(object.into())
    }

    fn map(
        &mut self,
        key: &'static Shape,
        value: &'static Shape,
        path: &str,
    ) -> Option<Map<String, Value>> {
        let mut map = Map::new();
        for _ in 0..self.size(0, usize::MAX, 0) {
            let Value::String(key) = build(key, self.tape)?.json else { return None };
            // Two spellings of one uuid would be one key twice.
            let canonical = |key: &str| key.to_lowercase().replace("urn:uuid:", "");
            if key.len() < 100
                && map.keys().all(|other: &String| canonical(other) != canonical(&key))
            {
                map.insert(key.clone(), self.value(value, &under(path, &key), false)?);
            }
        }
        Some(map)
    }

    fn text(
        &mut self,
        min: usize,
        max: usize,
        format: Option<Format>,
        pattern: Option<&'static str>,
    ) -> Option<String> {
        let length = self.size(min, max, REACHABLE_CHARACTERS);
        let fits = |text: &String| {
            (min..=max).contains(&text.chars().count())
                && pattern.is_none_or(|it| matches(it, text))
        };
        match (format, pattern) {
            (Some(Format::Uuid), _) => {
                let id = Uuid::from_u128(
                    (self.tape.below(1 << 16) as u128)
                        .wrapping_mul(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835),
                )
                .to_string();
                Some(self.tape.one_of([
                    id.clone(),
                    id.clone(),
                    id.to_uppercase(),
                    format!("urn:uuid:{id}"),
                ]))
            }
            (Some(format), _) => {
                let spellings = spellings(format);
                let own = pattern.and_then(|pattern| matching(pattern, 0, 24));
                spellings
                    .iter()
                    .cycle()
                    .skip(self.tape.below(spellings.len()))
                    .take(spellings.len())
                    .map(|it| (*it).to_owned())
                    .chain(own)
                    .find(fits)
            }
            (None, Some(pattern)) => {
                let (variant, longer) = (self.tape.below(64), length + self.tape.below(40));
                let tries = [longer, length, min]
                    .into_iter()
                    .flat_map(|length| (variant..variant + 8).map(move |it| (it, length)));
                tries.filter_map(|(variant, length)| matching(pattern, variant, length)).find(fits)
            }
            (None, None) => {
                let alphabet = self.tape.one_of([
                    "abc",
                    "Hello, world",
                    "\"\\\n\t/",
                    "é😀\u{301}中",
                    "\0\u{1f}\u{2028}\u{feff}",
                ]);
                Some(alphabet.chars().cycle().skip(self.tape.below(4)).take(length).collect())
            }
        }
    }
}

fn is_container(shape: &Shape) -> bool {
    match shape {
        Shape::Named(named) => is_container(named.body()),
        Shape::List { min, .. } => *min > 0,
        other => matches!(other, Shape::Object(_) | Shape::Union(_)),
    }
}

fn spellings(format: Format) -> &'static [&'static str] {
    match format {
        Format::DateTime => &[
            "2026-05-29T10:00:00.000Z",
            "2024-02-29t23:59:60z",
            "0000-01-01 00:00:00+05",
            "9999-12-31T23:59:59.123456789-0530",
            "2026-05-29T10:00:00+23:59",
        ],
        _ => &[
            "https://example.com/a",
            "a:b",
            "https://u:p@[2001:db8::1]:80/%20?q=1#f",
            "data:image/png;base64,AAAA",
            "file:///a",
        ],
    }
}
