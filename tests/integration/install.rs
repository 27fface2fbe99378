//! The last commit, as a new user gets it. The tests that build from scratch need the registry, so
//! only CI runs them.

use std::fs;
use std::path::Path;

use crate::manual::blocks;
use crate::user_shell::{ROOT, run};

#[test]
fn the_core_crate_needs_no_runtime() {
    let tree = |package| {
        run(Path::new(ROOT), &format!("cargo tree --offline -e normal -f {{lib}} -p {package}"))
    };
    let has_runtime =
        |tree: String| ["tokio", "futures", "async", " mio "].iter().any(|it| tree.contains(it));
    assert!(!has_runtime(tree("moltzap-protocol")) && has_runtime(tree("moltzap-protocol-net")));
}

#[test]
fn a_build_for_stdio_has_no_http_client() {
    let has_client = |flags| {
        let line = format!(
            "cargo tree --offline -e normal -f '{{lib}} {{f}}' -p moltzap-protocol-net {flags}"
        );
        run(Path::new(ROOT), &line).contains("client")
    };
    assert!(!has_client("--no-default-features") && has_client(""));
}

#[test]
#[ignore = "builds from scratch"]
fn the_readmes_example_builds_from_git_and_from_the_packages() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    run(folder, r#"git clone "$REPO" clone && cargo new user"#);
    let example = blocks(include_str!("../../README.md"))[0].code;
    fs::write(folder.join("user/src/main.rs"), example).unwrap();
    run(folder, r#"cd user && cargo add --git "$REPO" moltzap-protocol && cargo run"#);

    run(folder, "cd clone && cargo package --no-verify -p 'moltzap-protocol*' --target-dir ../out");
    let mut patches = "\n[patch.crates-io]\n".to_owned();
    let mut dependencies = String::new();
    for entry in fs::read_dir(folder.join("out/package")).unwrap().map(Result::unwrap) {
        let file = entry.file_name().into_string().unwrap();
        let Some(package) = file.strip_suffix(".crate") else { continue };
        let listing = run(folder, &format!("tar tf out/package/{file}"));
        let is_expected = |path: &&str| {
            [".rs", "/README.md", "/LICENSE", "/.cargo_vcs_info.json"]
                .iter()
                .any(|it| path.ends_with(it))
                || path.contains("/Cargo.")
        };
        assert_eq!(
            listing.lines().find(|path| !is_expected(path)),
            None,
            "{file} has a stray file"
        );
        run(
            folder,
            &format!(
                "tar xf out/package/{file} && cd {package} && grep MIT LICENSE && test -s README.md"
            ),
        );
        let (name, version) = package.rsplit_once('-').unwrap();
        dependencies += &format!("{name} = '{version}'\n");
        patches += &format!("{name}.path = '../{package}'\n");
    }
    assert_eq!(dependencies.lines().count(), 7);
    let manifest = format!(
        "[package]\nname = 'user'\nedition = '2024'\n[dependencies]\n{dependencies}{patches}"
    );
    fs::write(folder.join("user/Cargo.toml"), manifest).unwrap();
    run(folder, "cd user && cargo check");
}
