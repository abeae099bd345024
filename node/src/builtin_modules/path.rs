//! `node:path`, with POSIX rules on every system.

use crate::binding::{add_method, add_text, text_argument};
use crate::environment::{Environment, current_folder};
use pellucid_core::{Call, Context, Result, Value};
use std::rc::Rc;

/// A function from paths to a path: its name, its number of required arguments, and its body.
type Operation = (&'static str, usize, fn(&[String]) -> Result<String>);

const OPERATIONS: [Operation; 7] = [
    ("normalize", 1, |paths| Ok(normalize(&paths[0]))),
    ("join", 0, |paths| {
        Ok(normalize(&paths.iter().filter(|it| !it.is_empty()).cloned().collect::<Vec<_>>().join("/")))
    }),
    ("resolve", 0, resolve),
    ("relative", 2, |paths| Ok(relative(&resolve(&paths[..1])?, &resolve(&paths[1..2])?))),
    ("dirname", 1, |paths| Ok(Some(parse(&paths[0]).dir).filter(|dir| !dir.is_empty()).unwrap_or(".").into())),
    ("extname", 1, |paths| Ok(parse(&paths[0]).ext.into())),
    ("basename", 1, |paths| {
        let base = parse(&paths[0]).base;
        let stem = paths.get(1).and_then(|suffix| base.strip_suffix(suffix));
        Ok(stem.filter(|stem| !stem.is_empty() || paths[0] == base).unwrap_or(base).into())
    }),
];

#[derive(serde::Serialize)]
struct Parts<'a> {
    root: &'a str,
    dir: &'a str,
    base: &'a str,
    ext: &'a str,
    name: &'a str,
}

fn parse(path: &str) -> Parts<'_> {
    let (root, trimmed) = (&path[..usize::from(path.starts_with('/'))], path.trim_end_matches('/'));
    let (dir, base) = trimmed.rsplit_once('/').unwrap_or(("", trimmed));
    let (name, ext) = base.split_at(base.rfind('.').filter(|&dot| dot > 0 && base != "..").unwrap_or(base.len()));
    Parts { root, dir: if dir.is_empty() { root } else { dir }, base, ext, name }
}

/// Splits a path at each `/`, dropping `.` and applying `..`.
fn segments(path: &str) -> Vec<&str> {
    let mut kept = Vec::new();
    for segment in path.split('/') {
        match segment {
            ".." if kept.last().is_some_and(|last| *last != "..") => _ = kept.pop(),
            ".." if path.starts_with('/') => {}
            "" | "." => {}
            _ => kept.push(segment),
        }
    }
    kept
}

fn normalize(path: &str) -> String {
    let (body, end) = (segments(path).join("/"), if path.ends_with('/') { "/" } else { "" });
    match (parse(path).root, body.as_str()) {
        ("", "") => format!(".{end}"),
        (root, "") => root.into(),
        (root, body) => format!("{root}{body}{end}"),
    }
}

fn resolve(paths: &[String]) -> Result<String> {
    let joined = match paths.iter().rposition(|path| path.starts_with('/')) {
        Some(last_absolute) => paths[last_absolute..].join("/"),
        None => format!("{}/{}", current_folder()?, paths.join("/")),
    };
    Ok(format!("{}{}", parse(&joined).root, segments(&joined).join("/")))
}

fn relative(from: &str, to: &str) -> String {
    let (from, to) = (segments(from), segments(to));
    let shared = from.iter().zip(&to).take_while(|(from, to)| from == to).count();
    [&vec![".."; from.len() - shared], &to[shared..]].concat().join("/")
}

fn format(vm: &mut Context, call: &Call) -> Result<Value> {
    let mut part = |name| {
        let part = vm.get(&call.arg(0), name)?;
        if part.is_string() { vm.to_text(&part) } else { Ok(String::new()) }
    };
    let (root, dir, base, name, ext) = (part("root")?, part("dir")?, part("base")?, part("name")?, part("ext")?);
    let dot = if ext.is_empty() || ext.starts_with('.') { "" } else { "." };
    let base = if base.is_empty() { format!("{name}{dot}{ext}") } else { base };
    vm.string(&if dir.is_empty() || dir == root { root + &base } else { format!("{dir}/{base}") })
}

pub fn exports(_: &Rc<Environment>, vm: &mut Context) -> Result<Value> {
    let module = vm.object()?;
    for (name, needed, operate) in OPERATIONS {
        add_method(&module, name, vm, move |vm, call| {
            // Ignore extra arguments that are not strings, so that `paths.map(dirname)` works.
            let extra = call.args().iter().skip(needed).take_while(|it| needed == 0 || it.is_string()).count();
            let paths = (0..needed + extra).map(|index| text_argument(&call.arg(index), "path", vm));
            let result = operate(&paths.collect::<Result<Vec<_>>>()?)?;
            vm.string(&result)
        })?;
    }
    add_method(&module, "isAbsolute", vm, |vm, call| {
        Ok(text_argument(&call.arg(0), "path", vm)?.starts_with('/').into())
    })?;
    add_method(&module, "parse", vm, |vm, call| {
        let path = text_argument(&call.arg(0), "path", vm)?;
        vm.to_value(&parse(&path))
    })?;
    add_method(&module, "format", vm, format)?;
    add_text(&module, "sep", "/", vm)?;
    add_text(&module, "delimiter", ":", vm)?;
    vm.set(&module, "posix", &module).map(|()| module)
}
