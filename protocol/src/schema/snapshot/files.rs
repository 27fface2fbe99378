//! Holds a protocol's pages against a folder of snapshots.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use super::pages::pages;
use crate::rpc::Protocol;
use crate::schema::bundle::Bundle;

/// File systems take names of 255 bytes, and insta adds endings.
const LONGEST_NAME: usize = 200;

/// Holds a whole protocol against [insta](https://insta.rs) snapshots, with a file for each method,
/// shared type, error and catalog.
///
/// ```ignore
/// #[test]
/// fn snapshots() {
///     moltzap_protocol::assert_snapshots!(billing::Protocol);
/// }
/// ```
///
/// The crate needs `insta` among its dev-dependencies. The files lie in `tests/snapshots/MODULE`,
/// which is named after the protocol's module. A second argument names another folder, from the
/// package's root. No two protocols can share a folder.
#[macro_export]
macro_rules! assert_snapshots {
    ($protocol:ty $(, $folder:expr)? $(,)?) => {
        $crate::schema::assert_snapshots_in::<$protocol>(
            ::core::env!("CARGO_MANIFEST_DIR").as_ref(),
            ::core::option::Option::None$(.or(::core::option::Option::Some(::core::convert::AsRef::as_ref(&$folder))))?,
            |folder, name, text| ::insta::with_settings!(
                { snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true },
                { ::insta::assert_snapshot!(name, text) }
            ),
        )
    };
}

/// What `assert_snapshots!` does. `assert_one` is given the folder, a snapshot's name and its text.
#[doc(hidden)]
#[track_caller]
pub fn assert_snapshots_in<P: Protocol>(
    package: &Path,
    folder: Option<&Path>,
    assert_one: impl Fn(&Path, &str, &str),
) {
    let bundle = match Bundle::of::<P>() {
        Ok(bundle) => bundle,
        Err(cause) => panic!("the protocol has no bundle: {cause}"),
    };
    let module = std::any::type_name::<P>().rsplit_once("::").map_or("", |(module, _)| module);
    let by_name = Path::new("tests/snapshots").join(safe(&module.replace("::", "-")));
    let folder = package.join(folder.unwrap_or(&by_name));
    let files = files(pages(&bundle));
    // insta stops at the first difference, and one run should show them all.
    let differs = |(name, text): &(&String, &String)| {
        catch_unwind(AssertUnwindSafe(|| assert_one(&folder, name, text))).is_err()
    };
    let mut faults = Vec::from_iter(
        files.iter().filter(differs).map(|(name, _)| format!("{name}.snap has changed, or is new")),
    );

    let may_write = std::env::var("INSTA_UPDATE")
        .is_ok_and(|mode| ["always", "1", "force"].contains(&mode.as_str()));
    for (name, path) in stored(&folder).into_iter().filter(|(name, _)| !files.contains_key(name)) {
        if !may_write || std::fs::remove_file(path).is_err() {
            faults.push(format!(
                "{name}.snap is of something that the protocol no longer has; delete it"
            ));
        }
    }
    // insta leaves the proposals of an earlier run behind, and they would be committed.
    for name in files.keys().filter(|_| may_write) {
        let _mostly_absent = std::fs::remove_file(folder.join(format!("{name}.snap.new")));
    }
    assert!(
        faults.is_empty(),
        "in {}:\n  {}\nTo accept all this, run the test with INSTA_UPDATE=always and read the diff.",
        folder.display(),
        faults.join("\n  ")
    );
}

/// The pages by the names of their files, which differ even where a file system ignores case.
fn files(pages: BTreeMap<String, String>) -> BTreeMap<String, String> {
    let mut taken: BTreeMap<String, usize> = BTreeMap::new();
    let file = |(name, text): (String, String)| {
        let name = safe(&name);
        let earlier = taken.entry(name.to_lowercase()).and_modify(|count| *count += 1).or_default();
        (if *earlier == 0 { name } else { format!("{name}~{earlier}") }, text)
    };
    pages.into_iter().map(file).collect()
}

/// A name from a protocol may have any characters, and must not choose a path.
fn safe(name: &str) -> String {
    let kept = |c: char| if c.is_ascii_alphanumeric() || "_-".contains(c) { c } else { '.' };
    name.chars().take(LONGEST_NAME).map(kept).collect()
}

/// The snapshots in `folder` that have the name of a page.
fn stored(folder: &Path) -> BTreeMap<String, PathBuf> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let named = |path: PathBuf| {
        let name = path.file_name()?.to_str()?.strip_suffix(".snap")?.to_owned();
        let (kind, _) = name.split_once('.')?;
        ["method", "notification", "type", "error", "catalog"].contains(&kind).then_some(())?;
        Some((name, path))
    };
    paths.filter_map(named).collect()
}
