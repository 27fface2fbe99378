//! A secret that is a map's key appears in no error, whichever route finds the fault.

use moltzap_protocol::rpc::{Catalog, Codec, Frame};
use moltzap_protocol::wire::Wire;

use self::api::*;
use crate::support::{nested, request, success};

mod api {
    use {layer::*, moltzap_protocol::dsl::*};

    layers! { vault }
    declare! {
        brand! { layer = vault, name = Token, base = String, secret }
        entity! { layer = vault, name = Uses, fields = { by: BTreeMap<Token, Vec<JsonValue>> } }
        tagged! { layer = vault, name = Late, tag = "type", variants = { A { uses: Uses }, B { uses: Uses } } }
        error! { layer = vault, name = UsedError, code = 1, message = "Used", data = Uses }
        rpc! { layer = vault, method = "audit", params = Uses, result = Uses, errors = [UsedError] }
    }
    protocol! { modules = [self], default_caller = user, catalogs = { User = [user] } }
}

#[test]
fn no_route_names_the_key() {
    let codec = Codec::<Protocol>::new();
    let of_frame = |text: String| match codec.decode_client_inbound(&text) {
        Err(malformed) => format!("{malformed} {malformed:?} {:?}", malformed.reply()),
        Ok(Frame::Success(reply)) => reply.result_of::<Audit>().unwrap_err().to_string(),
        Ok(Frame::Error(reply)) => {
            reply.error.raw_data().unwrap().parse::<Uses>().unwrap_err().to_string()
        }
        Ok(_) => panic!("{text} is taken"),
    };
    for entries in [
        r#""hunter2":[],"hunter2":[]"#.to_owned(),
        r#""hunter2":[nope]"#.to_owned(),
        r#""hunter2":[{"a":1,"a":1}]"#.to_owned(),
        r#""hunter2":7"#.to_owned(),
        format!(r#""hunter2":{}"#, nested(200)),
    ] {
        let uses = format!(r#"{{"by":{{{entries}}}}}"#);
        let result = codec.decode_result(&uses).and_then(|it| it.parse::<Uses>());
        for message in [
            of_frame(request("audit", &uses)),
            of_frame(format!(r#"{{"params":{uses},"jsonrpc":"2.0","id":1,"method":"audit"}}"#)),
            of_frame(success(&uses)),
            of_frame(format!(
                r#"{{"jsonrpc":"2.0","id":1,"error":{{"code":1,"message":"","data":{uses}}}}}"#
            )),
            result.unwrap_err().to_string(),
            User::from_json("audit", &uses).unwrap().unwrap_err().to_string(),
            Late::from_json(&format!(r#"{{"uses":{uses},"type":"b"}}"#)).unwrap_err().to_string(),
            serde_json::from_str::<Uses>(&uses).unwrap_err().to_string(),
        ] {
            assert!(!message.contains("hunter2"), "{message}");
        }
    }
}

#[test]
fn a_protocol_with_no_secret_keys_still_names_a_duplicate() {
    let malformed = moltzap_protocol::decode_server_inbound(&success(r#"{"by":{"a":1,"a":1}}"#));
    assert_eq!(malformed.unwrap_err().path(), "/result/by/a");
}
