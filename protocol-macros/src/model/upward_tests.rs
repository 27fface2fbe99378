//! Which paths count as upward, on small crates that are written to a folder.

use super::graph::Graph;
use super::upward::check_in;
use crate::report::Report;
use crate::source::Scope;

/// The root of each crate, whose layer `account` is the code under test.
const ROOT: &str = r#"
    layers! { base, account: [base], invoice: [account], ship: [base] }
    pub mod account;
    pub mod base { pub struct Money; pub fn round() {} }
    pub mod invoice {
        pub const MAX_LINES: usize = 5;
        pub struct Invoice;
        pub fn vat() {}
        fn hidden() {}
        pub mod lines { pub struct Line; }
        pub use crate::{account::Own, base::{Money, round as core}};
        declare! { brand! { layer = invoice, name = InvoiceId, base = Uuid } }
    }
    pub mod ship { pub fn send() {} }
    pub mod shared { pub use crate::invoice::lines::Line as Row; pub fn tidy() {} }
    pub use {invoice::*, account::*, base::*, ship::send as ship};
    routes!(invoice, ship);
    extern crate self as shop;
"#;

/// The messages for a crate with these files besides its root.
fn complaints(files: &[(&str, &str)]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("lib.rs", ROOT)].iter().chain(files) {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let mut report = Report::default();
    let graph = Graph::parse(
        "base, account: [base], invoice: [account], ship: [base]".parse().unwrap(),
        &mut report,
    );
    check_in(&graph, &Scope::root_at(&folder.path().join("lib.rs")).unwrap(), &mut report);
    let messages = crate::tokens::groups(report.into_tokens())
        .into_iter()
        .map(|it| syn::parse2::<syn::LitStr>(it).unwrap().value());
    messages.map(|it| it.replace(folder.path().to_str().unwrap(), "")).collect()
}

/// Each is one mistake.
const UPWARD: &[&str] = &[
    "pub use crate::invoice::InvoiceId;",
    "use crate::{base::Money, invoice::{lines::{Line}}};",
    "use crate::invoice::*; fn f() { vat(); }",
    "use crate::invoice as bills; fn f() { bills::vat(); bills::vat(); }",
    "use crate::invoice::{self};",
    "use crate as root; fn f() { root::invoice::vat(); }",
    "use crate::r#invoice::Money;",
    "use super::invoice::Invoice; fn f(_: Invoice) {}",
    "use super::*; fn f() { invoice::vat(); }",
    "use super::*; fn f() { vat(); }",
    "use super::*; fn f(_: &Invoice) {}",
    "use super::*; type T = Text<1, { MAX_LINES }>;",
    "use crate::shared::Row;",
    "use crate::shared::*; fn f(_: Vec<Row>) {}",
    "fn f() { crate::shop::invoice::vat(); }",
    "fn f() { crate::vat(); }",
    "fn f() { crate::ship::send(); }",
    "fn f() { use crate::invoice::vat; vat(); }",
    "fn f() { for _ in 0..crate::invoice::MAX_LINES {} }",
    "fn f() { println!(\"{}\", crate::invoice::MAX_LINES); }",
    "fn f() { <crate::invoice::Invoice as Default>::default(); }",
    "fn f() { self::super::invoice::vat(); }",
    "mod inner { fn f() { super::super::invoice::vat(); } }",
    "fn f() { mod inner { use super::super::invoice::vat; } }",
    "macro_rules! m { () => { $crate::invoice::vat() }; }",
    "impl crate::invoice::Taxed for u8 {}",
    "declare! { entity! { layer = account, name = A, fields = { a: Text<1, { crate::invoice::MAX_LINES }> } } }",
    "#[cfg(not(test))] use crate::invoice::vat;",
    "#[cfg(any(test, feature = \"x\"))] use crate::invoice::vat;",
    "#[cfg(test)] fn t<A, B>() where A: Copy, B: Copy {} use crate::invoice::vat;",
    "struct S { #[cfg(test)] a: Map<u8, u8>, b: crate::invoice::Invoice }",
    "fn f() { #[cfg(test)] let a = S { b: 1 }; crate::invoice::vat(); }",
    "#[allow_upward(reason = \"r\")] use crate::invoice::vat; use crate::invoice::Invoice;",
    "use super::*; fn f(invoice: S) { use std::io::prelude::*; assert!(invoice.ok); invoice::vat(); }",
    "use super::*; pub struct W(pub Invoice);",
    "use crate::ship; fn f() { ship::send(); }",
    "cfg_select! { test => {} unix => { use crate::invoice::vat; } _ => {} }",
    "mod invoice {} fn f() { crate::invoice::vat(); }",
    "const C: char = '\"'; use crate::invoice::vat; const D: char = '\"';",
];

