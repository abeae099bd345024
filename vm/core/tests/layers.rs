//! Checks that the modules of each package import one way. docs/architecture.md describes the layers.
use std::path::{Path, PathBuf};

/// The engine's layers are the modules of its `lib.rs`, in order, apart from these.
const NOT_LAYERS: [&str; 2] = ["upcalls", "misuse"];
/// All that a layer may reach above itself. Each addition is a new cycle, so it needs a good reason.
const UPCALLS: &str = "Builtin HostState Native Vm builtin_of call call_machine_code construct dynamic_import enqueue_finalizers \
    import_meta regexp_from_literal resume set_unreferenced_timeout throw_new_error watch_instruction";
const PROFILER_LAYERS: &str = "identity files text model sources source_maps coverage redaction recorders saved write continuous read heap_analysis report page";
const NODE_LAYERS: &str = "sys io calls library web environment bindings loader uncaught event_loop entry";

fn source_folder(package: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(package).join("src")
}

fn code_of(path: &Path) -> String {
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(Some(path.to_owned()).filter(|it| it.extension().is_some_and(|it| it == "rs"))),
    }
}

fn first_word(text: &str) -> &str {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default()
}

/// What is wrong with the paths in one file, which lies `depth` modules below the crate's root.
fn upward_paths(code: &str, depth: usize, allowed: &[&str]) -> Vec<String> {
    let roots = ["crate::".to_owned(), "super::".repeat(depth)];
    // A module of tests is one level deeper, so `super` there is the file itself.
    let before_tests = code.split("#[cfg(test)]\nmod tests {").next().unwrap_or(code);
    let paths = code.split(&roots[0]).skip(1).chain(before_tests.split(&roots[1]).skip(1));
    let modules = paths.flat_map(|path| match path.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').map(|item| first_word(item.trim())).collect(),
        None => vec![first_word(path)],
    });
    modules.filter(|module| !allowed.contains(module)).map(String::from).collect()
}

fn assert_layered(package: &str, layers: &[&str], seam: &[&str]) {
    let (folder, mut faults) = (source_folder(package), Vec::new());
    for file in files_under(&folder) {
        let module = file.strip_prefix(&folder).unwrap().with_extension("");
        let top = module.iter().next().unwrap().to_str().unwrap();
        if top == "lib" || NOT_LAYERS.contains(&top) {
            continue;
        }
        let rank = layers.iter().position(|layer| *layer == top).unwrap_or_else(|| panic!("{top} has no layer"));
        let depth = module.iter().filter(|part| *part != "mod").count();
        let paths = upward_paths(&code_of(&file), depth, &[&layers[..=rank], seam].concat());
        faults.extend(paths.iter().map(|path| format!("{} uses {path}", module.display())));
    }
    assert!(faults.is_empty(), "imports that point up in {package}:\n{}", faults.join("\n"));
}

fn engine_layers() -> Vec<String> {
    let root = code_of(&source_folder("vm/core").join("lib.rs"));
    let modules = root.lines().filter_map(|line| line.strip_prefix("mod ")).map(first_word);
    modules.filter(|name| !NOT_LAYERS.contains(name)).map(String::from).collect()
}

#[test]
fn imports_point_down() {
    assert_layered("vm/core", &engine_layers().iter().map(String::as_str).collect::<Vec<_>>(), &["upcalls"]);
    assert_layered("profiler", &PROFILER_LAYERS.split(' ').collect::<Vec<_>>(), &[]);
    assert_layered("node", &NODE_LAYERS.split(' ').collect::<Vec<_>>(), &[]);
}

#[test]
fn each_way_to_write_an_upward_path_is_found() {
    for code in
        ["use crate::api::Value;", "let _ = crate::api::run();", "use crate::{gc, api};", "use super::super::api;"]
    {
        assert_eq!(upward_paths(code, 2, &["gc"]).len(), 1, "{code}");
    }
    assert_eq!(upward_paths("use crate::gc::Heap; use super::List;", 2, &["gc"]), [""; 0]);
}

#[test]
fn the_seam_holds_only_the_listed_names() {
    let code = code_of(&source_folder("vm/core").join("upcalls.rs"));
    let groups = code.split(';').filter_map(|import| Some(import.rsplit_once("::")?.1));
    let mut names: Vec<_> =
        groups.flat_map(|group| group.split(['{', '}', ',', ' '])).filter(|it| !it.is_empty()).collect();
    names.sort_unstable();
    assert_eq!(names, UPCALLS.split(' ').collect::<Vec<_>>());
}

/// An inherent method needs no import, so a lower layer could call one from above unseen. An extension trait does.
#[test]
fn inherent_methods_stay_in_the_layer_of_their_type() {
    let (folder, mut faults) = (source_folder("vm/core"), Vec::new());
    for layer in engine_layers() {
        for file in files_under(&folder.join(&layer)) {
            let code = code_of(&file);
            let imports = code.split("use crate::").skip(1).filter(|path| first_word(path) != layer);
            let names = imports.flat_map(|path| path.split(';').next().unwrap().split([':', '{', '}', ',']));
            let foreign: Vec<_> = names.filter_map(|name| name.split_whitespace().last()).collect();
            for (previous, line) in code.lines().zip(code.lines().skip(1)) {
                let is_inherent = line.starts_with("impl") && !line.contains(" for ") && !previous.starts_with("#[ext");
                // The type is the one word after `impl` that is not inside angle brackets.
                let name = line.split_once("impl ").or(line.split_once("> ")).map_or("", |(_, rest)| first_word(rest));
                // The public `Context` has the inspector's methods. `api` has no need to call them.
                if is_inherent && foreign.contains(&name) && !(layer == "devtools" && name == "Context") {
                    faults.push(format!("{}: {line}", file.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "these need `#[ext(..)]`:\n{}", faults.join("\n"));
}
