//! The reader of meta models of LSP.
#![no_main]

mod specs;

libfuzzer_sys::fuzz_target!(|text: &str| specs::read_and_import(text, "lsp"));
