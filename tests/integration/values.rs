//! A value that breaks its schema cannot be built, and the decoder enforces all that the schema says.

use std::collections::{HashMap, HashSet};

use moltzap_protocol::layers::identity::{AgentId, AgentName};
use moltzap_protocol::prelude::*;
use moltzap_protocol::wire::{JsonNumber, MAX_DEPTH};
use moltzap_protocol::{DEFAULT_PAGE_LIMIT, MAX_PAGE_LIMIT};

use crate::support::{ID, accepts, fault};

#[test]
fn an_integer_may_have_any_spelling_but_no_fraction() {
    for json in ["50", "50.0", "5e1", "500E-1"] {
        assert!(accepts::<ListLimit>(json));
        assert_eq!(ListLimit::from_json(json).unwrap(), 50);
    }
    assert!(!accepts::<ListLimit>("50.5"));
}

#[test]
fn integer_ranges_are_in_the_schema() {
    assert!(accepts::<u32>("4294967295") && !accepts::<u32>("4294967296") && !accepts::<u32>("-1"));
    assert!(
        accepts::<Int>("-9007199254740991")
            && !accepts::<Int>("9007199254740992")
            && !accepts::<Int>("9007199254740993")
    );
    assert!(<Int>::try_from(u64::MAX).is_err());
}

#[test]
fn what_the_decoder_refuses_cannot_be_built() {
    for limit in [0, 201] {
        assert!(!accepts::<ListLimit>(&limit.to_string()) && ListLimit::new(limit).is_err());
    }
    assert!(
        ListLimit::try_from(DEFAULT_PAGE_LIMIT).is_ok()
            && ListLimit::try_from(MAX_PAGE_LIMIT).is_ok()
    );
    assert!(!accepts::<AgentId>(r#""bob""#) && "bob".parse::<AgentId>().is_err());
    assert!(!accepts::<AgentName>(r#""Bob""#) && AgentName::try_from("Bob".to_owned()).is_err());
    assert!(AgentName::new("Bob".parse().unwrap()).is_err());

    let mut pair = List::<bool, 1, 2>::from([true]);
    assert!(pair.try_push(true).is_ok() && pair.try_push(true).is_err());
    assert_eq!(fault::<List<bool, 1, 2>>("[true,true,0,0]"), "expected 1 to 2 items, found 4");
}

#[test]
fn length_counts_code_points() {
    assert!(accepts::<Text<2, 2>>(r#""😀😀""#) && accepts::<Text<2, 2>>(r#""e\u0301""#));
    assert!(!accepts::<Text<2, 2>>(r#""😀""#) && !accepts::<Text<2, 2>>(r#""abc""#));
}

#[test]
fn numbers_can_be_branded_with_bounds() {
    brand! { layer = task, name = Share, base = Float, min = -0.5, max = 1 }
    brand! { layer = task, name = Stars, base = Int<1, 5> }
    assert!(accepts::<Share>("-0.5") && accepts::<Share>("1") && !accepts::<Share>("-0.6"));
    assert_eq!(fault::<Share>("1.01"), "expected a number of at most 1, found 1.01");
    assert!(Share::try_from(f64::NAN).is_err() && Share::from_json("1e400").is_err());
    assert_eq!(Share::try_from(0.25).unwrap().to_json().unwrap(), "0.25");
    assert!(accepts::<Stars>("5") && !accepts::<Stars>("6") && Stars::try_from(0).is_err());
}

#[test]
fn a_maps_keys_are_checked_and_written_in_order() {
    assert!(
        accepts::<BTreeMap<AgentId, u8>>(&format!(r#"{{"{ID}":1}}"#))
            && !accepts::<BTreeMap<AgentId, u8>>(r#"{"bob":1}"#)
    );
    assert!(!accepts::<BTreeMap<String, u8>>(r#"{"a\nb":"x"}"#));
    let letters: HashMap<String, bool> = ('a'..='f').map(|letter| (letter.into(), true)).collect();
    assert_eq!(
        letters.to_json().unwrap(),
        r#"{"a":true,"b":true,"c":true,"d":true,"e":true,"f":true}"#
    );
}

#[test]
fn a_json_value_cannot_grow_past_the_depth_that_the_stack_holds() {
    let wrap = |inner| JsonValue::array([inner]);
    let deepest = (0..MAX_DEPTH).try_fold(JsonValue::default(), |inner, _| wrap(inner)).unwrap();
    assert_eq!(JsonValue::try_from(serde_json::Value::from(deepest.clone())).unwrap(), deepest);
    assert!(wrap(deepest).is_err());
}

#[test]
fn a_number_that_is_nearly_an_integer_is_not_rounded_to_one() {
    for json in
        ["0.99999999999999999999", "200.0000000000000000001", "1e-400", "4503599627370497.5"]
    {
        assert!(<Int>::from_json(json).is_err(), "{json}");
    }
    assert_eq!(<Int>::from_json("90071992547409910e-1").unwrap(), 9_007_199_254_740_991);
}

#[test]
fn a_free_form_value_keeps_its_numbers() {
    let wide = "[9007199254740993,-9223372036854775808,18446744073709551615,1.0,0.1]";
    let value = JsonValue::from_json(wide).unwrap();
    assert_eq!(value.to_json().unwrap(), wide);
    assert_eq!(serde_json::to_string(&value).unwrap(), wide);
    assert_eq!(serde_json::from_str::<JsonValue>(wide).unwrap().to_string(), wide);
    assert_eq!(JsonValue::try_from(serde_json::Value::from(value)).unwrap().to_string(), wide);

    let wider = "[123456789012345678901234567891,0.10000000000000000001,-0,1E+2]";
    assert_eq!(JsonValue::from_json(wider).unwrap().to_json().unwrap(), wider);
}

#[test]
fn free_form_numbers_compare_by_their_exact_values() {
    let ascending = "-1e21 -9007199254740993 -9007199254740992 -1.5=-15e-1 -1e-30 0=-0=0.0e9 0.1=0.10 \
        0.10000000000000000001 1=1.0=10e-1=0.01E2 9.5 10=1e1 10.5 105=1.05e+2";
    let ranked = ascending.split(' ').enumerate().flat_map(|(rank, equals)| {
        equals.split('=').map(move |text| (rank, text.parse::<JsonNumber>().unwrap()))
    });
    let ranked = Vec::from_iter(ranked);
    for ((a_rank, a), (b_rank, b)) in ranked.iter().flat_map(|a| ranked.iter().map(move |b| (a, b)))
    {
        assert_eq!((a.cmp(b), a == b), (a_rank.cmp(b_rank), a_rank == b_rank), "{a} and {b}");
    }
    let distinct = HashSet::<_>::from_iter(ranked.iter().map(|(_, number)| number));
    assert_eq!(distinct.len(), ascending.split(' ').count());
}
