//! Text to an owned, typed value, and back.

mod derived;
mod order;

use std::collections::HashMap;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use moltzap_protocol::catalog::Protocol;
use moltzap_protocol::schema::Bundle;
use moltzap_protocol::{Codec, decode_client_inbound, decode_server_inbound};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use moltzap_bench::timing::{Route, measure, print, route};

#[derive(Clone, Serialize, Deserialize)]
struct Line {
    #[serde(rename = "as")]
    role: String,
    text: String,
    #[serde(skip)]
    is_from_client: bool,
}

pub fn run(traffic: Option<&Path>, node: Option<&Path>) -> Result<()> {
    let traffic = match traffic {
        Some(path) => std::fs::read_to_string(path).with_context(|| path.display().to_string())?,
        None => include_str!("../../traffic.jsonl").to_owned(),
    };
    let mut all = traffic.lines().map(serde_json::from_str).collect::<Result<Vec<Line>, _>>()?;
    all.iter_mut().for_each(|line| line.is_from_client = line.role == "client-inbound");
    let is_hot = |line: &&Line| {
        let method = if line.is_from_client { "messages/send" } else { "messages/received" };
        serde_json::from_str::<Value>(&line.text).is_ok_and(|frame| frame["method"] == method)
    };
    let hot: Vec<_> = all.iter().filter(is_hot).cloned().collect();
    ensure!(!hot.is_empty(), "the traffic has no messages/send or messages/received frames");
    let validators = Validators::new()?;

    let routes = vec![
        ours(&hot),
        route("serde derive, method known (no checks)", &hot, with_serde),
        route("sonic-rs derive, method known (no checks)", &hot, with_sonic),
        route("jsonrpsee-types + derive (no checks)", &hot, with_jsonrpsee),
        route("Value + jsonschema + from_value", &hot, |line| with_value(line, &validators)),
    ];
    decoding("messages/send and messages/received", routes, &hot, node)?;

    let routes = vec![
        ours(&all),
        route("serde_json Value (no checks, no types)", &all, |it| {
            serde_json::from_str::<Value>(&it.text).unwrap()
        }),
        route("sonic-rs Value (no checks, no types)", &all, |it| {
            sonic_rs::from_str::<sonic_rs::Value>(&it.text).unwrap()
        }),
        route("Value + jsonschema (no types)", &all, |line| validators.parse(&line.text)),
    ];
    decoding("the whole file", routes, &all, node)?;

    for (name, order) in order::ORDERS {
        let random = &mut fastrand::Rng::with_seed(1);
        let reorder = |line: &Line| {
            Ok(Line { text: order::reordered(&line.text, order, random)?, ..line.clone() })
        };
        let lines = hot.iter().map(reorder).collect::<Result<Vec<_>>>()?;
        let routes =
            vec![ours(&lines), route("serde derive, method known (no checks)", &lines, with_serde)];
        decoding(&format!("keys {name}"), routes, &lines, None)?;
    }
    encoding(&hot)
}

fn decoding(
    title: &str,
    routes: Vec<Route<'_>>,
    lines: &[Line],
    node: Option<&Path>,
) -> Result<()> {
    let mut rows = measure(routes, lines.len());
    if let Some(script) = node {
        rows.push(("Node, JSON.parse + Ajv (its own process)", with_node(script, lines)?));
    }
    let bytes = lines.iter().map(|line| line.text.len()).sum::<usize>() / lines.len();
    print(&format!("Decoding {title}: {} frames of {bytes} bytes on average", lines.len()), &rows);
    Ok(())
}

fn ours(lines: &[Line]) -> Route<'_> {
    route("moltzap-protocol (all checks)", lines, |line| {
        if line.is_from_client {
            black_box(&decode_client_inbound(&line.text)).as_ref().unwrap();
        } else {
            black_box(&decode_server_inbound(&line.text)).as_ref().unwrap();
        }
    })
}

