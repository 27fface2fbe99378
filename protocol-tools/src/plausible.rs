//! Makes generated values look like real ones, by their names and their formats.

use fastrand::Rng;
use moltzap_protocol::schema::generate::{Generator, Style};
use moltzap_protocol::schema::graph::{Graph, NodeId, Rules};
use moltzap_protocol::wire::{JsonValue, Uuid};

use crate::values::{Leaf, last_word, with_leaves};

const WORDS: [&str; 8] =
    ["harbour", "lantern", "meadow", "compass", "orchard", "summit", "willow", "ember"];
const SENTENCES: [&str; 4] = [
    "The report is ready for review.",
    "Everything arrived on time.",
    "Two items still need an owner.",
    "The draft was saved this morning.",
];

/// A pattern that needs a longer string keeps the one that the generator made.
const STEPS_FOR_AN_EXAMPLE: usize = 100_000;

/// A value that the schema `node` takes, of the first of its kinds that has any.
pub fn value(graph: &Graph, node: NodeId, random: &mut Rng) -> Option<JsonValue> {
    let mut is_choosing_the_kind = graph.cases(node).len() > 1;
    let mut choose = |options: usize| match std::mem::take(&mut is_choosing_the_kind) {
        true => 0,
        false => random.u64(..options as u64) as usize,
    };
    let plain = Generator::new(graph, Style::Ordinary, &mut choose).value(node)?;
    Some(with_leaves(graph, node, &plain, &mut |leaf| {
        let given =
            graph.annotations(leaf.node).flat_map(|it| it.examples.iter().chain(&it.default));
        given
            .cloned()
            .chain(of_its_format(graph, leaf, random))
            .chain(of_its_name(leaf, random))
            .chain(of_its_pattern(graph, leaf, random))
            .collect()
    }))
}

/// What to put in place of a leaf whose schema names a format that it does not assert.
pub fn of_its_format(graph: &Graph, leaf: &Leaf<'_>, random: &mut Rng) -> Option<JsonValue> {
    let format = graph.annotations(leaf.node).find_map(|it| it.format.as_deref())?;
    let Some(number) = leaf.value.as_number() else {
        return leaf.value.as_str().and(text_of(format, random)).map(JsonValue::from);
    };
    let (is_unsigned, bits) = format.split_once("int").map(|(sign, bits)| (sign == "u", bits))?;
    let bits = bits.parse::<u32>().ok().filter(|bits| (1..=64).contains(bits))?;
    let (least, end) =
        if is_unsigned { (0, 1 << bits) } else { (-1 << (bits - 1), 1 << (bits - 1)) };
    Some(number.to_i128()?.clamp(least, end - 1_i128).into())
}

fn of_its_name(leaf: &Leaf<'_>, random: &mut Rng) -> Option<JsonValue> {
    let word =
        if leaf.key.to_lowercase().contains("mime") { "mime".into() } else { last_word(leaf.key) };
    match leaf.value.as_bool() {
        Some(_) => (word == "error").then(|| false.into()),
        None => leaf
            .value
            .as_str()
            .and(text_of(&word, random).or_else(|| text_of("name", random)))
            .map(Into::into),
    }
}

/// The generator's own strings for a pattern repeat one or two characters, which no real hash does.
fn of_its_pattern(graph: &Graph, leaf: &Leaf<'_>, random: &mut Rng) -> Vec<JsonValue> {
    let patterns = graph.cases(leaf.node).filter_map(|case| match &case.rules {
        Rules::Text(text) if leaf.value.as_str().is_some() => {
            text.patterns.first()?.compiled().as_ref().ok()
        }
        _ => None,
    });
    let mut choose = |options: usize| random.u64(..options.max(1) as u64) as usize;
    let mut examples = Vec::from_iter(
        patterns
            .flat_map(|it| {
                [(); 3].map(|()| it.example(8, &mut { STEPS_FOR_AN_EXAMPLE }, &mut choose))
            })
            .flatten(),
    );
    examples.sort_by_key(|it| std::cmp::Reverse(it.len()));
    examples.into_iter().map(JsonValue::from).collect()
}

/// `kind` is a format, or the last word of a name.
fn text_of(kind: &str, random: &mut Rng) -> Option<String> {
    let (word, number) = (random.choice(WORDS)?, random.u8(10..28));
    Some(match kind {
        "uri" | "url" | "uri-reference" | "iri" | "href" | "link" | "schema" => {
            format!("https://example.com/{word}/{number}")
        }
        "email" => format!("{word}@example.com"),
        "hostname" | "host" => format!("{word}.example.com"),
        "ipv4" | "ip" => format!("192.0.2.{number}"),
        "ipv6" => format!("2001:db8::{number}"),
        "date-time" | "at" | "timestamp" => format!("2026-05-{number}T10:{number}:00Z"),
        "date" => format!("2026-05-{number}"),
        "time" => format!("10:{number}:00Z"),
        "uuid" | "id" => {
            Uuid::from_u128(random.u128(..) & !(0xf << 76 | 3 << 62) | 4 << 76 | 2 << 62)
                .to_string()
        }
        "byte" | "base64" | "blob" => "SGVsbG8=".into(),
        "path" | "file" | "cwd" | "directory" => format!("/example/{word}"),
        "mime" => "text/plain".into(),
        "version" => format!("1.{number}.0"),
        "description" | "text" | "message" | "summary" | "body" | "content" | "reason" => {
            random.choice(SENTENCES)?.into()
        }
        "name" => format!("{word}-{number}"),
        _ => return None,
    })
}
