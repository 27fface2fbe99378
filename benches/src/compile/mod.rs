//! `cargo check` of 200 methods: the DSL with three catalogs and their handlers, against the same
//! types with serde and schemars derives, which enforce no constraints. Then wide types alone.

pub mod lsp;

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use moltzap_bench::timing::median;

const FILES: usize = 10;
const METHODS_PER_FILE: usize = 20;
const RUNS: usize = 5;

struct Style {
    name: &'static str,
    dependencies: fn() -> String,
    root: fn() -> String,
    /// The file with this index. The edit renames a field of its first method.
    file: fn(usize, &str) -> String,
}

const STYLES: [Style; 2] = [
    Style { name: "dsl", dependencies: dsl_dependencies, root: dsl_root, file: dsl_file },
    Style {
        name: "derives",
        dependencies: derive_dependencies,
        root: derive_root,
        file: derive_file,
    },
];

fn home() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("target/compile")
}

pub fn run() -> Result<()> {
    let home = home();
    for style in &STYLES {
        lay_out(&home.join(style.name), style)?;
    }
    let mut samples = [[vec![], vec![]], [vec![], vec![]]];
    for run in 0..RUNS {
        for (style, [cold, edited]) in STYLES.iter().zip(&mut samples) {
            let package = home.join(style.name);
            cargo(&package, &["clean", "--quiet", "--package", style.name])?;
            cold.push(cargo(&package, &["check", "--quiet"])?);
            fs::write(package.join("src/topic0.rs"), (style.file)(0, &format!("note{run}")))?;
            edited.push(cargo(&package, &["check", "--quiet"])?);
        }
    }
    let [dsl, derives] = samples.map(|times| times.map(median));
    println!(
        "cargo check of {} methods, dependencies built, median of {RUNS}",
        FILES * METHODS_PER_FILE
    );
    for (index, case) in ["cold", "one field edited"].iter().enumerate() {
        let (dsl, derives) = (dsl[index], derives[index]);
        println!(
            "  {case:<18} DSL {dsl:.2} s, derives {derives:.2} s: {:.2}x their time",
            dsl / derives
        );
    }
    wide_structs(&home)?;
    long_enums(&home.join("dsl"))
}

/// An optimised build of one struct, with a function that decodes it and encodes it again.
fn wide_structs(home: &Path) -> Result<()> {
    const TYPES: [&str; 4] = ["Option<String>", "Option<u32>", "Option<Vec<String>>", "String"];
    println!("cargo build --release of one struct");
    for width in [10, 24, 60, 100] {
        let fields: String =
            (0..width).map(|n| format!("pub f{n}: {}, ", TYPES[n % TYPES.len()])).collect();
        let dsl = format!(
            "use moltzap_protocol::dsl::*; layers! {{ base }}
            entity! {{ layer = layer::base, name = Wide, fields = {{ {fields} }} }}
            pub fn echo(text: &str) -> Option<String> {{ Wide::from_json(text).ok()?.to_json().ok() }}"
        );
        let derives = format!(
            "#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)] pub struct Wide {{ {fields} }}
            pub fn echo(text: &str) -> Option<String> {{ serde_json::to_string(&serde_json::from_str::<Wide>(text).ok()?).ok() }}"
        );
        let dsl = time_source(&home.join("dsl"), &dsl, &["build", "--release", "--quiet"], 3)?;
        let derives =
            time_source(&home.join("derives"), &derives, &["build", "--release", "--quiet"], 3)?;
        println!(
            "  {width:>3} fields         DSL {dsl:.2} s, derives {derives:.2} s: {:.2}x their time",
            dsl / derives
        );
    }
    Ok(())
}

fn long_enums(package: &Path) -> Result<()> {
    println!("cargo check of one string enum");
    for count in [2000, 4000, 8000] {
        let values: String = (0..count).map(|n| format!("\"v{n}\", ")).collect();
        let source = format!(
            "use moltzap_protocol::dsl::*; layers! {{ base }}
            string_enum! {{ layer = layer::base, name = Long, values = [{values}] }}"
        );
        println!(
            "  {count} values        {:.2} s",
            time_source(package, &source, &["check", "--quiet"], 3)?
        );
    }
    Ok(())
}

/// The median seconds of so many cold runs, with `source` as the package's whole library.
fn time_source(package: &Path, source: &str, command: &[&str], runs: usize) -> Result<f64> {
    let run = |_| {
        fs::write(package.join("src/lib.rs"), "")?;
        cargo(package, command)?;
        fs::write(package.join("src/lib.rs"), source)?;
        cargo(package, command)
    };
    Ok(median((0..runs).map(run).collect::<Result<_>>()?))
}