fn with_serde(line: &Line) -> derived::Frame {
    if line.is_from_client {
        derived::Frame::Send(serde_json::from_str(&line.text).unwrap())
    } else {
        derived::Frame::Received(serde_json::from_str(&line.text).unwrap())
    }
}

fn with_sonic(line: &Line) -> derived::Frame {
    if line.is_from_client {
        derived::Frame::Send(sonic_rs::from_str(&line.text).unwrap())
    } else {
        derived::Frame::Received(sonic_rs::from_str(&line.text).unwrap())
    }
}

/// As jsonrpsee's server does it: a request if it is one, and otherwise a notification.
fn with_jsonrpsee(line: &Line) {
    type Notification<'a> =
        jsonrpsee_types::Notification<'a, Option<&'a serde_json::value::RawValue>>;
    if let Ok(request) = serde_json::from_str::<jsonrpsee_types::Request<'_>>(&line.text) {
        black_box(request.params().parse::<derived::Send>().unwrap());
    } else {
        let notification: Notification<'_> = serde_json::from_str(&line.text).unwrap();
        black_box(
            serde_json::from_str::<derived::Received>(notification.params.unwrap().get()).unwrap(),
        );
    }
}

fn with_value(line: &Line, validators: &Validators) {
    let params = validators.parse(&line.text)["params"].take();
    if line.is_from_client {
        black_box(serde_json::from_value::<derived::Send>(params).unwrap());
    } else {
        black_box(serde_json::from_value::<derived::Received>(params).unwrap());
    }
}

fn with_node(script: &Path, lines: &[Line]) -> Result<f64> {
    let file = tempfile::NamedTempFile::new()?;
    let text = lines.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
    std::fs::write(&file, text.join("\n"))?;
    let output = Command::new("node").arg(script).arg("bench").arg(file.path()).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice::<Value>(&output.stdout)?["nsPerFrame"].as_f64().context("no nsPerFrame")
}

/// A compiled validator for each method's params. The envelope is not validated.
struct Validators(HashMap<String, jsonschema::Validator>);

impl Validators {
    fn new() -> Result<Self> {
        let bundle = Bundle::of::<Protocol>()?;
        let bundle = bundle.as_value();
        let entries = ["methods", "notifications"]
            .into_iter()
            .flat_map(|it| bundle[it].as_object())
            .flatten();
        let compile = |(name, entry): (&String, &Value)| {
            let schema = serde_json::json!({ "allOf": [entry["params"]], "definitions": bundle["definitions"] });
            let validator = jsonschema::draft7::options().should_validate_formats(true);
            // Draft-07 has no uuid format, so the validator is given one.
            let validator =
                validator.with_format("uuid", |text: &str| uuid::Uuid::try_parse(text).is_ok());
            Ok((name.clone(), validator.build(&schema)?))
        };
        entries.map(compile).collect::<Result<_>>().map(Self)
    }

    fn parse(&self, text: &str) -> Value {
        let frame: Value = serde_json::from_str(text).unwrap();
        if let Some(method) = frame["method"].as_str() {
            assert!(self.0[method].is_valid(&frame["params"]));
        }
        frame
    }
}

fn encoding(lines: &[Line]) -> Result<()> {
    let codec = Codec::new();
    let frames = lines
        .iter()
        .map(|line| decode_client_inbound(&line.text))
        .collect::<Result<Vec<_>, _>>()?;
    let derived: Vec<_> = lines.iter().map(with_serde).collect();
    for (frame, derived) in frames.iter().zip(&derived) {
        ensure!(codec.encode(frame)? == serde_json::to_string(derived)?, "the encoders disagree");
    }
    let routes = vec![
        route("moltzap-protocol", &frames, |frame| codec.encode(frame).unwrap()),
        route("serde_json::to_string", &derived, |frame| serde_json::to_string(frame).unwrap()),
        route("sonic_rs::to_string", &derived, |frame| sonic_rs::to_string(frame).unwrap()),
    ];
    print("Encoding messages/send and messages/received", &measure(routes, lines.len()));
    Ok(())
}
