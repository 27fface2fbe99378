use moltzap_protocol::schema::Verdict::{self, Breaks, Safe, Unknown, Warning};
use moltzap_protocol::schema::{Bundle, Diff, Waiver};
use serde_json::{Value, json};

use crate::support::{bundle, bundle_around, checked_diff, edited};

/// The gravest verdict for old clients, and for new ones.
fn verdicts(diff: &Diff) -> (Verdict, Verdict) {
    let all = diff.findings().iter().map(|it| (it.old_clients.verdict, it.new_clients.verdict));
    all.fold((Safe, Safe), |a, b| (a.0.max(b.0), a.1.max(b.1)))
}

fn places(diff: &Diff) -> Vec<String> {
    diff.findings().iter().map(|it| format!("{} {}", it.rule, it.place)).collect()
}

/// A rule, two schemas, and the verdicts as input and as output. `A` and `B` stand for members.
const VALUE_RULES: &str = r#"
optional-property-added    | {CLOSED,"properties":{A}} | {CLOSED,"properties":{A,B}} | safe breaks
required-property-added    | {CLOSED,"properties":{A}} | {CLOSED,"properties":{A,B},"required":["b"]} | breaks breaks
optional-property-removed  | {CLOSED,"properties":{A}} | {CLOSED,"properties":{B}} | breaks breaks
required-property-removed  | {CLOSED,"properties":{A},"required":["a"]} | {CLOSED,"properties":{B},"required":["b"]} | breaks breaks
optional-property-added    | {OPEN,"properties":{A}} | {OPEN,"properties":{A,B}} | safe safe
required-property-added    | {OPEN,"properties":{A}} | {OPEN,"properties":{A,B},"required":["b"]} | breaks safe
optional-property-removed  | {OPEN,"properties":{A,B}} | {OPEN,"properties":{A}} | warning safe
required-property-removed  | {OPEN,"properties":{A},"required":["a"]} | {OPEN} | warning breaks
required-property-removed  | {OPEN,"properties":{A},"required":["a"]} | {OPEN,"properties":{B},"required":["b"]} | breaks breaks
property-now-required      | {CLOSED,"properties":{A}} | {CLOSED,"properties":{A},"required":["a"]} | breaks safe
object-closed              | {OPEN,"properties":{A}} | {CLOSED,"properties":{A}} | breaks safe
bound-tightened            | {OPEN,"additionalProperties":{INT}} | {OPEN,"additionalProperties":{INT,"maximum":5}} | breaks safe
format-added               | {OPEN} | {OPEN,"propertyNames":{TEXT,"format":"uuid"}} | breaks safe
bound-tightened            | {OPEN} | {OPEN,"maxProperties":2} | breaks safe
type-widened               | {INT} | {"type":"number"} | safe breaks
type-widened               | {INT} | {"type":["integer","null"]} | safe breaks
type-widened               | {TEXT} | {"anyOf":[{TEXT},{"type":"null"}]} | safe breaks
type-widened               | {TEXT} | {} | safe breaks
type-changed               | {TEXT} | {"type":"boolean"} | breaks breaks
const-changed              | {"const":"a"} | {"const":"b"} | breaks breaks
enum-value-added           | {"enum":["a"]} | {TEXT,"enum":["b","a"]} | safe breaks
enum-dropped               | {"enum":["a","text"]} | {TEXT} | safe breaks
bound-tightened            | {INT,"minimum":1} | {INT,"minimum":2} | breaks safe
bound-tightened            | {"type":"number","maximum":1} | {"type":"number","exclusiveMaximum":1} | breaks safe
bound-tightened            | {TEXT,"maxLength":32768} | {TEXT,"maxLength":1000} | breaks safe
bound-tightened            | {TEXT,"pattern":"^[a-z]+$"} | {TEXT,"pattern":"^[a-z]+$","minLength":3} | breaks safe
bound-tightened            | {TEXT,"format":"uri"} | {TEXT,"format":"uri","maxLength":2000} | breaks safe
bound-tightened            | {LIST} | {LIST,"minItems":1} | breaks safe
bound-tightened            | {LIST} | {LIST,"uniqueItems":true} | breaks safe
multiple-changed           | {INT,"multipleOf":6} | {INT,"multipleOf":3} | safe breaks
bound-tightened            | {INT,"maximum":9007199254740993} | {INT,"maximum":9007199254740992} | breaks safe
multiple-changed           | {INT,"multipleOf":2} | {INT,"multipleOf":3} | breaks breaks
pattern-added              | {TEXT} | {TEXT,"pattern":"^[a-z]+$"} | breaks safe
format-added               | {TEXT} | {TEXT,"format":"date-time"} | breaks safe
pattern-changed            | {TEXT,"pattern":"^[a-z_]+$"} | {TEXT,"pattern":"^[a-z]+$"} | breaks unknown
pattern-changed            | {TEXT,"pattern":"^a+$"} | {TEXT,"pattern":"^aa*$"} | unknown unknown
format-changed             | {TEXT,"format":"email"} | {TEXT,"format":"idn-email"} | unknown unknown
type-changed               | {LIST,"items":{INT}} | {LIST,"items":{TEXT}} | breaks breaks
bound-loosened             | {LIST,"items":[{INT}],"additionalItems":false,"minItems":1} | {LIST,"items":[{INT},{INT}],"additionalItems":false,"minItems":2} | breaks breaks
variant-added              | {"anyOf":[TAG_X]} | {"anyOf":[TAG_Y,TAG_X]} | safe breaks
variant-added              | {"oneOf":[TAG_X]} | {"oneOf":[TAG_X,TAG_Y]} | safe breaks
variant-added              | {"anyOf":[{CLOSED,"properties":{A}}]} | {"anyOf":[{CLOSED,"properties":{A,"k":{}},"required":["k"]},{CLOSED,"properties":{A,B,"c":{}}}]} | safe breaks
format-removed             | {TEXT,"format":"uuid"} | {TEXT,"minLength":1,"maxLength":45} | safe breaks
variant-removed            | {"anyOf":[TAG_X,TAG_Y]} | {"anyOf":[TAG_Y]} | breaks safe
keyword-changed            | {"oneOf":[{INT},{TEXT}]} | {"oneOf":[{INT},{TEXT},{"type":"number"}]} | breaks breaks
keyword-changed            | {INT,"not":{"const":1000}} | {INT,"not":{"minimum":1000,"maximum":1000}} | unknown unknown
keyword-changed            | {INT,"units":"ms"} | {INT,"units":"s"} | unknown unknown
default-changed            | {CLOSED,"properties":{"a":{INT,"default":1}}} | {CLOSED,"properties":{"a":{INT,"default":2}}} | warning warning
"#;

