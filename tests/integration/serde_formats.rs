//! Declared types in serde's other formats, where a value may not say what it is.

use std::collections::HashMap;

use moltzap_protocol::layers::task::Part;
use moltzap_protocol::prelude::*;
use serde::de::DeserializeOwned;

brand! { layer = task, name = Seat, base = Int<1, 99> }
brand! { layer = task, name = Pin, base = Int<0, 9999>, secret }
entity! { layer = task, name = Listener, fields = { port: u16 } }
entity! { layer = task, name = Row, fields = { zip: Text<5, 5>, count: u8, share: Option<Float>, open: Nullable<bool> } }
entity! { layer = task, name = Config, fields = { listeners: Vec<Listener>, main: Listener, part: Part, any: JsonValue } }
tagged! { layer = task, name = Filter, tag = "by", variants = { Zip { value: String }, Count { value: u8 } } }

fn rows<T: DeserializeOwned>(table: &str) -> Result<Vec<T>, csv::Error> {
    csv::Reader::from_reader(table.as_bytes()).deserialize().collect()
}

#[test]
fn toml_is_written_and_read() {
    assert_eq!(toml::to_string(&Listener::new(80)).unwrap(), "port = 80\n");
    let json = r#"{"listeners":[{"port":1},{"port":2}],"main":{"port":3},"part":{"type":"text","text":"a"},"any":{"b":[1,0.5]}}"#;
    let config = Config::from_json(json).unwrap();
    assert_eq!(toml::from_str::<Config>(&toml::to_string(&config).unwrap()).unwrap(), config);
    assert!(toml::from_str::<Listener>("port = '80'").is_err());
}

#[test]
fn a_null_is_not_dropped_by_a_format_that_has_none() {
    assert!(toml::to_string(&JsonValue::from_json(r#"{"a":null}"#).unwrap()).is_err());
}

#[test]
fn a_query_string_is_read_as_its_types_but_json_stays_strict() {
    assert_eq!(serde_urlencoded::from_str("port=80"), Ok(Listener::new(80)));
    assert_eq!(serde_urlencoded::to_string(Listener::new(80)).unwrap(), "port=80");
    assert_eq!(serde_urlencoded::from_str("by=zip&value=007"), Ok(Filter::zip("007".into())));
    assert_eq!(serde_urlencoded::from_str("by=count&value=007"), Ok(Filter::count(7)));
    let too_high = serde_urlencoded::from_str::<Listener>("port=65536").unwrap_err();
    assert_eq!(too_high.to_string(), "/port: expected an integer from 0 to 65535, found 65536");
    let quoted = serde_json::from_str::<Listener>(r#"{"port":"80"}"#).unwrap_err();
    assert_eq!(quoted.to_string(), "/port: expected an integer, found a string");
}

#[tokio::test]
async fn a_path_segment_is_read_as_its_type() {
    let echo = async |axum::extract::Path(limit): axum::extract::Path<ListLimit>| limit.to_string();
    let (listener, url) = crate::net::lab::listener().await;
    tokio::spawn(
        axum::serve(listener, axum::Router::new().route("/{limit}", axum::routing::get(echo)))
            .into_future(),
    );
    assert_eq!(crate::net::raw::http(&url, "GET /5", "").await, (200, "5".to_owned()));
    assert_eq!(crate::net::raw::http(&url, "GET /500", "").await.0, 400);
}

#[test]
fn a_csv_row_is_an_entity_and_an_empty_cell_is_absent_or_null() {
    let read = rows::<Row>("count,zip,share,open\n7,01234,0.5,true\n8,10000,,\n").unwrap();
    assert_eq!(
        read.to_json().unwrap(),
        r#"[{"zip":"01234","count":7,"share":0.5,"open":true},{"zip":"10000","count":8,"open":null}]"#
    );
    assert_eq!(rows::<(Text, Seat)>("zip,seat\n01234,7").unwrap()[0].0, "01234");
}

#[test]
fn a_branded_number_can_be_the_key_of_a_users_map() {
    let seats = BTreeMap::from([(Seat::try_from(7).unwrap(), true)]);
    let (text, value) =
        (serde_json::to_string(&seats).unwrap(), serde_json::to_value(&seats).unwrap());
    assert_eq!(text, r#"{"7":true}"#);
    assert_eq!(serde_json::from_str::<BTreeMap<Seat, bool>>(&text).unwrap(), seats);
    assert_eq!(serde_json::from_value::<BTreeMap<Seat, bool>>(value).unwrap(), seats);
    assert!(serde_json::from_str::<HashMap<Seat, bool>>(r#"{"100":true}"#).is_err());
}

#[test]
fn no_format_quotes_a_secret() {
    entity! { layer = task, name = Card, fields = { pin: Pin } }
    for message in [
        serde_json::from_str::<Card>(r#"{"pin":"4711"}"#).unwrap_err().to_string(),
        serde_json::from_str::<BTreeMap<Pin, bool>>(r#"{"4711.5":true}"#).unwrap_err().to_string(),
        serde_urlencoded::from_str::<Card>("pin=47110").unwrap_err().to_string(),
        toml::from_str::<Card>("pin = '4711'").unwrap_err().message().to_owned(),
    ] {
        assert!(!message.contains("4711"), "{message}");
    }
}
