//! What the diff makes of a change to each form.

use moltzap_protocol::schema::Bundle;

use crate::support::checked_diff;

/// A test that the step from the first lines to the second has just these findings. Each is its rule,
/// and its verdicts for old clients and for new ones.
macro_rules! step {
    ($name:ident: { $($old:tt)* } => { $($new:tt)* } gives $findings:expr) => {
        mod $name {
            mod old {
                use moltzap_protocol::dsl::*;
                declare! { $($old)* }
                protocol! {}
            }
            mod new {
                use moltzap_protocol::dsl::*;
                declare! { $($new)* }
                protocol! {}
            }

            #[test]
            fn has_its_findings() {
                let expected: &[&str] = &$findings;
                assert_eq!(super::findings::<old::Protocol, new::Protocol>(), expected);
            }
        }
    };
}

fn findings<Old: moltzap_protocol::rpc::Protocol, New: moltzap_protocol::rpc::Protocol>()
-> Vec<String> {
    let diff = checked_diff(&Bundle::of::<Old>().unwrap(), &Bundle::of::<New>().unwrap());
    let shown = diff
        .findings()
        .iter()
        .map(|it| format!("{} {:?} {:?}", it.rule, it.old_clients.verdict, it.new_clients.verdict));
    shown.collect()
}

step!(a_member_of_an_open_result:
    { rpc! { method = "m", params = (), result = { a: u8, .. } } } =>
    { rpc! { method = "m", params = (), result = { a: u8, b: Option<u8>, .. } } }
    gives ["optional-property-added Safe Safe"]);

step!(a_member_of_a_result_that_keeps_others:
    { rpc! { method = "m", params = (), result = { a: u8, ..extra: JsonObject } } } =>
    { rpc! { method = "m", params = (), result = { a: u8, b: u8, ..extra: JsonObject } } }
    gives ["required-property-added Safe Breaks"]);

step!(a_value_of_an_open_enum:
    { int_enum! { name = E, values = [A = 1, ..] } rpc! { method = "m", params = [e: E], result = E } } =>
    { int_enum! { name = E, values = [A = 1, B = 2, ..] } rpc! { method = "m", params = [e: E], result = E } }
    gives []);

step!(a_value_of_a_closed_enum:
    { int_enum! { name = E, values = [A = 1, C = 3] } rpc! { method = "m", params = (), result = E } } =>
    { int_enum! { name = E, values = [A = 1, B = 2, C = 3] } rpc! { method = "m", params = (), result = E } }
    gives ["enum-value-added Breaks Safe"]);

step!(a_variant_of_an_open_union:
    { tagged! { name = U, tag = "t", variants = { A { a: u8 }, .. } } rpc! { method = "m", params = U, result = U } } =>
    { tagged! { name = U, tag = "t", variants = { A { a: u8 }, B { b: u8 }, .. } } rpc! { method = "m", params = U, result = U } }
    gives ["variant-added Safe Safe"]);

step!(a_variant_that_an_open_union_loses:
    { tagged! { name = U, tag = "t", variants = { A, B { b: u8 }, .. } } rpc! { method = "m", params = U, result = () } } =>
    { tagged! { name = U, tag = "t", variants = { A, .. } } rpc! { method = "m", params = U, result = () } }
    gives ["variant-removed Warning Safe"]);

step!(a_variant_that_lacks_what_the_fallback_needs:
    { tagged! { name = U, tag = "t", variants = { A, ..Custom { note: String, .. } } } rpc! { method = "m", params = (), result = U } } =>
    { tagged! { name = U, tag = "t", variants = { A, B { b: u8 }, ..Custom { note: String, .. } } } rpc! { method = "m", params = (), result = U } }
    gives ["variant-added Breaks Safe"]);

step!(params_of_one_type_that_swap_places:
    { rpc! { method = "m", params = [from: u8, to: u8], result = () } } =>
    { rpc! { method = "m", params = [to: u8, from: u8], result = () } }
    gives ["item-moved Breaks Breaks", "item-moved Breaks Breaks"]);

step!(a_positional_param_that_is_renamed:
    { rpc! { method = "m", params = [from: u8], result = () } } =>
    { rpc! { method = "m", params = [source: u8], result = () } }
    gives []);

step!(an_optional_param_at_the_end:
    { rpc! { method = "m", params = [a: u8], result = () } } =>
    { rpc! { method = "m", params = [a: u8, b: Option<u8>], result = () } }
    gives ["bound-loosened Safe Breaks"]);

step!(the_default_of_a_positional_param:
    { rpc! { method = "m", params = [#[wire(default = 1)] a: u8], result = () } } =>
    { rpc! { method = "m", params = [#[wire(default = 2)] a: u8], result = () } }
    gives ["default-changed Warning Warning"]);

step!(an_integer_that_widens:
    { rpc! { method = "m", params = (), result = u32 } } =>
    { rpc! { method = "m", params = (), result = u64 } }
    gives ["bound-loosened Breaks Safe"]);

step!(a_call_that_the_server_may_now_make_too:
    { rpc! { method = "m", params = (), result = () } } =>
    { rpc! { method = "m", caller = [client, server], params = (), result = () } }
    gives ["sender-added Breaks Safe"]);

step!(a_param_that_either_side_sends:
    { rpc! { method = "m", caller = [client, server], params = { a: Int<0, 5> }, result = () } } =>
    { rpc! { method = "m", caller = [client, server], params = { a: Int<0, 9> }, result = () } }
    gives ["bound-loosened Breaks Breaks"]);

step!(a_notification_with_a_calls_name:
    { rpc! { method = "m", params = (), result = () } } =>
    { rpc! { method = "m", params = (), result = () } notification! { method = "m", name = N, caller = client, params = () } }
    gives ["notification-added Safe Breaks"]);

step!(data_that_becomes_required:
    { error! { name = AError, code = 1, message = "A", data = u8 } } =>
    { error! { name = AError, code = 1, message = "A", required_data = u8 } }
    gives ["error-data-now-required Safe Breaks"]);

step!(a_second_error_with_one_code:
    { error! { name = AError, code = 1, message = "A" } } =>
    { error! { name = AError, code = 1, message = "A" } error! { name = BError, code = 1, message = "B", shared_code } }
    gives ["error-added Warning Warning"]);

#[test]
fn a_protocol_that_stops_taking_batches_breaks_its_old_clients() {
    let standard = Bundle::of::<every_form::Protocol>().unwrap();
    let strict =
        standard.to_string().replace(r#""departures": []"#, r#""departures": ["NoBatches"]"#);
    let diff = checked_diff(&standard, &strict.parse().unwrap());
    assert!(!diff.old_clients_work() && diff.new_clients_work(), "{diff}");
}

#[test]
fn a_later_date_is_a_higher_version() {
    let at = |version: &str, params: &str| {
        let bundle = Bundle::of::<every_form::Protocol>().unwrap().to_string();
        bundle.replace("2025-11-25", version).replace("minuend", params).parse::<Bundle>().unwrap()
    };
    let needs_higher =
        |new| checked_diff(&at("2025-06-18", "a"), &at(new, "b")).needs_higher_version();
    assert_eq!(
        ["2025-11-25", "2025-06-18", "2024-11-05", "draft"].map(needs_higher),
        [false, true, true, false]
    );
}
