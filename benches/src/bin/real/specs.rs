//! A specification that is read at run time, against the `jsonschema` crate.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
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
        let key = |it: &Captured| match it.part {
            Part::Params => "params",
            Part::Result => "result",
            Part::Error => "error",
        };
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
        // Each connection counts its own ids, so each has its own judge.
        let new_judge = || RefCell::new(Judge::for_bundle(spec.bundle()));
        let judges: HashMap<_, _> = frames.iter().map(|it| (&it.connection, new_judge())).collect();
        let judge = |it: &Captured| {
            let sender = if it.is_from_client { Side::Client } else { Side::Server };
            judges[&it.connection].borrow_mut().judge(sender, &it.frame)
        };
        for it in &frames {
            let is_paired = judge(it)[0].method.as_ref() == Some(&it.method);
            let has_schema = validators.contains_key(&(&it.method, key(it)));
            ensure!(is_paired || !has_schema, "a frame of {} was not checked as one", it.method);
        }
        let routes = vec![
            route("ours, which also pairs replies with calls", &frames, judge),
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