fn lay_out(package: &Path, style: &Style) -> Result<()> {
    fs::create_dir_all(package.join("src"))?;
    let manifest = format!(
        "[package]\nname = \"{}\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n",
        style.name
    );
    fs::write(package.join("Cargo.toml"), manifest + &(style.dependencies)())?;
    let modules: String = (0..FILES).map(|file| format!("pub mod topic{file};\n")).collect();
    fs::write(package.join("src/lib.rs"), modules + &(style.root)())?;
    for file in 0..FILES {
        fs::write(package.join(format!("src/topic{file}.rs")), (style.file)(file, "note"))?;
    }
    cargo(package, &["check", "--quiet"]).map(drop)
}

/// Runs Cargo, and gives the seconds that it took.
fn cargo(package: &Path, arguments: &[&str]) -> Result<f64> {
    let start = Instant::now();
    let status = Command::new("cargo")
        .args(arguments)
        .current_dir(package)
        .env_remove("CARGO_TARGET_DIR")
        .status()?;
    ensure!(status.success(), "cargo {arguments:?} failed in {}", package.display());
    Ok(start.elapsed().as_secs_f64())
}

/// Each method's number, and the name of its last param.
fn methods(file: usize, edited: &str) -> impl Iterator<Item = (usize, &str)> {
    (0..METHODS_PER_FILE)
        .map(move |it| (file * METHODS_PER_FILE + it, if it == 0 { edited } else { "note" }))
}

fn dsl_dependencies() -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../protocol");
    format!("moltzap-protocol = {{ path = {path:?}, default-features = false }}\n")
}

fn dsl_root() -> String {
    let modules: String = (0..FILES).map(|file| format!("topic{file}, ")).collect();
    format!(
        r#"use moltzap_protocol::dsl::*;
        use layer::*;
        layers! {{ base, work: [base] }}
        pub mod shared {{ use super::*; declare! {{
            brand! {{ layer = base, name = ItemId, base = Uuid }}
            error! {{ layer = base, name = GoneError, code = 1, message = "Gone" }}
            error! {{ layer = base, name = BusyError, code = 2, message = "Busy" }}
        }} }}
        protocol! {{ modules = [shared, {modules}], default_caller = user,
            catalogs = {{ User = [user], Admin = [user, admin], Server = [user, admin] }} }}"#
    )
}

fn dsl_file(file: usize, edited: &str) -> String {
    let mut text =
        "use {crate::{layer::*, shared::*}, moltzap_protocol::dsl::*};\ndeclare! {\n".to_owned();
    for (n, note) in methods(file, edited) {
        let caller = if n % 4 == 0 { "admin" } else { "user" };
        let _ = writeln!(
            text,
            r#"rpc! {{ layer = work, method = "item/act{n}", caller = {caller},
                params = {{ id: ItemId, title: Text<1, 200>, limit: Option<Int<1, 200>>, others: Vec<ItemId>, {note}: Option<String> }},
                result = {{ id: ItemId, done: bool }}, errors = [GoneError, BusyError] }}"#
        );
    }
    text + "}\n"
}

const DERIVE: &str = "#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]";

fn derive_dependencies() -> String {
    r#"serde = { version = "1", features = ["derive"] }
serde_json = "1"
schemars = { version = "1", features = ["uuid1"] }
uuid = { version = "1", features = ["serde"] }
"#
    .to_owned()
}

fn derive_root() -> String {
    let variant = |n| {
        format!(
            "#[serde(rename = \"item/act{n}\")] Act{n}(topic{}::Act{n}Params),\n",
            n / METHODS_PER_FILE
        )
    };
    let variants: String = (0..FILES * METHODS_PER_FILE).map(variant).collect();
    format!(
        "{DERIVE} pub struct ItemId(uuid::Uuid);
        {DERIVE} #[serde(tag = \"method\", content = \"params\")] pub enum Server {{ {variants} }}"
    )
}

fn derive_file(file: usize, edited: &str) -> String {
    let closed = "#[serde(deny_unknown_fields, rename_all = \"camelCase\")]";
    let mut text = "use crate::ItemId;\n".to_owned();
    for (n, note) in methods(file, edited) {
        let _ = writeln!(
            text,
            "{DERIVE} {closed} pub struct Act{n}Params {{
                pub id: ItemId, pub title: String, pub limit: Option<i64>, pub others: Vec<ItemId>, pub {note}: Option<String> }}
            {DERIVE} {closed} pub struct Act{n}Result {{ pub id: ItemId, pub done: bool }}"
        );
    }
    text
}
