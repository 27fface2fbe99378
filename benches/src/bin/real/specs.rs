//! A specification that is read at run time, against the `jsonschema` crate.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use moltzap_bench::timing::{measure, print, route};
use moltzap_protocol::rpc::Side;
use moltzap_protocol_tools::capture::Judge;
use moltzap_protocol_tools::spec::Spec;
use serde_json::{Value, json};

use crate::compare::{Captured, Part, captured};

pub fn run(protocols: &Path) -> Result<()> {
    for (family, version) in [("mcp", "2025-11-25"), ("lsp", "3.18"), ("ethereum", "2026-08-06")] {
        let path = [protocols.join(family).join(format!("{version}.json"))];
        let loading = measure(vec![route("", &path, |path| Spec::read(path).unwrap())], 1)[0].1;
        println!("\n{family} loads in {:.0} ms", loading / 1e6);

        let (spec, frames) = (Spec::read(&path[0])?, captured(&protocols.join(family))?);
        let (bundle, mut validators) = (spec.bundle().as_value(), HashMap::new());
        let key = |it: &Captured| if it.part == Part::Params { "params" } else { "result" };
        for it in &frames {
            let schema = ["methods", "notifications"]
                .map(|section| &bundle[section][&it.method][key(it)])
                .into_iter()
                .find(|it| !it.is_null());
            if let (Some(schema), None) = (schema, validators.get(&(&it.method, key(it)))) {
                let schema = json!({ "allOf": [schema], "definitions": bundle["definitions"] });
                validators.insert((&it.method, key(it)), jsonschema::draft7::new(&schema)?);
            }
        }
        let judge = std::cell::RefCell::new(Judge::for_bundle(spec.bundle()));
        let routes = vec![
            route("ours, which also pairs replies with calls", &frames, |it| {
                judge
                    .borrow_mut()
                    .judge(if it.is_from_client { Side::Client } else { Side::Server }, &it.frame)
            }),
            route("Value + jsonschema, method known", &frames, |it| {
                let frame: Value = serde_json::from_str(&it.frame).unwrap();
                validators
                    .get(&(&it.method, key(it)))
                    .map(|validator| validator.is_valid(&frame[key(it)]))
            }),
        ];
        print("Checking its captures", &measure(routes, frames.len()));
    }
    Ok(())
}
