//! Times our types and a peer's on the same captured texts.

use std::collections::HashMap;
use std::hint::black_box;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use moltzap_bench::timing::{measure, print, route};
use moltzap_protocol::wire::Wire;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Params,
    Result,
    Error,
}

/// A captured call, notification or reply.
pub struct Captured {
    pub connection: Option<String>,
    pub method: String,
    pub part: Part,
    pub is_from_client: bool,
    pub frame: String,
    pub payload: String,
}

pub type Encode = Box<dyn Fn() -> String>;

/// How one library reads one kind of frame.
#[derive(Clone, Copy)]
pub struct Way {
    pub decode: fn(&Captured) -> bool,
    /// Decodes a frame that it takes, and gives what encodes that value.
    pub prepare: fn(&Captured) -> Encode,
}

pub struct Kind {
    /// Without a method it is the kind of every method's `part`.
    pub method: Option<&'static str>,
    pub part: Part,
    pub ours: Way,
    pub theirs: Way,
}

/// A kind of which only the params or the result are read.
pub fn payload<Ours: Wire, Theirs: Serialize + DeserializeOwned + 'static>(
    method: &'static str,
    part: Part,
) -> Kind {
    let ours = Way {
        decode: |it| black_box(&Ours::from_json(&it.payload)).is_ok(),
        prepare: |it| {
            let value = Ours::from_json(&it.payload).unwrap();
            Box::new(move || value.to_json().unwrap())
        },
    };
    let theirs = Way {
        decode: |it| black_box(&serde_json::from_str::<Theirs>(&it.payload)).is_ok(),
        prepare: |it| with_serde::<Theirs>(&it.payload),
    };
    Kind { method: Some(method), part, ours, theirs }
}

pub fn with_serde<T: Serialize + DeserializeOwned + 'static>(text: &str) -> Encode {
    let value: T = serde_json::from_str(text).unwrap();
    Box::new(move || serde_json::to_string(&value).unwrap())
}

/// The frames of each capture in the folder `captures` of `family`.
pub fn captured(family: &Path) -> Result<Vec<Captured>> {
    #[derive(Deserialize)]
    struct Line {
        r#as: String,
        text: String,
        connection: Option<String>,
    }
    let mut paths = std::fs::read_dir(family.join("captures"))?
        .map(|it| Ok(it?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.retain(|path| !path.to_string_lossy().ends_with(".verdicts.jsonl"));
    paths.sort();
    let (mut all, mut methods) = (Vec::new(), HashMap::new());
    for line in paths.iter().map(std::fs::read_to_string).collect::<Result<String, _>>()?.lines() {
        let Line { r#as: role, text, connection } = serde_json::from_str(line)?;
        let members: HashMap<String, Box<RawValue>> = serde_json::from_str(&text)?;
        let (is_from_client, member) =
            (role == "client-inbound", |key| members.get(key).map(|it| it.get().to_owned()));
        let (method, part, payload) = if let Some(method) = member("method") {
            let method: String = serde_json::from_str(&method)?;
            methods.insert((connection.clone(), is_from_client, member("id")), method.clone());
            (method, Part::Params, member("params"))
        } else {
            let method = methods
                .remove(&(connection.clone(), !is_from_client, member("id")))
                .with_context(|| format!("this reply has no call: {text:.80}"))?;
            match member("error") {
                Some(error) => (method, Part::Error, Some(error)),
                None => (method, Part::Result, member("result")),
            }
        };
        let payload = payload.unwrap_or_else(|| "null".into());
        all.push(Captured { connection, method, part, is_from_client, frame: text, payload });
    }
    Ok(all)
}

pub fn run(family: &Path, peer: &str, kinds: &[Kind]) -> Result<()> {
    let all = captured(family)?;
    let kind_of = |it: &Captured| {
        kinds
            .iter()
            .find(|kind| kind.part == it.part && kind.method.is_none_or(|name| name == it.method))
    };
    let known = Vec::from_iter(all.iter().filter_map(|it| Some((it, kind_of(it)?))));
    let taken_by_peer =
        Vec::from_iter(known.iter().copied().filter(|(it, kind)| (kind.theirs.decode)(it)));
    let cases =
        Vec::from_iter(taken_by_peer.iter().copied().filter(|(it, kind)| (kind.ours.decode)(it)));
    ensure!(!cases.is_empty(), "no frame is taken by both");
    let (theirs, ours) = (known.len() - taken_by_peer.len(), taken_by_peer.len() - cases.len());
    let bytes = cases.iter().map(|it| it.0.payload.len()).sum::<usize>() / cases.len();
    println!(
        "\n{peer}: {} frames, with {bytes} bytes of params or result on average. It refuses {theirs} more, and we {ours}.",
        cases.len()
    );
    let errors = all.iter().filter(|it| it.part == Part::Error).count();
    let unlisted = all.len() - known.len() - errors;
    println!("Also left out: {errors} errors, and {unlisted} frames of other methods.");

    let routes = vec![
        route("ours", &cases, |(it, kind)| (kind.ours.decode)(it)),
        route(peer, &cases, |(it, kind)| (kind.theirs.decode)(it)),
    ];
    print("Decoding", &measure(routes, cases.len()));
    let encoders = Vec::from_iter(
        cases.iter().map(|(it, kind)| [kind.ours, kind.theirs].map(|way| (way.prepare)(it))),
    );
    let routes = vec![
        route("ours", &encoders, |[ours, _]| ours()),
        route(peer, &encoders, |[_, theirs]| theirs()),
    ];
    print("Encoding", &measure(routes, cases.len()));
    Ok(())
}
