//! What doc comments and `#[deprecated]` become in the bundle and its exports.

use moltzap_protocol::schema::{Bundle, diff};
use serde_json::Value;

#[allow(deprecated)]
mod sample {
    use moltzap_protocol::prelude::*;

    declare! {
        /**
         * Settings, as [`Conf`] and [the guide](crate::Conf) and [a page](https://example.test/a) say.
         *
         * Write to ops@example.test, and
         * @never start a tag.
         */
        entity! { layer = task, name = Conf, fields = { #[deprecated(note = "use field b")] a: Option<bool> } }
        string_enum! { layer = task, name = Mode, values = [#[deprecated = "use value b"] "a", "b"] }
        tagged! { layer = task, name = Step, tag = "type", variants = { #[deprecated(since = "1.0.0", note = "use variant b")] A {}, B {} } }
        #[deprecated(note = "use error b")]
        error! { layer = task, name = OldError, code = 7001, message = "Old" }
        /// Runs it:
        ///
        /// 1. first
        /// 2. second
        ///
        /// * one
        /// * two
        ///
        /// | Key | Use |
        /// |---|---|
        /// | `a` | none |
        ///
        /// ```text
        /// run(<conf>)
        ///   && done
        /// ```
        #[deprecated(note = "use method b")]
        rpc! { layer = task, method = "conf/run", errors = [OldError], result = { conf: Conf },
            params = { #[deprecated(note = "use param b")] mode: Mode, step: Step } }
    }

    protocol! { modules = [self], default_caller = user, catalogs = { Server = [user] } }
}

fn bundle() -> Bundle {
    Bundle::of::<sample::Protocol>().unwrap()
}

#[test]
fn rustdocs_links_and_stars_stay_out_of_the_bundle() {
    assert_eq!(
        bundle().as_value()["definitions"]["Conf"]["description"],
        "Settings, as `Conf` and the guide and [a page](https://example.test/a) say.\n\n\
         Write to ops@example.test, and\n@never start a tag."
    );
}

#[test]
fn typescript_escapes_only_an_at_sign_that_would_start_a_tag() {
    let typescript = bundle().to_typescript();
    assert!(typescript.contains(" ops@example.test, and\n * \\@never"), "{typescript}");
}

#[test]
fn lists_tables_and_code_stay_what_they_are_in_markdown() {
    let blocks = "Runs it:\n\n1. first\n2. second\n\n- one\n- two\n\n\
        | Key | Use |\n|---|---|\n| `a` | none |\n\n```text\nrun(<conf>)\n  && done\n```\n";
    let markdown = bundle().to_markdown();
    assert!(markdown.contains(blocks), "{markdown}");
}

#[test]
fn each_deprecation_reaches_every_export_and_is_no_change_on_the_wire() {
    let bundle = bundle();
    for text in
        [bundle.to_string(), bundle.to_openrpc(), bundle.to_typescript(), bundle.to_markdown()]
    {
        for what in ["method", "field", "param", "error", "variant", "value"] {
            assert!(text.contains(&format!("use {what} b")), "{what}\n{text}");
        }
    }

    fn undeprecated(value: &Value) -> Value {
        let Value::Object(members) = value else {
            return value
                .as_array()
                .map_or(value.clone(), |it| it.iter().map(undeprecated).collect());
        };
        let kept = members.iter().filter(|(key, _)| !key.contains("deprecat"));
        kept.map(|(key, value)| (key.clone(), undeprecated(value))).collect()
    }
    let before: Bundle = undeprecated(bundle.as_value()).to_string().parse().unwrap();
    assert_eq!(diff(&before, &bundle).to_string(), "Nothing has changed on the wire.\n");
}
