//! The last commit, as a new user gets it. The tests that build from scratch need the registry, so
//! only CI runs them.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn shell(folder: &Path, line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(folder);
    command.env("REPO", format!("file://{}", fs::canonicalize(ROOT).unwrap().display()));
    // The workspace's own target folder already has most of the dependencies.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    command.env("CARGO_TARGET_DIR", target);
    command.env("PATH", format!("{}/debug:{}", target.display(), std::env::var("PATH").unwrap()));
    command
}

/// Whether it succeeded, and all that it printed.
fn attempt(folder: &Path, line: &str) -> (bool, String) {
    let output = shell(folder, line).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn run(folder: &Path, line: &str) -> String {
    let (is_success, output) = attempt(folder, line);
    assert!(is_success, "{line}\n{output}");
    output
}

/// Each block's language and code, after the prose that leads to it.
fn blocks(page: &str) -> Vec<[&str; 3]> {
    let pieces = Vec::from_iter(page.split("```"));
    let block = |pair: &[_; 2]| {
        let (language, code) = str::split_once(pair[1], '\n').unwrap();
        [pair[0], language, code]
    };
    pieces.as_chunks().0.iter().map(block).collect()
}

struct Background(Child);

impl Drop for Background {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
#[ignore = "builds from scratch"]
fn the_tutorial_works_word_for_word() {
    follow(include_str!("../../docs/tutorial.md"));
}

#[test]
#[ignore = "builds from scratch"]
fn the_guides_work_word_for_word() {
    follow(include_str!("../../docs/guides/mcp.md"));
    follow(include_str!("../../docs/guides/openrpc.md"));
}

#[test]
#[ignore = "needs the built binary"]
fn the_page_on_services_works_word_for_word() {
    let link = format!("```console\n$ ln -s '{ROOT}/examples' examples\n```\n");
    follow(&(link + include_str!("../../docs/services.md")));
}

#[test]
#[ignore = "builds from scratch"]
fn the_released_tutorial_still_works() {
    follow(include_str!("../released/programs/docs/tutorial.md"));
}

/// Writes each file of a tutorial, runs each command, and looks for the output that it shows.
fn follow(tutorial: &str) {
    // Both tutorials build binaries of the same names.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let page = tutorial.replace("7464", &port.to_string());
    let (folder, mut servers) = (tempfile::tempdir().unwrap(), Vec::new());
    for [prose, language, code] in blocks(&page) {
        if ["rust", "json"].contains(&language) {
            let path = folder.path().join(prose.rsplit('`').nth(1).unwrap());
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, code).unwrap();
            continue;
        }
        for step in format!("\n{code}").split("\n$ ").skip(1) {
            let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
            let (is_success, output) = if let Some(line) = line.strip_suffix(" &") {
                let mut command = shell(folder.path(), &format!("exec {line}"));
                let mut server = Background(command.stdout(Stdio::piped()).spawn().unwrap());
                let first = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
                servers.push(server);
                (true, first.unwrap().unwrap())
            } else {
                attempt(folder.path(), line)
            };
            let should_succeed =
                !["error:", "breaks:", "FAILED"].iter().any(|it| shown.starts_with(it));
            assert!(
                is_success == should_succeed && output.contains(shown.trim()),
                "{line}\n{output}"
            );
            assert!(!output.contains("warning:"), "{line}\n{output}");
        }
    }
}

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
#[ignore = "builds from scratch"]
fn the_binary_installs_from_git_and_works_outside_the_checkout() {
    let folder = tempfile::tempdir().unwrap();
    run(
        folder.path(),
        r#"cargo install --locked --git "$REPO" moltzap-protocol-cli --debug --root ."#,
    );
    assert_eq!(run(folder.path(), "bin/moltzap-rpc schema"), include_str!("../../protocol.json"));
}

#[test]
#[ignore = "builds from scratch"]
fn the_readmes_example_builds_from_git_and_from_the_packages() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    run(folder, r#"git clone "$REPO" clone && cargo new user"#);
    let [_, _, example] = blocks(include_str!("../../README.md"))[0];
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
