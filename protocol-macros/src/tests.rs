//! What the macros expand to, and that no input makes one panic.

use proc_macro2::{Group, TokenStream, TokenTree};

const SAMPLES: &[(&str, &str)] = &[
    ("assemble_layers", "{ stock, orders: [stock] }"),
    (
        "rpc",
        r#"/** Voids an order. */ layer = orders, method = "order/void", params = { n: Int<1, 99>, note: Option<String> }, result = Order, errors = [GoneError], idempotent"#,
    ),
    (
        "tagged",
        r#"layer = stock, name = Part<T>, tag = "type", variants = { Empty, Full { #[wire(rename = "v")] value: T } }"#,
    ),
    ("brand", r#"layer = stock, name = Sku, base = Text<3, 8>, pattern = "^[A-Z]+$""#),
    (
        "assemble",
        r#"{ modules = [orders], default_caller = clerk, catalogs = { Clerk = [clerk], Event = notifications } } { orders } { rpc OrderVoid "order/void" orders, error GoneError 1, }"#,
    ),
    (
        "notification",
        r#"layer = a, method = "a/b", name = Told, caller = c, params = { #[cfg(x)] k: "v" }"#,
    ),
    (
        "entity",
        "#[derive(Eq)] layer = a, name = B<T: C>, fields = { #[wire(default = 1)] r#type: Option<Box<Self>>, t: T }",
    ),
    ("layers", "above = [a::layer::All, b::layer::c], d"),
    ("assemble_layers", r#"{ above = [a::layer::All], d } { { All { "1::c" c } } }"#),
    (
        "assemble",
        r#"{ extends = [a], catalogs = { B = [c, d] } } {} { [c] [{ [E] [clients] [c] [catalogs::E] }] [{ ["1"] [] [true] [E] [] [{ rpc F "f" g c } { error H 1 }] }] }"#,
    ),
    ("union", "layer = a, name = B, variants = { C { d: E }, F }"),
    ("string_enum", r#"layer = a, name = B, values = ["c", D = "1"]"#),
    ("error", r#"layer = a, name = B, code = -1, message = "c", data = { d: E }"#),
    ("error_set", "name = A, errors = [b::C, D]"),
    (
        "declare",
        r#"#[cfg(x)] rpc! { layer = a, method = "b", params = {}, result = {} } x::error!(layer = a, name = C, code = 1);"#,
    ),
    (
        "protocol",
        r#"extends = a::b, version = "1", ids = strings, modules = [c::d], catalogs = { E = [f] }"#,
    ),
];

fn expand(name: &str, input: TokenStream) -> TokenStream {
    crate::run(name, quote::quote!(moltzap_protocol #input))
}

#[test]
fn expansions() {
    for (name, input) in &SAMPLES[..5] {
        let file = syn::parse2(expand(name, input.parse().unwrap())).unwrap();
        insta::assert_snapshot!(*name, prettyplease::unparse(&file), input);
    }
}

/// `input` with each token, at any depth, in turn dropped, doubled, made the last, or replaced.
fn mutants(input: &TokenStream) -> Vec<TokenStream> {
    let tokens: Vec<_> = input.clone().into_iter().collect();
    let strays: TokenStream = r#", = : < > # _ self fn r#fn __ é "" "_" "é é" "self" 1e999 99999999999999999999 'a' {} [] ()"#.parse().unwrap();
    let mut all = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let with = |middle: &[TokenTree]| {
            [&tokens[..at], middle, &tokens[at + 1..]].concat().into_iter().collect()
        };
        all.extend([
            with(&[]),
            with(&[token.clone(), token.clone()]),
            tokens[..at].iter().cloned().collect(),
        ]);
        all.extend(strays.clone().into_iter().map(|stray| with(&[stray])));
        if let TokenTree::Group(group) = token {
            all.extend(
                mutants(&group.stream())
                    .into_iter()
                    .map(|it| with(&[Group::new(group.delimiter(), it).into()])),
            );
        }
    }
    all
}

#[test]
fn no_input_makes_a_macro_panic() {
    for (name, input) in SAMPLES {
        for mutant in mutants(&input.parse().unwrap()) {
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                expand(name, mutant.clone())
            }));
            assert!(outcome.is_ok(), "{name}! {{ {mutant} }}");
        }
    }
}
