//! Each form of the DSL, on values that show what sets it apart.

use std::collections::BTreeMap;

use moltzap_protocol::rpc::{Codec, Limits};
use moltzap_protocol::wire::{Int, Invalid, JsonValue, RawJson, Unlisted, Wire};
use serde_json::json;

use every_form::*;

fn fault<T: Wire>(text: &str) -> String {
    T::from_json(text).unwrap_err().to_string()
}

/// What `text` is written as, once it has been read.
fn rewritten<T: Wire>(text: &str) -> String {
    T::from_json(text).unwrap().to_json().unwrap()
}

fn is_kept<T: Wire>(text: &str) -> bool {
    rewritten::<T>(text) == text
}

#[test]
fn an_open_object_ignores_or_keeps_other_members() {
    assert_eq!(rewritten::<Hover>(r#"{"z":[1],"contents":"a"}"#), r#"{"contents":"a"}"#);
    assert!(is_kept::<Tool>(r#"{"name":"a","x":9007199254740993,"y":{}}"#));
    assert_eq!(
        fault::<Scores>(r#"{"best":1,"ann":"x"}"#),
        "/ann: expected an integer, found a string"
    );
}

#[test]
fn a_kept_member_never_repeats_a_declared_name() {
    let mut tool = Tool::new("a".into());
    tool.extra.extend(["name", "title", "x"].map(|key| (key.to_owned(), JsonValue::from(1))));
    assert_eq!(tool.to_json().unwrap(), r#"{"name":"a","x":1}"#);
}

#[test]
fn a_flattened_object_shares_its_members_with_the_outer_one() {
    assert_eq!(
        rewritten::<HoverAt>(r#"{"token":2,"column":1,"line":0}"#),
        r#"{"line":0,"column":1,"token":2}"#
    );
    assert_eq!(
        fault::<HoverAt>(r#"{"line":0}"#),
        r#"/column: expected the required member "column", found nothing"#
    );
    assert!(
        fault::<HoverAt>(r#"{"line":0,"column":1,"z":1}"#).contains(r#"the unknown member "z""#)
    );
}

#[test]
fn a_flattened_union_takes_the_variant_that_fits_the_whole_object() {
    let wide = Transaction::from_json(r#"{"hash":"h","price":1,"tip":2}"#).unwrap();
    assert!(matches!(wide.fee, Fee::Tipped { price: 1, tip: 2 }));
    // The key of a variant that was not chosen is one of the others.
    assert!(is_kept::<KeptTransaction>(r#"{"hash":"h","price":1,"tip":"none"}"#));
    assert_eq!(
        fault::<Transaction>(r#"{"hash":"h","price":1,"blob":1}"#),
        "/blob: expected no such member, found one"
    );
}

#[test]
fn an_open_enum_keeps_a_value_that_can_be_no_listed_one() {
    assert!(is_kept::<Kind>(r#""source.fix""#) && is_kept::<Tag>("7"));
    assert_eq!(Kind::from_json(r#""quickfix""#).unwrap(), Kind::Quickfix);
    assert!(
        matches!("other".parse(), Ok(Kind::Other))
            && matches!("x".parse(), Ok(Kind::Unknown(it)) if *it == "x")
    );
    assert!(
        Unlisted::<Kind>::new("quickfix").is_err()
            && Unlisted::<Tag, Int>::new(Int::of::<1>()).is_err()
    );
    assert_eq!(fault::<Severity>("3"), "expected one of -1, 1, 2, found 3");
    assert_eq!((Severity::from_json("2.0").unwrap() as i64, Tag::Old.value()), (2, 1));
}

#[test]
fn a_known_tag_never_falls_through_to_the_fallback() {
    assert!(
        is_kept::<Content>(r#"{"type":"video","url":"u"}"#)
            && is_kept::<Elicit>(r#"{"mode":"x","message":"m","y":1}"#)
    );
    for text in [r#"{"type":"text","url":"u"}"#, r#"{"url":"u", "type": "text"}"#] {
        assert!(fault::<Content>(text).contains(r#"the unknown member "url""#));
    }
    assert!(fault::<Elicit>(r#"{"mode":"x"}"#).starts_with("/message"));
}

#[test]
fn a_variant_wraps_a_type_whether_or_not_that_has_the_tag() {
    assert!(
        is_kept::<Content>(r#"{"type":"image","data":"SGk="}"#)
            && is_kept::<Content>(r#"{"type":"at","line":1,"column":2}"#)
    );
    assert_eq!(format!("{:?}", Block::from_json("7").unwrap()), "Number(7)");
}

#[test]
fn a_union_takes_the_first_variant_that_fits_and_names_the_closest() {
    assert!(
        matches!(Block::from_json(r#""latest""#), Ok(Block::Tag(_)))
            && matches!(Block::from_json(r#""0xff""#), Ok(Block::Hash(_)))
    );
    assert!(
        matches!(Results::from_json("[]"), Ok(Results::Hashes(_)))
            && matches!(Results::from_json(r#"[{"contents":""}]"#), Ok(Results::Logs(_)))
    );
    assert_eq!(fault::<Block>("true"), "expected a string or a number, found a boolean");
    assert_eq!(
        fault::<Results>(r#"[{"contents":1}]"#),
        "/0/contents: expected a string, found a number; the closest variant is `Logs`"
    );
    assert!(["null", "1", "[1,2]"].into_iter().all(is_kept::<OneOrMany<u8>>));
}

#[test]
fn a_variant_that_has_its_members_is_closer_than_one_that_lacks_some() {
    use moltzap_protocol::dsl::*;
    string_enum! { name = MarkupKind, values = ["plain"] }
    union! { name = Marked, variants = { Text(String), Code { language: String, value: String, .. } } }
    union! { name = Contents, variants = { Markup { kind: MarkupKind, value: String, .. }, Marked(Marked) } }

    let fault = Contents::from_json(r#"{"kind":"html","value":""}"#).unwrap_err();
    assert_eq!(fault.path(), "/kind");
}

/// Both variants read all that lies within before one of them fails.
fn nest(levels: usize, core: &str) -> String {
    format!("{}{core}{}", r#"{"inner":"#.repeat(levels), r#","mark":"s"}"#.repeat(levels))
}

#[test]
fn nested_unions_take_no_exponential_time() {
    assert!(Nest::from_json(&nest(120, r#"{"mark":1}"#)).is_ok());
    assert!(fault::<Nest>(&nest(120, r#"{"mark":true}"#)).starts_with(&"/inner".repeat(120)));
    let flattened = format!("{}{{}}{}", r#"{"next":"#.repeat(100), r#","also":1}"#.repeat(100));
    assert!(is_kept::<Chain>(&flattened));
}

#[test]
fn unions_that_would_read_a_long_text_again_and_again_meet_a_limit() {
    let long = format!(r#"{{"mark":"{}"}}"#, "x".repeat(100_000));
    assert!(Nest::from_json(&nest(20, &long)).is_ok());
    assert!(fault::<Nest>(&nest(120, &long)).contains("within 32 readings of the text"));
}

#[test]
fn flattened_unions_fit_a_small_stack_at_the_default_depth_and_never_overflow_it() {
    let read = |levels: usize| {
        let text = format!("{}{{}}{}", r#"{"next":"#.repeat(levels), "}".repeat(levels));
        let codec = Codec::<Protocol>::with_limits(Limits::new().with_max_depth(512));
        let chain: Chain = codec.decode_result(&text)?.parse()?;
        assert!(chain.clone() == chain && RawJson::of(&chain).as_str() == text);
        Ok::<_, Invalid>(())
    };
    let thread =
        std::thread::Builder::new().stack_size(2 << 20).spawn(move || [read(128), read(510)]);
    let [usual, deepest] = thread.unwrap().join().unwrap();
    assert_eq!(usual, Ok(()));
    // An optimised build has room for it.
    assert!(deepest.err().is_none_or(|fault| fault.expected().ends_with("1 MiB of stack")));
}

#[test]
fn wide_integers_and_bounds_are_exact() {
    assert!(
        is_kept::<u64>("18446744073709551615")
            && is_kept::<i64>("-9223372036854775808")
            && is_kept::<Gas>("18446744073709551614")
    );
    assert_eq!(
        fault::<Gas>("18446744073709551615"),
        "expected a number below 18446744073709551615, found 18446744073709551615"
    );
    assert!(
        u64::from_json("18446744073709551616").is_err()
            && Int::<0, { i64::MAX }>::from_json("9007199254740993").is_ok()
    );
    assert!(
        is_kept::<Price>("0.3")
            && fault::<Price>("0.35").contains("a multiple of 0.1")
            && fault::<Price>("0").contains("above 0")
    );
}

#[test]
fn containers_keep_their_rules() {
    let sundry = |member: &str| {
        Sundry::from_json(&format!("{{{member}}}")).map(drop).map_err(|it| it.to_string())
    };
    assert_eq!(
        sundry(r#""pair":[1,"a"],"nothing":null,"bytes":"SGk=","unique":[1,2],"few":{"a":1}"#),
        Ok(())
    );
    assert_eq!(sundry(r#""pair":[1]"#).unwrap_err(), "/pair: expected exactly 2 items, found 1");
    assert_eq!(
        sundry(r#""unique":[1,1.0]"#).unwrap_err(),
        "/unique/1: expected each item once, found one that stands earlier too"
    );
    assert_eq!(sundry(r#""few":{}"#).unwrap_err(), "/few: expected 1 to 2 members, found 0");
    assert!(sundry(r#""bytes":"SGl=""#).is_err());
}

#[test]
fn unique_items_that_differ_only_in_what_is_ignored_are_one_item() {
    type Hovers = moltzap_protocol::wire::UniqueList<Hover>;
    assert_eq!(
        rewritten::<Hovers>(r#"[{"contents":"a","x":1},{"contents":"a","x":2}]"#),
        r#"[{"contents":"a"}]"#
    );
    assert!(
        fault::<Hovers>(r#"[{"contents":"a","x":1},{"x":1,"contents":"a"}]"#).starts_with("/1:")
    );
}

#[test]
fn literals_take_any_spelling_and_defaults_are_filled_in() {
    assert_eq!(
        rewritten::<Settings>(r#"{"VERSION":2.0,"IS_ON":true,"GAP":null}"#),
        r#"{"VERSION":2,"IS_ON":true,"GAP":null,"PAGE_SIZE":20,"TAGS":[]}"#
    );
    assert_eq!((Settings::new().page_size, Settings::new().with_page_size(5).page_size), (20, 5));
    assert_eq!(fault::<Settings>(r#"{"VERSION":25}"#), "/VERSION: expected 2, found 25");
    assert_eq!(fault::<Settings>(r#"{"IS_ON":"true"}"#), "/IS_ON: expected true, found a string");
}

#[test]
fn positional_params_may_end_early_or_come_by_name() {
    let params = BalanceGetParams::new("0xff".parse().unwrap());
    assert_eq!(params.to_json().unwrap(), r#"["0xff"]"#);
    assert_eq!(params.with_full(true).to_json().unwrap(), r#"["0xff",null,true]"#);
    assert!(
        is_kept::<BalanceGetParams>(r#"["0xff",null,true]"#)
            && BalanceGetParams::from_json(r#"["0xff",1,null]"#).is_err()
    );
    assert_eq!(fault::<BalanceGetParams>("[]"), "expected 1 to 3 items, found 0");
    assert_eq!(fault::<BalanceGetParams>("[1]"), "/0: expected a string, found a number");
    assert_eq!(fault::<BalanceGetParams>("{}"), "expected an array, found an object");
    assert_eq!(rewritten::<SubtractParams>(r#"{"subtrahend":1,"minuend":3}"#), "[3,1]");
}

#[test]
fn serde_gives_the_same_values() {
    let value = json!({ "hash": "h", "price": 1, "tip": "none" });
    assert_eq!(json!(serde_json::from_value::<KeptTransaction>(value.clone()).unwrap()), value);
    let at: HoverAt = serde_urlencoded::from_str("line=1&column=2&token=3").unwrap();
    assert_eq!((at.at.column, at.token), (2, Some(3)));
    let wide: BTreeMap<String, Gas> =
        serde_urlencoded::from_str("gas=18446744073709551614").unwrap();
    assert_eq!(json!(wide), json!({ "gas": u64::MAX - 1 }));
}