const LEGAL: &[&str] = &[
    "use crate::base::{self, *}; fn f() { super::base::round(); crate::shared::tidy(); }",
    "use super::*; fn f() { base::round(); hidden(); }",
    "use super::*; mod invoice { pub fn vat() {} } fn f() { invoice::vat(); self::invoice::vat(); }",
    "mod invoice { pub struct A; } mod inner { use super::invoice::A; }",
    "use super::*; fn f() { mod invoice { pub fn vat() {} } invoice::vat(); }",
    "use super::*; use other::invoice; fn f() { invoice::vat(); ::invoice::vat(); }",
    "use invoice::Invoice; fn f() { other::invoice::vat(); }",
    "use super::*; fn f(invoice: S, vat: fn()) { vat(); invoice.vat(); S { invoice }; }",
    "use super::*; fn vat() {} struct Invoice; fn f(_: Invoice) { vat(); }",
    "use super::*; fn f<Invoice: Default>(_: Invoice) { Invoice::default(); }",
    "use super::*; enum E { Invoice(u8), MAX_LINES } impl T for E { type Invoice = u8; fn vat() {} }",
    "use super::*; fn f(_: impl T<Invoice = u8>) { E::Invoice; Self::vat(); }",
    "use super::*; newtype!(Invoice); fn f() { Invoice::new(); }",
    "use super::*; declare! { rpc! { layer = account, method = \"invoice\", params = { invoice: u8 }, result = {} } } fn f(_: Invoice) {}",
    "use super::*; tagged! { layer = account, name = A, tag = \"t\", variants = { Invoice { vat: u8 } } }",
    "// use crate::invoice::vat;\n/* /* */ crate::invoice::vat() */ /// [`crate::invoice::vat`]\nfn f() {}",
    r##"const S: &str = r#"" crate::invoice::vat"#; const T: &str = stringify!(crate::invoice::vat);"##,
    "#[cfg(test)] mod tests { use crate::invoice::*; } #[cfg(doc)] use crate::invoice::Invoice;",
    "#[cfg(all(unix, test))] pub(crate) use crate::{invoice::vat, ship::send};",
    "#[tokio::test] async fn t() { crate::invoice::vat(); } #[test] fn u() { crate::ship::send(); }",
    "#[cfg(test)] impl<A, B> T<{ 1 }> for S<A, B> { fn f() { crate::invoice::vat(); } }",
    "fn f() { #[cfg(test)] if let S { a } = b { c(); } else { crate::invoice::vat(); } }",
    "fn f() { match a { #[cfg(test)] S { b } if c => crate::invoice::vat(), _ => {} } }",
    "struct S { #[cfg(test)] a: Map<u8, crate::invoice::Invoice> }",
    "#![cfg(test)] use crate::invoice::vat;",
    "entity! { #[cfg(test)] layer = account, name = A, fields = { a: Text<{ crate::invoice::MAX_LINES }> } }",
    "#[moltzap_protocol::allow_upward(reason = \"r\")] use crate::invoice::vat; fn f() { vat(); }",
    "use super::*; macro_rules! m { ($invoice:ident) => { $invoice::vat(); super::invoice::vat() }; }",
    "use crate::{Money, Own}; pub struct Own;",
    "use super::*; define_invoice!(); fn f(_: Invoice) { core::mem::drop(1); }",
    "cfg_select! { test => { use crate::invoice::vat; } _ => {} }",
    "cfg_if! { if #[cfg(not(test))] {} else { use crate::invoice::vat; } }",
    "#[cfg_attr(unix, allow_upward(reason = \"r\"))] use crate::invoice::vat;",
    "use self::a::*; mod a { pub use super::b::*; } mod b { pub use super::a::*; } fn f() { c::d(); }",
];

#[test]
fn each_way_upward_is_one_error() {
    for code in UPWARD {
        let found = complaints(&[("account.rs", code)]);
        assert_eq!(found.len(), 1, "{code}\n{found:#?}");
    }
}

#[test]
fn legal_code_is_never_refused() {
    for code in LEGAL {
        assert_eq!(complaints(&[("account.rs", code)]), [""; 0], "{code}");
    }
}

#[test]
fn submodules_are_followed_into_their_files() {
    let upward = "\u{feff}\r\n  use crate::invoice::vat;\r\n";
    let found = complaints(&[
        (
            "account/mod.rs",
            r#"mod a; #[path = "../far.rs"] mod b; mod c { mod d; } #[cfg(test)] mod tests; #[cfg_attr(test, path = "tests.rs")] mod real; include!("more.rs");"#,
        ),
        ("account/a.rs", "mod deep;"),
        ("account/a/deep.rs", upward),
        ("far.rs", upward),
        ("account/c/d.rs", upward),
        ("account/tests.rs", upward),
        ("account/real.rs", upward),
        ("account/more.rs", upward),
    ]);
    let places = Vec::from_iter(found.iter().map(|it| it.split_once(": ").unwrap().0));
    assert_eq!(
        places,
        [
            "/account/a/deep.rs:2:7",
            "/account/../far.rs:2:7",
            "/account/c/d.rs:2:7",
            "/account/real.rs:2:7",
            "/account/more.rs:2:7"
        ]
    );
}

#[test]
fn no_broken_source_makes_the_check_panic_or_hang() {
    let random = &mut fastrand::Rng::with_seed(1);
    let samples =
        [UPWARD, LEGAL, &["#[path = \"account.rs\"] mod again; include!(\"account.rs\");"]]
            .concat();
    for _ in 0..300 {
        let mut words =
            Vec::from_iter((0..2).flat_map(|_| {
                samples[random.usize(..samples.len())].split_inclusive([' ', ':', '<'])
            }));
        let [from, to] = [(); 2].map(|()| random.usize(..words.len()));
        words[to] = words[from];
        assert!(complaints(&[("account.rs", &words.concat())]).len() <= 20);
    }
}
