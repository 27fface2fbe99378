//! The source's own layout: nothing imports in a circle, and no crate reaches into another.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex_lite::Regex;

const CRATES: [&str; 7] = ["", "-cli", "-macros", "-net", "-pattern", "-testkit", "-tools"];

/// A module's or an item's path, from the crate's root.
type Name = Vec<String>;

/// Each file of a crate, without its comments and its tests, by its module.
fn read_modules(folder: &Path, module: &Name, found: &mut BTreeMap<Name, String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap().replace("private", "__private");
        let child = [&module[..], std::slice::from_ref(&stem)].concat();
        if stem == "tests" {
            continue;
        } else if path.is_dir() {
            read_modules(&path, &child, found);
        } else if path.extension().unwrap() == "rs" && stem != "main" {
            let text = fs::read_to_string(path).unwrap().replace("(in crate::", "(in_");
            let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            let name = if stem == "mod" || stem == "lib" { module.clone() } else { child };
            found.insert(name, Vec::from_iter(code).join("\n"));
        }
    }
}

/// The paths of a `use`, with its braces multiplied out.
fn expand(tree: &str) -> Vec<String> {
    let Some(close) = tree.find('}') else {
        return tree.split(',').map(|it| it.trim().to_owned()).collect();
    };
    let open = tree[..close].rfind('{').unwrap();
    let start = tree[..open].rfind([',', '{']).map_or(0, |at| at + 1);
    let parts = tree[open + 1..close]
        .split(',')
        .map(|part| [tree[start..open].trim(), part.trim()].concat());
    let parts = Vec::from_iter(parts.filter(|part| !part.ends_with("::")));
    expand(&[&tree[..start], &parts.join(","), &tree[close + 1..]].concat())
}

struct Crate(BTreeMap<Name, String>);

impl Crate {
    /// `path` as written in `module`, unless it starts outside the crate.
    fn absolute(&self, module: &Name, path: &str) -> Option<Name> {
        let (mut name, mut segments) = (module.clone(), path.split(" as ").next()?.split("::"));
        match segments.next()? {
            "crate" => name.clear(),
            "super" => drop(name.pop()),
            "self" => {}
            child => {
                name.push(child.to_owned());
                self.0.get(&name)?;
            }
        }
        for segment in segments.filter(|it| *it != "self") {
            if segment == "super" { drop(name.pop()) } else { name.push(segment.to_owned()) }
        }
        Some(name)
    }

    fn paths(&self, module: &Name, pattern: &Regex) -> Vec<Name> {
        let found = pattern.captures_iter(&self.0[module]).flat_map(|it| expand(&it[1]));
        // An exported macro is named from the crate's root, wherever it is written.
        let found = found.filter(|path| !path.starts_with("crate::__") || path.contains("private"));
        found.filter_map(|path| self.absolute(module, &path)).collect()
    }

    /// The module that defines `name`, by way of any re-exports.
    fn home(&self, name: &Name, exports: &BTreeMap<Name, Vec<Name>>) -> Name {
        let depth = (0..=name.len()).rfind(|depth| self.0.contains_key(&name[..*depth])).unwrap();
        let (module, rest) = name.split_at(depth);
        let Some(item) = rest.first().filter(|item| *item != "*") else { return module.to_vec() };
        let defines = |module: &[String]| {
            self.0
                .get(module)
                .is_some_and(|code| code.contains(&format!(" {item}")) && module != &name[..depth])
        };
        let source = exports[module].iter().find_map(|export| match export.split_last()? {
            (last, parent) if last == item || last == "*" && defines(parent) => {
                Some([parent, rest].concat())
            }
            _ => None,
        });
        source
            .filter(|source| source != name)
            .map_or(module.to_vec(), |source| self.home(&source, exports))
    }

    /// Each pair of a file and another that it uses.
    fn imports(&self) -> BTreeSet<(Name, Name)> {
        let exporting = Regex::new(r"(?m)^pub(?:\(\w+\))? use ([^;]+);").unwrap();
        let importing = Regex::new(r"(?m)^(?:pub(?:\(\w+\))? )?use ([^;]+);").unwrap();
        let inline = Regex::new(r"[^$\w:]((?:crate|super)(?:::\w+)+)[^:\w!]").unwrap();
        let exports =
            BTreeMap::from_iter(self.0.keys().map(|it| (it.clone(), self.paths(it, &exporting))));
        let used_by =
            |module: &Name| [self.paths(module, &importing), self.paths(module, &inline)].concat();
        let pairs = self
            .0
            .keys()
            .flat_map(|module| used_by(module).into_iter().map(move |name| (module, name)));
        pairs
            .map(|(module, name)| (module.clone(), self.home(&name, &exports)))
            .filter(|(a, b)| a != b)
            .collect()
    }
}

/// The imports from whose target other imports lead back.
fn circles(imports: BTreeSet<(Name, Name)>) -> Vec<String> {
    let leads_back = |(from, to): &&(Name, Name)| {
        let (mut seen, mut next) = (BTreeSet::new(), vec![to]);
        while let Some(module) = next.pop() {
            let targets = imports.iter().filter(|it| it.0 == *module).map(|it| &it.1);
            next.extend(targets.filter(|target| seen.insert(*target)));
        }
        seen.contains(from)
    };
    let show = |(from, to): &(Name, Name)| format!("{} -> {}", from.join("::"), to.join("::"));
    imports.iter().filter(leads_back).map(show).collect()
}

/// An import between the two siblings within which its files lie.
fn between_siblings((from, to): &(Name, Name)) -> Option<(Name, Name)> {
    let fork = from.iter().zip(to).position(|(a, b)| a != b)?;
    Some((from[..=fork].to_vec(), to[..=fork].to_vec()))
}

fn read_crate(suffix: &str) -> Crate {
    let mut modules = BTreeMap::new();
    read_modules(Path::new(&format!("../protocol{suffix}/src")), &Name::new(), &mut modules);
    Crate(modules)
}

#[test]
fn no_files_and_no_modules_import_each_other_in_a_circle() {
    let mut found = Vec::new();
    for suffix in CRATES {
        let imports = read_crate(suffix).imports();
        assert!(imports.len() > 5, "protocol{suffix}");
        found.extend(circles(imports.iter().filter_map(between_siblings).collect()));
        found.extend(circles(imports));
    }
    assert!(found.is_empty(), "{found:#?}");

    let name = |text: &str| vec![text.to_owned()];
    assert_eq!(
        circles([("a", "b"), ("b", "a"), ("b", "c")].map(|(a, b)| (name(a), name(b))).into()).len(),
        2
    );
}

#[test]
fn each_generic_module_imports_only_those_beneath_it() {
    let order = ["wire", "rpc", "schema"];
    let rank =
        |module: &Name| order.iter().position(|it| module.first().is_some_and(|top| top == it));
    for (from, to) in read_crate("").imports() {
        assert!(
            rank(&from)
                .is_none_or(|own| rank(&to).is_some_and(|other| other <= own) || to == ["version"]),
            "{from:?} -> {to:?}"
        );
    }
}

#[test]
fn only_generated_code_names_the_private_module() {
    for suffix in CRATES.into_iter().filter(|suffix| *suffix != "-macros") {
        for (module, code) in read_crate(suffix).0 {
            let is_its_home =
                suffix.is_empty() && module.first().is_none_or(|top| top == "__private");
            assert!(is_its_home || !code.contains("__private"), "protocol{suffix} {module:?}");
        }
    }
}
