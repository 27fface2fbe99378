//! The command line on large and awkward files, each run in a process with a capped heap.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use moltzap_bench::timing::median;
use serde_json::{Value, json};

use crate::{HEAP, mebibytes};

/// With this variable set to a number of bytes, the program is the command line of [`awkward`].
pub const CAP: &str = "MOLTZAP_BENCH_CAP";

mod awkward {
    use {layer::*, moltzap_protocol::dsl::*};

    layers! { only }
    declare! {
        tagged! { layer = only, name = Tree, tag = "type", variants = {
            Left { inner: Vec<Tree> },
            Right { inner: Vec<Tree> },
        } }
        rpc! { layer = only, method = "take", result = {}, params = {
            map: Option<BTreeMap<String, u8>>,
            any: Option<JsonValue>,
            tree: Option<Tree>,
            text: Option<String>,
            number: Option<Float>,
            time: Option<DateTime>,
            uri: Option<Uri>,
        } }
    }
    protocol! { modules = [self], default_caller = user, catalogs = { User = [user] } }
}

/// Ends its standard error with a line of its seconds and its peak heap.
pub fn capped_command_line(cap: usize) -> ExitCode {
    HEAP.set_limit(cap).expect("the cap is above what has been allocated");
    let start = Instant::now();
    let code = moltzap_protocol_cli::run::<awkward::Protocol>();
    eprintln!("{} {}", start.elapsed().as_secs_f64(), HEAP.max_allocated());
    code
}

struct Run {
    code: i32,
    output: String,
    millis: f64,
    peak: usize,
}

/// `program` is a build of this program.
fn capped(program: &Path, command: &str, file: &Path, cap: usize) -> Result<Run> {
    let mut process = Command::new(program);
    let files = vec![file; if command == "diff" { 2 } else { 1 }];
    let ended = process.env(CAP, cap.to_string()).arg(command).args(files).output()?;
    let output = String::from_utf8([ended.stdout, ended.stderr].concat())?;
    let code = ended.status.code().with_context(|| format!("it was killed: {output}"))?;
    let (output, figures) = output.trim_end().rsplit_once('\n').context("no output")?;
    let (seconds, peak) = figures.split_once(' ').context("no figures")?;
    Ok(Run {
        code,
        output: output.into(),
        millis: seconds.parse::<f64>()? * 1e3,
        peak: peak.parse()?,
    })
}

fn call(id: usize, field: &str, value: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"take","params":{{"{field}":{value}}}}}"#)
        + "\n"
}

