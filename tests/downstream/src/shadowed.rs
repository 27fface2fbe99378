//! Declarations beside local items that hide the names which generated code might reach for.
#![allow(dead_code, non_camel_case_types, non_upper_case_globals, unused_macros)]

struct Result;
struct Option;
struct String;
struct Ok;
struct Err;
struct Some;
struct None;
struct Box;
struct Vec;
struct Default;
struct From;
struct Into;
struct Send;
struct Clone;
struct Wire;
struct str;
struct usize;
mod std {}
mod core {}
mod serde {}

/// A constant turns a variable of its name into a pattern, even in a macro's output.
macro_rules! constants {
    ($($name:ident)*) => { $(const $name: u8 = 0;)* };
}
constants! {
    arm base brand connection cx data declared deserializer error f field0 formatter generator handler id
    index info members message method never object other other_field0 params reader serializer state text
    value writer PATTERN
}
const longest: ::core::primitive::usize = 3;

use layer::only;
use rpckit::dsl::{Text, Uuid};

rpckit::layers! { only }

rpckit::declare! {
    rpckit::brand! { layer = only, name = Id, base = Uuid }
    rpckit::brand! { layer = only, name = Word, base = Text, pattern = "^a" }
    rpckit::string_enum! { layer = only, name = Kind, values = ["ok", "err", "none", "error", "all", ALL = "ALL"] }
    rpckit::brand! { layer = only, name = Share, base = rpckit::dsl::Float, min = 0 }
    rpckit::entity! { layer = only, name = Bounded, fields = { longest: Text<1, longest>, _meta: bool, __type_name: bool, in_: bool } }
    rpckit::error! { layer = only, name = BareError, code = 2, message = "No" }
    rpckit::tagged! { layer = only, name = Either, tag = "t", variants = { Ok { id: Id }, Err, Type { reader: Word } } }
    rpckit::union! { layer = only, name = Keyed, variants = { A { members: Kind }, B { object: Kind } } }
    rpckit::error! { layer = only, name = Error, code = 1, message = "No", data = { kind: Kind } }
    rpckit::error_set! { name = Set, errors = [Error] }
    rpckit::rpc! { layer = only, method = "match", params = { value: ::core::option::Option<Either> }, result = Keyed, errors = [Error] }
    rpckit::notification! { layer = only, method = "told", params = {} }
}

mod wine_crate {
    rpckit::declare! { rpckit::rpc! { layer = super::only, method = "pour", params = {}, result = {} } }
}

rpckit::protocol! { modules = [self, wine_crate], default_caller = client, catalogs = { Server = [client], Notification = notifications } }

#[test]
fn it_builds_and_decodes() {
    assert!(
        decode_client_inbound(
            r#"{"jsonrpc":"2.0","id":1,"method":"match","params":{"value":{"t":"err"}}}"#
        )
        .is_ok()
    );
}

#[test]
fn a_variant_may_hide_the_list_of_all_variants() {
    assert_eq!("ALL".parse(), ::core::result::Result::Ok(Kind::ALL));
}

#[test]
fn leading_underscores_travel() {
    let bounded = Bounded::new("abc".parse().unwrap(), true, true, true);
    let json = rpckit::dsl::Wire::to_json(&bounded).unwrap();
    assert_eq!(json, r#"{"longest":"abc","_meta":true,"__typeName":true,"in":true}"#);
}
