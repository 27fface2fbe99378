//! The decoder's shortcuts give the verdicts of its long way.

use moltzap_protocol::dsl::*;
use moltzap_protocol::rpc::Frame;
use moltzap_protocol_pattern::Pattern;

declare! {
    rpc! { method = "a", params = { method: String }, result = () }
    rpc! { method = "b", params = { method: String }, result = () }
    rpc! { method = "c", params = { n: u8 }, result = () }
}
protocol! {}

#[test]
fn a_wrong_guess_at_a_late_method_changes_nothing() {
    for inner in ["a", "b", "c", "none"] {
        for end in
            [r#""method":"a""#, r#""method" : "a""#, r#""method":"\u0061""#, r#""\u006dethod":"a""#]
        {
            let text =
                format!(r#"{{"params":{{"method":"{inner}"}},{end},"id":1,"jsonrpc":"2.0"}}"#);
            let Ok(Frame::Request(request)) = decode_client_inbound(&text) else {
                panic!("{text}")
            };
            assert_eq!(request.call, ClientCall::A(AParams::new(inner.into())));
        }
    }
}

#[test]
fn an_integer_is_read_alike_in_every_spelling_and_at_every_length() {
    for digits in 1..=20 {
        let text = "9".repeat(digits);
        assert_eq!(u64::from_json(&text).ok(), text.parse().ok());
        assert_eq!(u64::from_json(&format!("{text}.0")).ok(), text.parse().ok());
    }
    assert_eq!(Vec::<u8>::from_json("[0,10,1e1,255]").unwrap(), [0, 10, 10, 255]);
    assert!(["01", "00", "256", "1.5", "1e", ""].iter().all(|text| u8::from_json(text).is_err()));
}

#[test]
fn a_stranger_is_found_at_any_place_of_a_long_run() {
    for source in ["^0x[0-9a-f]{70}$", "^0x([1-9a-f]+[0-9a-f]*|0)$", "^0x[02468ac-f1]*$"] {
        let (ours, theirs) = (Pattern::new(source).unwrap(), regress::Regex::new(source).unwrap());
        for (at, stranger) in
            (0..=70).flat_map(|at| ['/', '0', ':', '`', 'g', 'é', 'f'].map(|it| (at, it)))
        {
            let text = format!(
                "0x{}{stranger}{}",
                "f".repeat(at),
                "f".repeat(69_usize.saturating_sub(at))
            );
            assert_eq!(ours.is_match(&text), theirs.find(&text).is_some(), "{source} {text}");
        }
    }
}
