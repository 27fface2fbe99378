//! The three tests that guard a protocol, and one that serves it.

mod server;

#[test]
fn no_layer_imports_upward() {
    trybuild::TestCases::new().compile_fail("tests/upward/*.rs");
}

#[test]
fn every_change_to_the_wire_shows_in_a_snapshot() {
    moltzap_protocol::assert_snapshots!(billing::Protocol);
}

#[test]
fn old_clients_keep_working() {
    moltzap_protocol::schema::assert_compatible::<billing::Protocol>("protocol.json");
}
