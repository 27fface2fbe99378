use std::collections::BTreeSet;
use std::fmt::Debug;

use moltzap_protocol::Codec;
use moltzap_protocol::catalog::{Notification, Protocol as MoltZap, Server, TaskCallback};
use moltzap_protocol::layers::app::{AppManifest, DispatchAuthorizeParams, DispatchesGetResult};
use moltzap_protocol::layers::identity::AgentsListResult;
use moltzap_protocol::layers::network::Login;
use moltzap_protocol::layers::task::{MessagesSendParams, TaskListParams};
use moltzap_protocol::prelude::*;
use moltzap_protocol::rpc::{Catalog, Frame, Protocol, Request};
use moltzap_protocol::schema::{self, graph::Graph};
use moltzap_protocol_testkit::generate::{calls, near_miss, near_miss_calls, valid, valid_json};
use proptest::prelude::Strategy;
use proptest::test_runner::TestError;
use serde::{Serialize, de::DeserializeOwned};

use crate::support::{bundle, for_all, request, runner, validator, validator_at};

brand! { layer = task, name = Share, base = Float, min = 0, max = 1 }
brand! { layer = task, name = Code, base = Text<2, 9>, pattern = r"^(ab|\d)+\.?$" }
tagged! { layer = task, name = Formula, tag = "op", variants = { Sum { left: Box<Formula>, right: Box<Formula> }, Leaf { share: Nullable<Share> } } }
entity! { layer = task, name = Own, fields = { formula: Formula, by_id: BTreeMap<Uuid, Code>, any: JsonValue, more: Vec<Own> } }

#[test]
fn encoding_and_then_decoding_changes_nothing() {
    let codec = Codec::new();
    for_all(
        600,
        (calls::<Server>(), calls::<TaskCallback>(), calls::<Notification>()),
        |(call, callback, notification)| {
            for frame in [
                Frame::Request(Request { id: "1".into(), call }),
                Frame::Notification(notification),
            ] {
                assert_eq!(
                    codec.decode_client_inbound(&codec.encode(&frame).unwrap()).unwrap(),
                    frame
                );
            }
            let frame = Frame::Request(Request { id: "".into(), call: callback });
            assert_eq!(codec.decode_server_inbound(&codec.encode(&frame).unwrap()).unwrap(), frame);
        },
    );
}

#[test]
fn the_decoder_and_the_schemas_agree_on_every_methods_params_and_results() {
    let bundle = bundle();
    for method in MoltZap::INFO.methods() {
        let section = if method.result.is_some() { "methods" } else { "notifications" };
        for (part, shape) in
            [("params", method.params)].into_iter().chain(method.result.map(|it| ("result", it)))
        {
            let schema = validator_at(
                &bundle,
                &format!("/{section}/{}/{part}", method.name.replace('/', "~1")),
            );
            let decode = |json: &serde_json::Value| {
                let raw = json.to_string().parse().unwrap();
                let params = (Server::from_parts(method.name, &raw).map(|it| it.map(drop)))
                    .or(TaskCallback::from_parts(method.name, &raw).map(|it| it.map(drop)))
                    .or(Notification::from_parts(method.name, &raw).map(|it| it.map(drop)));
                if part == "params" { params.unwrap() } else { method.check_result(&raw) }
            };
            for_all(24, (valid_json(shape), near_miss(shape)), |(good, miss)| {
                assert_eq!(
                    (decode(&good), schema.is_valid(&good)),
                    (Ok(()), true),
                    "{} {part}",
                    method.name
                );
                assert_eq!(
                    (decode(&miss.json).unwrap_err().path(), schema.is_valid(&miss.json)),
                    (&*miss.path, false),
                    "{} {part}",
                    method.name
                );
            });
        }
    }
}

/// A schema does not keep the order in which members were declared, and a message may list them.
fn sorted_words(message: impl ToString) -> Vec<String> {
    let mut words = Vec::from_iter(message.to_string().split([' ', ',']).map(str::to_owned));
    words.sort();
    words
}

