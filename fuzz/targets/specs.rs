//! What the targets of the readers share.

use moltzap_protocol::schema::{Bundle, diff};
use moltzap_protocol_tools::{import::Import, spec::Spec};

/// A specification of that `kind` gives a bundle that reads back, and a module that is Rust.
pub fn read_and_import(text: &str, kind: &str) {
    let Ok(spec) = text.parse::<Spec>() else { return };
    let bundle = spec.bundle();
    if bundle.origin() != Some(kind) {
        return;
    }
    let printed: Bundle = bundle.to_string().parse().unwrap();
    assert!(diff(bundle, &printed).findings().is_empty());
    let module = Import::new(bundle).to_module().unwrap();
    assert_eq!(module, Import::new(bundle).to_module().unwrap());
    for (name, source) in module.files() {
        assert!(
            name.strip_suffix(".rs")
                .unwrap()
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '_')
        );
        assert!(syn::parse_file(source).is_ok(), "{source}");
    }
}
