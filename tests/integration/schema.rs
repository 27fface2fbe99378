use moltzap_protocol::catalog::Protocol as MoltZap;
use moltzap_protocol::layers::app::{DispatchAuthorizeParams, LeaseRecord};
use moltzap_protocol::layers::task::{Message, TaskId};
use moltzap_protocol::prelude::*;
use moltzap_protocol::rpc::Protocol;
use moltzap_protocol::schema::{self, Bundle};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

use crate::support::{ID, bundle, validator};

#[test]
fn every_method_type_error_and_catalog_has_a_snapshot() {
    moltzap_protocol::assert_snapshots!(MoltZap, "../protocol/snapshots");
}

#[test]
fn each_catalog_has_its_size() {
    let catalogs = MoltZap::INFO.catalogs();
    let sizes: Vec<_> = catalogs.iter().map(|it| (it.name(), it.methods().len())).collect();
    assert_eq!(
        sizes,
        [
            ("agentClient", 23),
            ("notifications", 15),
            ("server", 31),
            ("taskCallback", 3),
            ("taskMaster", 31)
        ]
    );
}

#[test]
fn every_method_is_documented() {
    let bundle = bundle();
    for section in ["methods", "notifications"] {
        for (name, entry) in bundle.as_value()[section].as_object().unwrap() {
            assert!(entry["description"].is_string(), "{name}");
        }
    }
}

#[test]
fn schemars_agrees_with_the_bundle() {
    fn agrees<T: JsonSchema>() {
        let definitions = &bundle().as_value()["definitions"].clone();
        let mut derived: Value = serde_json::from_str(
            &serde_json::to_string(&schemars::schema_for!(T))
                .unwrap()
                .replace("#/$defs/", "#/definitions/"),
        )
        .unwrap();
        let root = derived.as_object_mut().unwrap();
        let (title, nested) = (root.remove("title").unwrap(), root.remove("$defs").unwrap());
        root.remove("$schema");
        assert_eq!(derived, definitions[title.as_str().unwrap()]);
        for (name, schema) in nested.as_object().unwrap() {
            assert_eq!(*schema, definitions[name], "{name}");
        }
    }
    agrees::<Message>();
    agrees::<LeaseRecord>();
    agrees::<DispatchAuthorizeParams>();
}

#[test]
fn our_types_nest_in_a_users_schema_beside_one_of_the_same_name() {
    mod own {
        #[derive(schemars::JsonSchema)]
        pub struct TaskId(#[allow(dead_code)] pub bool);
    }
    #[derive(JsonSchema)]
    #[allow(dead_code)]
    struct Row {
        ours: List<TaskId, 1>,
        theirs: own::TaskId,
    }
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Row>();
    let validator = validator(schema.as_value());
    assert!(validator.is_valid(&json!({ "ours": [ID], "theirs": true })));
    assert!(!validator.is_valid(&json!({ "ours": [true], "theirs": true })));
    assert!(!validator.is_valid(&json!({ "ours": [ID], "theirs": ID })));
}

#[test]
fn two_types_of_one_name_are_an_error_that_names_both() {
    mod a {
        use moltzap_protocol::prelude::*;
        entity! { layer = identity, name = Config, fields = { on: bool } }
    }
    mod b {
        use moltzap_protocol::prelude::*;
        entity! { layer = task, name = Config, fields = { level: u8 } }
    }
    entity! { layer = task, name = Forwards, fields = { a: a::Config, b: b::Config } }
    entity! { layer = task, name = Backwards, fields = { b: b::Config, a: a::Config } }
    let error = schema::of::<Forwards>().unwrap_err();
    assert_eq!(error, schema::of::<Backwards>().unwrap_err());
    assert!(
        error.to_string().contains("::a::Config` and `")
            && error.to_string().contains("::b::Config`"),
        "{error}"
    );
}

#[test]
fn a_doc_comment_on_an_enums_value_changes_only_the_description() {
    string_enum! { layer = task, name = Bare, values = ["on", "off"] }
    string_enum! { layer = task, name = Documented, values = [/** Running. */ "on", "off"] }
    let mut documented = schema::of::<Documented>().unwrap();
    assert_eq!(
        documented.as_object_mut().unwrap().remove("description").unwrap(),
        "- `on`: Running."
    );
    assert_eq!(documented, schema::of::<Bare>().unwrap());
}

#[test]
fn a_default_that_its_brand_refuses_is_an_error() {
    brand! { layer = task, name = Stars, base = Int<1, 5> }
    entity! { layer = task, name = Review, fields = { #[wire(default = 6)] stars: Option<Stars> } }
    assert_eq!(
        schema::of::<Review>().unwrap_err().to_string(),
        "/definitions/Review: the default of `stars` is invalid: expected an integer from 1 to 5, found 6"
    );
}

#[test]
fn a_bundle_reads_back_whole_however_it_was_saved() {
    let text = bundle().to_string();
    assert_eq!(
        format!("\u{feff}{}", text.replace('\n', "\r\n")).parse::<Bundle>().unwrap().to_string(),
        text
    );
    let extended = text.replacen("\"name\"", "\"x-team\": [1], \"name\"", 1);
    assert_eq!(extended.parse::<Bundle>().unwrap().as_value()["x-team"], json!([1]));
}

#[test]
fn a_bad_bundle_gets_a_message_with_the_place_and_the_cause() {
    let fault = |pointer: &str, value: Value| {
        let mut document = bundle().as_value().clone();
        *document.pointer_mut(pointer).unwrap() = value;
        document.to_string().parse::<Bundle>().unwrap_err().to_string()
    };
    assert_eq!(
        fault("/format", json!(3)),
        "/format: format 3 is newer than this release reads (2); upgrade to read it"
    );
    assert_eq!(
        fault("/definitions/Task/properties/id", json!({ "$ref": "#/definitions/Gone" })),
        "/definitions/Task/properties/id/$ref: dangling reference: there is no definition \"Gone\""
    );
    assert_eq!(
        fault("/methods/task~1list/sender", json!(1)),
        "/methods/task~1list/sender: expected \"client\", \"server\" or \"both\", found 1"
    );
    assert_eq!(
        fault("/catalogs/server", json!(["x"])),
        "/catalogs/server: there is no method \"x\""
    );
    assert!(
        fault("/definitions/TaskId", json!({ "anyOf": [{ "$ref": "#/definitions/TaskId" }] }))
            .contains("cycle")
    );
    assert!(
        "{\n\"format\": 1,,"
            .parse::<Bundle>()
            .unwrap_err()
            .to_string()
            .starts_with("not JSON, on line 2")
    );
    assert_eq!(
        "{}".parse::<Bundle>().unwrap_err().to_string(),
        "this is not a bundle: it has no `format`"
    );
}