#[test]
fn serde_and_the_graph_agree_with_both_for_built_in_and_own_types() {
    fn agree<T: Wire + Serialize + DeserializeOwned + Debug>() {
        let schema = validator(&schema::of::<T>().unwrap());
        let (graph, root) = Graph::of_shape(T::SHAPE);
        let by_graph = |json: &serde_json::Value| {
            graph.validate(root, &json.to_string().parse().unwrap()).map_err(sorted_words)
        };
        for_all(80, (valid_json(T::SHAPE), near_miss(T::SHAPE)), |(good, miss)| {
            let value = T::from_json(&good.to_string()).unwrap();
            assert_eq!(serde_json::from_value::<T>(good.clone()).unwrap(), value);
            assert_eq!(serde_json::to_string(&value).unwrap(), value.to_json().unwrap());
            assert!(schema.is_valid(&good) && !schema.is_valid(&miss.json));
            let fault = T::from_json(&miss.json.to_string()).unwrap_err();
            assert_eq!(fault.path(), miss.path);
            assert_eq!(
                (by_graph(&good), by_graph(&miss.json)),
                (Ok(()), Err(sorted_words(&fault)))
            );
            assert_eq!(
                serde_json::from_value::<T>(miss.json).unwrap_err().to_string(),
                fault.to_string()
            );
        });
    }
    agree::<MessagesSendParams>();
    agree::<DispatchAuthorizeParams>();
    agree::<DispatchesGetResult>();
    agree::<AgentsListResult>();
    agree::<AppManifest>();
    agree::<Login>();
    agree::<Own>();
}

#[test]
fn near_misses_of_every_kind_are_refused_in_frames() {
    let seen = std::cell::RefCell::new(BTreeSet::new());
    for_all(3000, near_miss_calls::<Server>(), |(method, miss)| {
        let refusal =
            moltzap_protocol::decode_client_inbound(&request(method.name, &miss.json.to_string()))
                .unwrap_err();
        assert_eq!(refusal.path(), format!("/params{}", miss.path));
        seen.borrow_mut().insert(miss.fault);
    });
    assert_eq!(seen.borrow().len(), 14, "{seen:?}");
}

#[test]
fn a_near_miss_can_be_a_key_and_is_never_two_faults() {
    let keyed = simplest(near_miss(<BTreeMap<Uuid, bool>>::SHAPE), |miss| miss.fault == "bad key");
    assert_eq!(
        <BTreeMap<Uuid, bool>>::from_json(&keyed.json.to_string()).unwrap_err().path(),
        keyed.path
    );

    let schema = validator(&schema::of::<Code>().unwrap());
    for_all(300, near_miss(Code::SHAPE), |miss| {
        assert_eq!(schema.iter_errors(&miss.json).count(), 1);
    });
}

/// The simplest value that `strategy` gives for which `holds`.
fn simplest<T: Debug>(strategy: impl Strategy<Value = T>, holds: impl Fn(&T) -> bool) -> T {
    match runner(2000).run(&strategy, |value| {
        if holds(&value) {
            Err(proptest::test_runner::TestCaseError::fail("found"))
        } else {
            Ok(())
        }
    }) {
        Err(TestError::Fail(_, value)) => value,
        other => panic!("{other:?}"),
    }
}

#[test]
fn values_reach_their_bounds_and_shrink() {
    assert_eq!(
        simplest(valid::<TaskListParams>(), |it| it.limit.is_some_and(|limit| limit == 200))
            .to_json()
            .unwrap(),
        r#"{"limit":200}"#
    );
    assert_eq!(
        simplest(valid::<Text<1, 32768>>(), |text| text.chars().count() == 32768).len(),
        32768
    );
    assert_eq!(
        simplest(valid::<List<bool, 1, 10>>(), |list| list.len() == 10).to_vec(),
        [false; 10]
    );
    assert_eq!(
        simplest(near_miss(<Vec<ListLimit>>::SHAPE), |miss| miss.fault == "too small")
            .json
            .to_string(),
        "[0]"
    );
}
