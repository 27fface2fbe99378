//! Declarations beside local items that hide the names which generated code might reach for.
#![allow(dead_code, non_camel_case_types, unused_macros)]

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

use layer::only;
use rpckit::dsl::{Text, Uuid};

rpckit::layers! { only }

rpckit::declare! {
    rpckit::brand! { layer = only, name = Id, base = Uuid }
    rpckit::brand! { layer = only, name = Word, base = Text, pattern = "^a" }
    rpckit::string_enum! { layer = only, name = Kind, values = ["ok", "err", "none", "error", "all"] }
    rpckit::tagged! { layer = only, name = Either, tag = "t", variants = { Ok { id: Id }, Err, Type { reader: Word } } }
    rpckit::union! { layer = only, name = Keyed, variants = { A { members: Kind }, B { object: Kind } } }
    rpckit::error! { layer = only, name = Error, code = 1, message = "No", data = { kind: Kind } }
    rpckit::error_set! { name = Set, errors = [Error] }
    rpckit::rpc! { layer = only, method = "match", params = { value: ::core::option::Option<Either> }, result = Keyed, errors = [Error] }
    rpckit::notification! { layer = only, method = "told", params = {} }
}

rpckit::protocol! { modules = [self], default_caller = client, catalogs = { Server = [client], Notification = notifications } }

#[test]
fn it_builds_and_decodes() {
    assert!(
        decode_client_inbound(
            r#"{"jsonrpc":"2.0","id":1,"method":"match","params":{"value":{"t":"err"}}}"#
        )
        .is_ok()
    );
}
