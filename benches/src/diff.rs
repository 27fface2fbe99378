//! How the diff's time grows with the number of methods.

use anyhow::{Result, ensure};
use moltzap_protocol::schema::{Bundle, diff};
use serde_json::{Map, json};

use moltzap_bench::timing::{measure, print, route};

/// Every tenth method has a bound that depends on `bound`, and so has a type that all share.
fn bundle(methods: usize, bound: usize) -> Result<Bundle> {
    let closed = |properties| json!({ "type": "object", "properties": properties, "additionalProperties": false });
    let mut definitions = Map::from_iter([(
        "Shared".to_owned(),
        closed(json!({ "n": { "type": "integer", "maximum": bound } })),
    )]);
    let mut entries = Map::new();
    for n in 0..methods {
        let title = json!({ "type": "string", "maxLength": if n % 10 == 0 { bound } else { 50 } });
        let shared = json!({ "$ref": "#/definitions/Shared" });
        definitions
            .insert(format!("Params{n}"), closed(json!({ "title": title, "shared": shared })));
        let (params, result) = (
            json!({ "$ref": format!("#/definitions/Params{n}") }),
            json!({ "type": "array", "items": shared }),
        );
        entries.insert(
            format!("item/act{n}"),
            json!({ "layer": "only", "sender": "client", "params": params, "result": result }),
        );
    }
    let document = json!({
        "format": 1, "protocolVersion": "1", "layers": [{ "name": "only", "mayUse": [] }],
        "catalogs": { "server": Vec::from_iter(entries.keys()) }, "methods": entries,
        "notifications": {}, "errors": [], "definitions": definitions,
    });
    Ok(document.to_string().parse()?)
}

pub fn run() -> Result<()> {
    let (small, large) =
        ([(bundle(200, 20)?, bundle(200, 10)?)], [(bundle(2000, 20)?, bundle(2000, 10)?)]);
    ensure!(
        diff(&large[0].0, &large[0].1).findings().len() == 201,
        "the diff has missed something"
    );
    let routes = vec![
        route("200 methods", &small, |(old, new)| diff(old, new)),
        route("2,000 methods", &large, |(old, new)| diff(old, new)),
    ];
    print("The diff, with a tenth of the methods and one shared type changed", &measure(routes, 1));
    Ok(())
}
