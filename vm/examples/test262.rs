//! `test262 CHECKOUT [--gc-stress] [--verbose] [PATH PREFIX]...` prints the tests that fail.
use std::path::{Path, PathBuf};
use std::time::Duration;

const LEFT_OUT: &[&str] = &[
    "Temporal",
    "SharedArrayBuffer",
    "Atomics",
    "tail-call-optimization",
    "cross-realm",
    "ShadowRealm",
    "decorators",
    "IsHTMLDDA",
    "import-defer",
    "source-phase-imports",
    "immutable-arraybuffer",
    "await-dictionary",
    "import-bytes",
    "import-text",
    "nonextensible-applies-to-private",
    "dynamic-import",
    "import.meta",
];

fn files(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.is_dir() { files(&path, found) } else { found.push(path) }
    }
}

fn list<'a>(meta: &'a str, key: &str) -> Vec<&'a str> {
    let Some((_, rest)) = meta.split_once(&format!("\n{key}:")) else { return Vec::new() };
    match rest.trim_start().strip_prefix('[') {
        Some(inline) => inline.split(']').next().unwrap_or("").split(',').map(str::trim).collect(),
        None => rest.lines().skip(1).map_while(|line| line.trim().strip_prefix("- ")).collect(),
    }
}

fn main() {
    let (flags, args): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|it| it.starts_with("--"));
    let root = Path::new(&args[0]);
    let mut tests = Vec::new();
    ["language", "built-ins", "annexB"].iter().for_each(|part| files(&root.join("test").join(part), &mut tests));
    tests.sort();
    let (mut passed, mut failed) = (0, 0);
    for path in tests {
        let name = path.strip_prefix(root.join("test")).unwrap().to_string_lossy().into_owned();
        let is_chosen =
            args.len() == 1 || args[1..].iter().any(|prefix| name.starts_with(prefix.trim_start_matches("test/")));
        if !is_chosen || !name.ends_with(".js") || name.contains("_FIXTURE") {
            continue;
        }
        let source = std::fs::read_to_string(&path).unwrap();
        let meta = source
            .split_once("/*---")
            .and_then(|it| it.1.split_once("---*/"))
            .map_or("", |it| it.0)
            .replace('\r', "\n");
        let has = |flag| list(&meta, "flags").contains(&flag);
        if has("module")
            || list(&meta, "features").iter().any(|feature| LEFT_OUT.iter().any(|it| feature.starts_with(it)))
        {
            continue;
        }
        let expected = meta
            .split_once("\nnegative:")
            .and_then(|it| it.1.split_once("type:"))
            .and_then(|it| it.1.split_whitespace().next());
        let mut includes = if has("raw") { vec![] } else { vec!["assert.js", "sta.js"] };
        includes.extend(has("async").then_some("doneprintHandle.js").into_iter().chain(list(&meta, "includes")));
        let harness: String =
            includes.iter().map(|it| std::fs::read_to_string(root.join("harness").join(it)).unwrap() + "\n").collect();
        let modes = [("", !has("onlyStrict")), ("'use strict';", !has("noStrict") && !has("raw"))];
        if flags.iter().any(|it| it == "--verbose") {
            eprintln!("{name}");
        }
        let failure = modes.iter().filter(|mode| mode.1).find_map(|(prefix, _)| {
            let (text, stress) = (format!("{prefix}{harness}{source}"), flags.iter().any(|it| it == "--gc-stress"));
            let run = || pellucid::bootstrap::run("test", &text, stress, Duration::from_secs(20));
            let (output, error) = std::panic::catch_unwind(run).unwrap_or((String::new(), Some("PANIC".into())));
            match (error, expected) {
                (Some(error), Some(kind)) if error.contains(kind) => None,
                (Some(error), _) => Some(format!("{prefix}{error}")),
                (None, Some(kind)) => Some(format!("no {kind}")),
                (None, None) => {
                    (has("async") && !output.contains("Test262:AsyncTestComplete")).then(|| format!("async: {output}"))
                }
            }
        });
        match failure {
            Some(why) => {
                failed += 1;
                println!("{name}: {}", why.lines().next().unwrap_or("").chars().take(160).collect::<String>());
            }
            None => passed += 1,
        }
    }
    println!("{passed} passed, {failed} failed");
}
