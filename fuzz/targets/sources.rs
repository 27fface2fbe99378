//! The reader of Rust source behind `layers!`: it ends on any file, and each path has a place in it.
#![no_main]

extern crate proc_macro;

// A crate of macros exports nothing else, so its module is compiled here once more.
#[allow(dead_code, unused_imports)]
#[path = "../../protocol-macros/src/source/mod.rs"]
mod source;

use source::{Resolver, Scope, visit_mentions};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // `include!` and `#[path]` must not lead out of the folder.
    if text.contains("\"/") || text.contains("../") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("lib.rs");
    std::fs::write(&file, text).unwrap();
    let Some(root) = Scope::root_at(&file) else { return };
    visit_mentions(&mut Resolver::default(), &root, &mut |mention| {
        let (line, _column) = mention.position;
        assert!((1..=text.lines().count()).contains(&line), "{}", mention.text);
    });
});
