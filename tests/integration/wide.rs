//! Wide and recursive types, at the limits of a frame, on the stack that a thread has by default.

use std::collections::HashMap;

use moltzap_protocol::prelude::*;
use moltzap_protocol::rpc::{Codec, Limits};
use moltzap_protocol::wire::{MAX_DEPTH, RawJson};

use crate::support::{fault, request};

/// Declares types with a variant or a field for each name.
macro_rules! wide_types {
    ($($Variant:ident)*; $($field:ident)*) => {
        tagged! { layer = task, name = Tree, tag = "t", variants = {
            $($Variant { l: Option<Box<Tree>>, r: Option<Box<Tree>>, name: Option<String> },)*
        } }
        entity! { layer = task, name = Wide, fields = {
            $($field: Option<String>,)*
            boxed: Option<Box<Self>>,
            list: Option<Vec<Nullable<Self>>>,
            sorted: Option<BTreeMap<String, Self>>,
            hashed: Option<HashMap<String, Self>>,
        } }
    };
}

wide_types! {
    V0 V1 V2 V3 V4 V5 V6 V7 V8 V9 V10 V11 V12 V13 V14 V15 V16 V17 V18 V19 V20 V21 V22 V23 V24
    V25 V26 V27 V28 V29 V30 V31 V32 V33 V34 V35 V36 V37 V38 V39;
    f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 f13 f14 f15 f16 f17 f18 f19 f20 f21 f22 f23 f24
    f25 f26 f27 f28 f29 f30 f31 f32 f33 f34 f35 f36 f37 f38 f39 f40 f41 f42 f43 f44 f45 f46 f47
    f48 f49 f50 f51 f52 f53 f54 f55 f56 f57 f58 f59 f60 f61 f62 f63 f64 f65 f66 f67 f68 f69 f70
    f71 f72 f73 f74 f75 f76 f77 f78 f79 f80 f81 f82 f83 f84 f85 f86 f87 f88 f89 f90 f91 f92 f93
    f94 f95 f96 f97 f98 f99 f100 f101 f102 f103 f104 f105 f106 f107 f108 f109 f110 f111 f112
    f113 f114 f115 f116 f117 f118 f119 f120 f121 f122 f123 f124 f125 f126 f127 f128 f129 f130
    f131 f132 f133 f134 f135 f136 f137 f138 f139 f140 f141 f142 f143 f144 f145 f146 f147 f148
    f149 f150 f151 f152 f153 f154 f155 f156 f157 f158 f159 f160 f161 f162 f163 f164 f165 f166
    f167 f168 f169 f170 f171 f172 f173 f174 f175 f176 f177 f178 f179 f180 f181 f182 f183 f184
    f185 f186 f187 f188 f189 f190 f191 f192 f193 f194 f195 f196 f197 f198 f199 f200 f201 f202
    f203 f204 f205 f206 f207 f208 f209 f210 f211 f212 f213 f214 f215 f216 f217 f218 f219 f220
    f221 f222 f223 f224 f225 f226 f227 f228 f229 f230 f231 f232 f233 f234 f235 f236 f237 f238
    f239 f240 f241 f242 f243 f244 f245 f246 f247 f248 f249 f250 f251 f252 f253 f254 f255 f256
    f257 f258 f259 f260 f261 f262 f263 f264 f265 f266 f267 f268 f269 f270 f271 f272 f273 f274
    f275 f276 f277 f278 f279 f280 f281 f282 f283 f284 f285 f286 f287 f288 f289 f290 f291 f292
    f293 f294 f295 f296 f297 f298 f299
}

string_enum! { layer = task, name = Letter, values = [
    "q", "w", "e", "r", "t", "y", "u", "i", "o", "p", "a", "s", "d", "f", "g", "h", "j", "k",
    "l", "z", "x", "c", "v", "b", "n", "m"
] }

/// Decodes, encodes, clones, compares, shows and drops `json`.
fn use_on_a_small_stack<T: Wire>(json: String) {
    let work = move || {
        let codec = Codec::<moltzap_protocol::catalog::Protocol>::with_limits(
            Limits::new().with_max_depth(MAX_DEPTH),
        );
        let value: T = codec.decode_result(&json).unwrap().parse().unwrap();
        assert!(RawJson::of(&value).as_str() == json && value == value.clone());
        assert!(format!("{value:?}").len() > json.len() / 2);
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn many_variants_at_the_greatest_depth() {
    let levels = MAX_DEPTH - 2;
    let json = r#"{"t":"v39","l":"#.repeat(levels) + r#"{"t":"v0"}"# + &"}".repeat(levels);
    use_on_a_small_stack::<Tree>(json);
}

#[test]
fn many_fields_at_the_greatest_depth_within_each_container() {
    for (opening, closing) in [
        (r#"{"f299":"a","boxed":"#, "}"),
        (r#"{"list":[null,"#, "]}"),
        (r#"{"sorted":{"a":"#, "}}"),
        (r#"{"hashed":{"a":"#, "}}"),
    ] {
        let levels = (MAX_DEPTH - 2) / closing.len();
        use_on_a_small_stack::<Wide>(opening.repeat(levels) + "{}" + &closing.repeat(levels));
    }
}

#[test]
fn the_keys_of_a_wide_object_and_the_values_of_a_long_enum_are_found_in_any_order() {
    let wide = Wide::from_json(r#"{"f299":"c","f10" :"b","\u0066\u0032":"a","f3":"d"}"#).unwrap();
    assert_eq!(wide.to_json().unwrap(), r#"{"f2":"a","f3":"d","f10":"b","f299":"c"}"#);
    assert!(
        fault::<Wide>(r#"{"f1":"a","f0":"a","f1":"a"}"#).starts_with("/f1: expected each key once")
    );
    assert!(
        fault::<Wide>(r#"{"f300":"a"}"#)
            .ends_with(r#"and 264 more, found the unknown member "f300""#)
    );

    assert!(Letter::ALL.iter().all(|letter| letter.as_str().parse() == Ok(*letter)));
    assert!("aa".parse::<Letter>().is_err() && format!("{:?}", Letter::Z) == "Z");
}

#[test]
fn a_short_text_cannot_stand_for_any_amount_of_memory() {
    let empties = |count: usize| format!("[{}{{}}]", "{},".repeat(count));
    assert!(<Vec<Wide>>::from_json(&empties(1000)).is_ok());
    let message = fault::<Vec<Wide>>(&empties(1 << 20));
    assert!(message.contains("at most 268435456 bytes of memory"), "{message}");

    let frame = request("agents/lookup", &format!(r#"{{"agentIds":["{}"]}}"#, crate::support::ID));
    let decode = |bytes| {
        moltzap_protocol::Codec::with_limits(Limits::new().with_max_memory(bytes))
            .decode_client_inbound(&frame)
    };
    assert!(decode(16).is_ok());
    assert_eq!(decode(15).unwrap_err().path(), "/params/agentIds/0");
}