fn keys(count: usize) -> String {
    let members = (0..count).map(|n| format!(r#""k{:07}":0"#, n * 7919 % count));
    format!("{{{}}}", Vec::from_iter(members).join(","))
}

/// Leaves beneath 60 unions, each of which has its tag last.
fn late_tags(leaves: usize) -> String {
    let leaves = vec![r#"{"inner":[],"type":"left"}"#; leaves].join(",");
    r#"{"inner":["#.repeat(60) + &leaves + &r#"],"type":"right"}"#.repeat(60)
}

fn unanswered(requests: usize) -> String {
    (0..requests).map(|id| call(id, "text", r#""Are you there?""#)).collect()
}

/// A bundle whose one method takes the type `T0`.
fn bundle(definitions: impl Iterator<Item = Value>) -> String {
    let definitions =
        Value::from_iter(definitions.enumerate().map(|(n, it)| (format!("T{n}"), it)));
    let method = json!({ "layer": "l", "sender": "client", "params": reference(0), "result": {} });
    json!({
        "format": 1, "protocolVersion": "1", "layers": [{ "name": "l", "mayUse": [] }],
        "catalogs": { "all": ["m"] }, "methods": { "m": method }, "notifications": {}, "errors": [],
        "definitions": definitions,
    })
    .to_string()
}

fn reference(to: usize) -> Value {
    json!({ "$ref": format!("#/definitions/T{to}") })
}

fn object(properties: impl IntoIterator<Item = (String, Value)>) -> Value {
    json!({ "type": "object", "properties": Value::from_iter(properties) })
}

/// A name, a command, and an input of about so many bytes.
type Shape = (&'static str, &'static str, fn(usize) -> String);

const SHAPES: &[Shape] = &[
    ("Plain text", "check", |size| call(1, "text", &format!(r#""{}""#, "a".repeat(size)))),
    ("All escapes", "check", |size| {
        call(1, "text", &format!(r#""{}""#, r"\ud83d\ude00\n".repeat(size / 14)))
    }),
    ("Keys of a map", "check", |size| call(1, "map", &keys(size / 13))),
    ("Keys of a free value", "check", |size| call(1, "any", &keys(size / 13))),
    ("Keys of a result", "check", |size| {
        call(2, "any", "0")
            + "\n"
            + &format!(r#"{{"jsonrpc":"2.0","id":1,"result":{}}}"#, keys(size / 13))
    }),
    ("Zeros in a free value", "check", |size| {
        call(1, "any", &format!("[{}0]", "0,".repeat(size / 2)))
    }),
    ("60 nested unions with their tags last", "check", |size| {
        call(1, "tree", &late_tags(size / 27))
    }),
    ("Digits of a number", "check", |size| call(1, "number", &format!("0.{}", "7".repeat(size)))),
    ("Digits of a time", "check", |size| {
        call(1, "time", &format!(r#""2026-05-29T10:00:00.{}Z""#, "7".repeat(size)))
    }),
    ("Escapes of a URI", "check", |size| {
        call(1, "uri", &format!(r#""a:{}""#, "%41".repeat(size / 3)))
    }),
    ("Unanswered requests", "check", |size| unanswered(size / 80)),
    ("Members of a bundle's type", "diff", |size| {
        bundle(
            [object((0..size / 27).map(|n| (format!("p{n}"), json!({ "type": "string" }))))]
                .into_iter(),
        )
    }),
    ("Values of a bundle's enum", "diff", |size| {
        bundle(
            [object([(
                "p".into(),
                json!({ "enum": Vec::from_iter((0..size / 10).map(|n| format!("v{n}"))) }),
            )])]
            .into_iter(),
        )
    }),
    ("A ring of a bundle's types", "diff", |size| {
        bundle((1..=size / 80).map(|n| object([("next".into(), reference(n % (size / 80)))])))
    }),
];

/// A name, a command, an input, and what the refusal must say.
type Excess = (&'static str, &'static str, fn() -> String, &'static str);

const EXCESSES: &[Excess] = &[
    (
        "A line of 512 MiB",
        "check",
        || call(1, "text", &format!(r#""{}""#, "a".repeat(512 << 20))),
        "at most",
    ),
    (
        "A frame of 17 MiB",
        "check",
        || call(1, "text", &format!(r#""{}""#, "a".repeat(17 << 20))),
        "at most 16777216 bytes",
    ),
    (
        "A frame of a million levels",
        "check",
        || call(1, "any", &("[".repeat(1 << 20) + &"]".repeat(1 << 20))),
        "128 levels",
    ),
    (
        "An integer of a million digits",
        "check",
        || call(1, "map", &format!(r#"{{"n":{}}}"#, "9".repeat(1 << 20))),
        "/params/map/n",
    ),
    ("Two million unanswered requests", "check", || unanswered(2_000_000), "forgotten"),
    ("A bundle of 512 MiB", "diff", || " ".repeat(512 << 20), "limit of 64 MiB"),
    ("A bundle of a million levels", "diff", || "[".repeat(1 << 20), "levels"),
    (
        "A chain of 10,000 references",
        "diff",
        || bundle((1..=10_000).map(reference).chain([object([])])),
        "32",
    ),
];

/// Diffs the first of the bundles with itself, in turns with another build of this program.
pub fn diff_against(other: &Path) -> Result<()> {
    let (name, command, input) = SHAPES.iter().find(|it| it.1 == "diff").context("no bundle")?;
    let (file, this) = (tempfile::NamedTempFile::new()?, std::env::current_exe()?);
    std::fs::write(&file, input(10_000_000))?;
    println!("{name}, at 10 MB");
    for _ in 0..5 {
        let run = |program| capped(program, command, file.path(), 1 << 30);
        let (ours, theirs) = (run(&this)?, run(other)?);
        ensure!(ours.code == 0 && theirs.code == 0, "{}\n{}", ours.output, theirs.output);
        println!(
            "  {:.0} ms against {:.0}, {:.2}x; {:.0} MiB against {:.0}",
            ours.millis,
            theirs.millis,
            theirs.millis / ours.millis,
            mebibytes(ours.peak),
            mebibytes(theirs.peak)
        );
    }
    Ok(())
}

pub fn run() -> Result<()> {
    let (folder, program) = (tempfile::tempdir()?, std::env::current_exe()?);
    let files = ["small", "large"].map(|name| folder.path().join(name));

    println!("Inputs of 1 MB and of 10 MB, with a heap of at most 1 GiB");
    for (name, command, input) in SHAPES {
        std::fs::write(&files[0], input(1_000_000))?;
        std::fs::write(&files[1], input(10_000_000))?;
        let (mut times, mut peaks) = ([Vec::new(), Vec::new()], [0.0; 2]);
        for size in [0, 1].repeat(5) {
            let run = capped(&program, command, &files[size], 1 << 30).context(name)?;
            ensure!(run.code == 0, "{name}: {}", run.output);
            times[size].push(run.millis);
            peaks[size] = mebibytes(run.peak);
        }
        let ([fast, slow], [small, large]) = (times.map(median), peaks);
        println!(
            "  {name:<32} {fast:>6.1} ms {slow:>7.1} ms {:>5.1}x {small:>6.1} MiB {large:>6.1} MiB {:>5.1}x",
            slow / fast,
            large / small
        );
    }

    println!("\nInputs past a limit, with a heap of at most 256 MiB");
    for (name, command, input, refusal) in EXCESSES {
        std::fs::write(&files[1], input())?;
        let run = capped(&program, command, &files[1], 256 << 20).context(name)?;
        let said = run.output.lines().find(|line| line.contains(refusal));
        let said = said.with_context(|| format!("{name}: {}", run.output))?;
        println!(
            "  {name:<32} {:>6.0} ms {:>6.1} MiB {said:.120}",
            run.millis,
            mebibytes(run.peak)
        );
    }
    Ok(())
}
