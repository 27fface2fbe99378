//! Which snapshots a change touches, and the schemas that stand alone.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use moltzap_protocol::rpc::Protocol;
use moltzap_protocol::schema::assert_snapshots_in;
use serde_json::json;

use crate::support::{ID, bundle};

macro_rules! shop {
    ($module:ident, [$($size:literal),*], $most:literal, $code:literal, {$($param:tt)*}) => {
        mod $module {
            use {layer::*, moltzap_protocol::dsl::*};

            layers! { shop }
            declare! {
                string_enum! { layer = shop, name = Size, values = [$($size),*] }
                entity! { layer = shop, name = Item, fields = { size: Size } }
                error! { layer = shop, name = GoneError, code = $code, message = "Gone", data = { item: Item } }
                rpc! { layer = shop, method = "item/add", params = { item: Item, $($param)* }, result = Item, errors = [GoneError] }
                rpc! { layer = shop, method = "item.Add", name = Again, params = {}, result = { note: Text<1, $most> } }
                notification! { layer = shop, method = "item/added", params = Item }
            }
            protocol! { modules = [self], default_caller = user, catalogs = { User = [user], Event = notifications } }
        }
    };
}

shop!(first, ["s"], 10, 1, {});
shop!(more_sizes, ["s", "m"], 10, 1, {});
shop!(halved_bound, ["s"], 5, 1, {});
shop!(other_code, ["s"], 10, 2, {});
shop!(new_param, ["s"], 10, 1, { gift: Option<bool> });

fn files<P: Protocol>() -> BTreeMap<String, String> {
    let (folder, files) = (tempfile::tempdir().unwrap(), RefCell::new(BTreeMap::new()));
    assert_snapshots_in::<P>(folder.path(), None, |_, name, text| {
        drop(files.borrow_mut().insert(name.into(), text.into()));
    });
    files.into_inner()
}

fn touched<P: Protocol>() -> Vec<String> {
    let (old, new) = (files::<first::Protocol>(), files::<P>());
    BTreeSet::from_iter(old.keys().chain(new.keys()))
        .into_iter()
        .filter(|it| old.get(*it) != new.get(*it))
        .cloned()
        .collect()
}

#[test]
fn there_is_a_file_for_each_method_shared_type_error_and_catalog() {
    let names = Vec::from_iter(files::<first::Protocol>().into_keys()).join(" ");
    assert_eq!(
        names,
        "catalog.notifications catalog.user error.GoneError method.item.Add method.item.add~1 notification.item.added protocol type.Item type.Size"
    );
}

#[test]
fn a_change_to_one_thing_touches_one_file() {
    assert_eq!(touched::<more_sizes::Protocol>(), ["type.Size"]);
    assert_eq!(touched::<halved_bound::Protocol>(), ["method.item.Add"]);
    assert_eq!(touched::<other_code::Protocol>(), ["error.GoneError"]);
    assert_eq!(touched::<new_param::Protocol>(), ["method.item.add~1"]);
}

#[test]
fn one_run_names_every_changed_file_and_every_stale_one() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["method.item.remove.snap", "anothers.snap"] {
        std::fs::write(folder.path().join(name), "").unwrap();
    }
    let run = || {
        assert_snapshots_in::<first::Protocol>(folder.path(), Some(".".as_ref()), |_, name, _| {
            assert!(!name.starts_with("type."));
        });
    };
    let message = *std::panic::catch_unwind(run).unwrap_err().downcast::<String>().unwrap();
    assert!(
        message.contains("type.Item.snap has changed")
            && message.contains("type.Size.snap has changed"),
        "{message}"
    );
    // A run that is told to write deletes the stale file in place of naming it.
    assert_eq!(
        message.contains("method.item.remove.snap"),
        folder.path().join("method.item.remove.snap").exists()
    );
    assert!(!message.contains("anothers") && folder.path().join("anothers.snap").exists());
}

#[test]
fn a_methods_schema_judges_its_frames_with_no_other_file() {
    let schema = bundle().method_schema("messages/send").unwrap().to_value();
    assert!(
        schema["definitions"].get("Part").is_some()
            && schema["definitions"].get("AppManifest").is_none()
    );
    let validator = jsonschema::validator_for(&schema).unwrap();
    let request = |text| json!({ "jsonrpc": "2.0", "id": "1", "method": "messages/send", "params": { "taskId": ID, "conversationId": ID, "parts": [{ "type": "text", "text": text }] } });
    let failure = |code| json!({ "id": "1", "error": { "code": code, "message": "", "data": { "status": 7 } } });
    let frames = [
        request("Hi"),
        request(""),
        json!({ "id": "1", "result": {} }),
        failure(5),
        failure(-32020),
    ];
    assert_eq!(frames.map(|frame| validator.is_valid(&frame)), [true, false, false, true, false]);
    assert!(bundle().method_schema("messages/sned").is_none());
}

#[test]
fn a_catalogs_schema_takes_only_its_own_methods() {
    let close = json!({ "method": "task/close", "params": { "taskId": ID } });
    let takes = |catalog| {
        jsonschema::is_valid(&bundle().catalog_schema(catalog).unwrap().to_value(), &close)
    };
    assert_eq!(["taskMaster", "agentClient", "notifications"].map(takes), [true, false, false]);
}