fn spelt(schema: &str) -> Value {
    let tagged =
        |tag| format!(r#"{{CLOSED,"properties":{{"t":{{"const":"{tag}"}},A}},"required":["t"]}}"#);
    let words = [
        ("TAG_X", tagged("x")),
        ("TAG_Y", tagged("y")),
        ("CLOSED", r#"OPEN,"additionalProperties":false"#.into()),
        ("OPEN", r#""type":"object""#.into()),
        ("LIST", r#""type":"array""#.into()),
        ("A", r#""a":{INT}"#.into()),
        ("B", r#""b":{TEXT}"#.into()),
        ("INT", r#""type":"integer""#.into()),
        ("TEXT", r#""type":"string""#.into()),
    ];
    serde_json::from_str(
        &words.iter().fold(schema.to_owned(), |text, (word, json)| text.replace(word, json)),
    )
    .unwrap()
}

#[test]
fn each_rule_on_values_holds_as_input_and_as_output_and_in_reverse() {
    for row in VALUE_RULES.trim().lines() {
        let [rule, old, new, expected] = row.split(" | ").map(str::trim).collect::<Vec<_>>()[..]
        else {
            panic!("{row}")
        };
        let sent_by = |sender: &str, schema| {
            bundle_around(&spelt(schema), &json!({}))
                .to_string()
                .replace("\"client\"", sender)
                .parse::<Bundle>()
                .unwrap()
        };
        let [input, output] = ["\"client\"", "\"server\""]
            .map(|it| checked_diff(&sent_by(it, old), &sent_by(it, new)));
        let (as_input, as_output) = (verdicts(&input), verdicts(&output));
        assert_eq!(
            format!("{} {}", as_input.0.name(), as_output.0.name()),
            expected,
            "{row}\n{input}"
        );
        assert!(input.findings().iter().any(|it| it.rule == rule), "{row}\n{input}");
        assert_eq!(
            (as_input.1, as_output.1),
            (as_output.0, as_input.0),
            "new clients swap the columns: {row}"
        );

        let undone = checked_diff(&sent_by("\"client\"", new), &sent_by("\"client\"", old));
        let fails = |verdict| if verdict == Warning { Safe } else { verdict };
        assert_eq!(
            (fails(verdicts(&undone).0), fails(verdicts(&undone).1)),
            (fails(as_input.1), fails(as_input.0)),
            "{row}\n{undone}"
        );
        let is_proved =
            |it: &moltzap_protocol::schema::Impact| (it.verdict == Breaks) == it.witness.is_some();
        assert!(
            input
                .findings()
                .iter()
                .all(|it| is_proved(&it.old_clients) && is_proved(&it.new_clients)),
            "{row}"
        );
    }
}

fn unlist(bundle: &mut Value, catalog: &str, method: &str) {
    bundle["catalogs"][catalog].as_array_mut().unwrap().retain(|name| name != method);
}

fn remove(bundle: &mut Value, section: &str, method: &str) -> Value {
    ["agentClient", "taskMaster", "server", "taskCallback", "notifications"]
        .iter()
        .for_each(|it| unlist(bundle, it, method));
    bundle[section].as_object_mut().unwrap().remove(method).unwrap()
}

#[test]
fn each_rule_on_methods_holds_and_in_reverse() {
    type Row = (fn(&mut Value), [&'static str; 2], (Verdict, Verdict));
    let rows: [Row; 14] = [
        (
            |it| {
                *it = it
                    .to_string()
                    .replace("-32003", "-32004")
                    .replace("ConflictError", "TakenError")
                    .parse()
                    .unwrap();
            },
            ["error-code-changed"; 2],
            (Breaks, Breaks),
        ),
        (
            |it| it["errors"][3]["data"] = json!({ "type": "object" }),
            ["error-data-added", "error-data-removed"],
            (Safe, Breaks),
        ),
        (
            |it| it["definitions"]["LeaseInvalid"] = json!({ "type": "integer" }),
            ["unreached-type-changed"; 2],
            (Warning, Warning),
        ),
        (
            |it| drop(remove(it, "methods", "task/leave")),
            ["method-removed", "method-added"],
            (Breaks, Safe),
        ),
        (
            |it| drop(remove(it, "methods", "task/create")),
            ["callback-removed", "callback-added"],
            (Warning, Breaks),
        ),
        (
            |it| drop(remove(it, "notifications", "task/closed")),
            ["notification-removed", "notification-added"],
            (Warning, Breaks),
        ),
        (
            |it| it["notifications"]["task/leave"] = remove(it, "methods", "task/leave"),
            ["kind-changed"; 2],
            (Breaks, Breaks),
        ),
        (
            |it| unlist(it, "agentClient", "task/leave"),
            ["catalog-left", "catalog-joined"],
            (Breaks, Safe),
        ),
        (
            |it| it["methods"]["network/ping"]["errors"] = json!([-32000, -32001]),
            ["method-error-added", "method-error-removed"],
            (Warning, Safe),
        ),
        (
            |it| *it = it.to_string().replace("-32022", "-32099").parse().unwrap(),
            ["error-code-changed"; 2],
            (Breaks, Breaks),
        ),
        (
            |it| {
                it["errors"][3] = json!({ "name": "OddError", "code": -32003, "message": "Odd", "layer": "task" });
            },
            ["error-code-reused"; 2],
            (Breaks, Breaks),
        ),
        (
            |it| it["methods"]["task/list"]["idempotent"] = false.into(),
            ["idempotence-removed", "idempotence-added"],
            (Breaks, Safe),
        ),
        (
            |it| it["methods"]["task/list"]["layer"] = "app".into(),
            ["layer-changed"; 2],
            (Safe, Safe),
        ),
        (
            |it| it["requestIds"] = json!(["integer", "string"]),
            ["request-ids-changed"; 2],
            (Safe, Breaks),
        ),
    ];
    for (edit, [rule, reverse], (old, new)) in rows {
        let (forwards, backwards) =
            (checked_diff(&bundle(), &edited(edit)), checked_diff(&edited(edit), &bundle()));
        assert_eq!(
            (forwards.findings().len(), forwards.findings()[0].rule, verdicts(&forwards)),
            (1, rule, (old, new)),
            "{forwards}"
        );
        assert_eq!(
            (backwards.findings()[0].rule, verdicts(&backwards)),
            (reverse, (new, old)),
            "{backwards}"
        );
    }
}

#[test]
fn the_verdict_follows_who_reads_the_value() {
    for (definition, expected, role) in [
        ("TaskListParams", (Safe, Breaks), "params of task/list"),
        ("TaskListResult", (Breaks, Safe), "result of task/list"),
        ("TaskCreateParams", (Breaks, Safe), "params of task/create"),
        ("TaskCreateResult", (Safe, Breaks), "result of task/create"),
        ("TaskFailedParams", (Breaks, Safe), "params of task/failed"),
        ("HookBlockedErrorData", (Breaks, Safe), "data of HookBlockedError"),
    ] {
        let diff = checked_diff(
            &bundle(),
            &edited(|it| {
                it["definitions"][definition]["properties"]["note"] = json!({ "type": "string" });
            }),
        );
        let [finding] = diff.findings() else { panic!("{diff}") };
        let witness =
            finding.old_clients.witness.as_ref().or(finding.new_clients.witness.as_ref()).unwrap();
        assert_eq!((verdicts(&diff), witness.role.as_str()), (expected, role));
    }
}

#[test]
fn a_change_to_a_shared_type_is_reported_once_with_all_that_reach_it() {
    let diff = checked_diff(
        &bundle(),
        &edited(|it| drop(it["definitions"]["Part"]["anyOf"].as_array_mut().unwrap().remove(1))),
    );
    assert_eq!(places(&diff), ["variant-removed Part(image)"]);
    let finding = &diff.findings()[0];
    assert_eq!(
        finding.methods,
        [
            "dispatch/authorize",
            "dispatch/request",
            "messages/authorize",
            "messages/list",
            "messages/received",
            "messages/send"
        ]
    );
    assert_eq!(finding.old_clients.callers, ["agentClient", "server", "taskMaster"]);
    assert!(finding.new_clients.callers.contains(&"notifications".to_owned()));

    let widened = edited(|it| {
        it["definitions"]["AgentStatus"]["enum"].as_array_mut().unwrap().push("x".into());
    });
    assert_eq!(places(&checked_diff(&bundle(), &widened)), ["enum-value-added AgentStatus"]);

    let narrowed = edited(|it| it["definitions"]["DispatchId"]["format"] = "uri".into());
    assert_eq!(places(&checked_diff(&bundle(), &narrowed)), ["format-changed DispatchId"]);
}

#[test]
fn renames_inlining_reordering_and_descriptions_change_nothing_on_the_wire() {
    let cosmetic = edited(|it| {
        *it = it
            .to_string()
            .replace("TaskStatus", "Phase")
            .replace("NotFoundError", "MissingError")
            .replace("agentClient", "agent")
            .parse()
            .unwrap();
        let definitions = &mut it["definitions"];
        definitions["TaskCloseResult"]["properties"]["task"] = definitions["Task"].clone();
        definitions["Part"]["anyOf"].as_array_mut().unwrap().reverse();
        definitions["Login"]["anyOf"].as_array_mut().unwrap().reverse();
        definitions["Task"]["required"].as_array_mut().unwrap().reverse();
        definitions["Phase"] = json!({ "oneOf": [{ "const": "closed", "description": "Over." }, { "enum": ["failed", "active", "waiting"] }] });
        definitions["Task"]["properties"]["endedAt"] =
            json!({ "type": ["null", "string"], "format": "date-time" });
    });
    assert_eq!(
        checked_diff(&bundle(), &cosmetic).to_string(),
        "Nothing has changed on the wire.\n"
    );
}

#[test]
fn a_recursive_type_is_compared_to_its_end() {
    let tree = |most: u32| {
        let (node, branch) =
            (json!({ "$ref": "#/definitions/Node" }), json!({ "$ref": "#/definitions/Branch" }));
        let definitions = json!({
            "Node": { "type": "object", "required": ["branches"], "properties": { "branches": { "type": "array", "items": branch } } },
            "Branch": { "type": "object", "required": ["to", "weight"], "properties": { "to": node, "weight": { "type": "integer", "maximum": most } } },
        });
        bundle_around(&node, &definitions)
    };
    assert!(checked_diff(&tree(9), &tree(9)).findings().is_empty());
    let diff = checked_diff(&tree(9), &tree(5));
    assert_eq!(
        (places(&diff), verdicts(&diff)),
        (vec!["bound-tightened Branch.weight".to_owned()], (Breaks, Safe))
    );
}

#[test]
fn a_witness_beside_a_recursive_type_is_small() {
    let to = |name: &str| json!({ "$ref": format!("#/definitions/{name}") });
    let object = |members: Value| {
        let required = Vec::from_iter(members.as_object().unwrap().keys());
        json!({ "type": "object", "required": required, "properties": members })
    };
    let operator =
        |n| object(json!({ "op": { "const": n }, "left": to("Expr"), "right": to("Expr") }));
    let arms =
        Vec::from_iter((0..8).map(operator).chain([object(json!({ "op": { "const": "x" } }))]));
    let lists = Value::from_iter(
        (0..6).map(|n| (n.to_string(), json!({ "type": "array", "items": to(&n.to_string()) }))),
    );
    let mut definitions = Value::from_iter((0..6).map(|n| (n.to_string(), object(lists.clone()))));
    definitions["Expr"] = json!({ "anyOf": arms });

    let [old, new] = [200, 100].map(|most| {
        let limit = json!({ "type": "integer", "maximum": most });
        bundle_around(
            &object(json!({ "filter": to("Expr"), "graph": to("0"), "limit": limit })),
            &definitions,
        )
    });
    let witness = checked_diff(&old, &new).findings()[0].old_clients.witness.clone().unwrap().value;
    let text = witness.as_str();
    assert!(text.contains(r#""limit":101"#) && text.len() < 1000, "{text}");
}

#[test]
fn what_cannot_be_decided_fails_and_a_break_can_be_waived() {
    let new = edited(|it| {
        it["definitions"]["RequestedName"]["pattern"] =
            "^(?:[a-z0-9][a-z0-9_-]{1,30}[a-z0-9])$".into();
    });
    let diff = checked_diff(&bundle(), &new);
    assert_eq!(
        (verdicts(&diff).0, diff.old_clients_work(), diff.needs_higher_version()),
        (Unknown, false, true)
    );

    let elsewhere = diff.clone().waive(&[Waiver::new("pattern-changed", "AgentName")]);
    assert!(!elsewhere.old_clients_work() && elsewhere.to_string().contains("matches nothing"));
    let list = r#"{"format": 1, "waivers": [{"rule": "pattern-changed", "place": "RequestedName", "reason": "Same language"}]}"#;
    assert!(diff.waive(&Waiver::parse_list(list).unwrap()).old_clients_work());

    let raised = new.to_string().replace("2026.529.0", "2026.1001.0").parse().unwrap();
    assert!(!checked_diff(&bundle(), &raised).needs_higher_version());
}

#[test]
fn a_bundles_numbers_keep_their_digits() {
    let around = |schema: &str| -> Bundle {
        let text = bundle_around(&json!({ "title": "" }), &json!({})).document().to_string();
        text.replace(r#"{"title":""}"#, schema).parse().unwrap()
    };
    let wide = around(r#"{"type":"integer","maximum":123456789012345678901234567891}"#);
    for text in [wide.to_string(), wide.to_openrpc(), wide.to_markdown()] {
        assert!(text.contains("123456789012345678901234567891"), "{text}");
    }
    for (old, new, verdict) in [
        (r#"{"enum":[1e21]}"#, r#"{"multipleOf":3}"#, Breaks),
        (r#"{"enum":[3e21]}"#, r#"{"multipleOf":3}"#, Safe),
        (r#"{"enum":[0.3]}"#, r#"{"multipleOf":0.1}"#, Safe),
        (r#"{"const":18446744073709551617}"#, r#"{"const":18446744073709551616}"#, Breaks),
        (r#"{"const":1e2}"#, r#"{"const":100.0}"#, Safe),
    ] {
        let diff = moltzap_protocol::schema::diff(&around(old), &around(new));
        assert_eq!(verdicts(&diff).0, verdict, "{old} {new}\n{diff}");
    }
}

#[test]
fn a_switch_of_type_is_found_at_the_field_and_its_waiver_hides_no_change_of_a_type() {
    let version = |name_type: &str, short: u8| {
        let to = |name: &str| json!({ "$ref": format!("#/definitions/{name}") });
        let definitions = json!({
            "Long": { "type": "string", "maxLength": 50 },
            "Short": { "type": "string", "maxLength": short },
            "Params": { "type": "object", "properties": { "name": to(name_type), "code": to("Short") } },
        });
        bundle_around(&to("Params"), &definitions)
    };
    let waivers = [Waiver::new("bound-tightened", "Params.name")];
    let switched = checked_diff(&version("Long", 5), &version("Short", 5));
    assert_eq!(places(&switched), ["bound-tightened Params.name"]);
    assert!(switched.waive(&waivers).old_clients_work());

    let also_changed = checked_diff(&version("Long", 5), &version("Short", 2));
    assert_eq!(places(&also_changed), ["bound-tightened Params.name", "bound-tightened Short"]);
    assert!(!also_changed.waive(&waivers).old_clients_work());
}
