//! `node:path`, with POSIX rules on every system.

use crate::binding::{add_method, add_text, text_argument};
use crate::environment::{Environment, current_folder};
use pellucid_core::{Call, Context, Result, Value};
use std::rc::Rc;

/// A function from paths to a path: its name, its number of required arguments, and its body.
type Operation = (&'static str, usize, fn(&[String]) -> Result<String>);

const OPERATIONS: [Operation; 7] = [
    ("normalize", 1, |paths| Ok(join(&paths[..1]))),
    ("join", 0, |paths| Ok(join(paths))),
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

/// Joins the segments of all the paths after `root`, dropping `.` and applying `..`.
fn normalize<'a>(root: &str, paths: impl Iterator<Item = &'a String>) -> String {
    let mut result = String::from(root);
    // The length of the root and the leading `..` segments, which no later `..` removes.
    let mut fixed = root.len();
    for segment in paths.flat_map(|path| segments(path)).filter(|segment| *segment != ".") {
        if segment == ".." && result.len() > fixed {
            result.truncate(fixed + result[fixed..].rfind('/').unwrap_or(0));
        } else if segment != ".." || root.is_empty() {
            if result.len() > root.len() {
                result.push('/');
            }
            result.push_str(segment);
            if segment == ".." {
                fixed = result.len();
            }
        }
    }
    result
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

fn join(paths: &[String]) -> String {
    let mut given = paths.iter().filter(|path| !path.is_empty());
    let is_absolute = given.clone().next().is_some_and(|first| first.starts_with('/'));
    let mut joined = normalize(if is_absolute { "/" } else { "" }, given.clone());
    if joined.is_empty() {
        joined.push('.');
    }
    if given.next_back().is_some_and(|last| last.ends_with('/')) && joined != "/" {
        joined.push('/');
    }
    joined
}

fn resolve(paths: &[String]) -> Result<String> {
    Ok(match paths.iter().rposition(|path| path.starts_with('/')) {
        Some(last_absolute) => normalize("/", paths[last_absolute..].iter()),
        None => {
            let folder = current_folder()?;
            normalize(parse(&folder).root, std::iter::once(&folder).chain(paths))
        }
    })
}

fn relative(from: &str, to: &str) -> String {
    let shared = segments(from).zip(segments(to)).take_while(|(from, to)| from == to).count();
    let steps = segments(from).skip(shared).map(|_| "..").chain(segments(to).skip(shared));
    let mut path: String = steps.flat_map(|step| [step, "/"]).collect();
    path.pop();
    path
}

/// Copies the string arguments of one call out of the heap, and stops at the heap limit if there is no room to work on
/// them. A script can pass one long string many times, so the total is what counts.
#[derive(Default)]
struct PathReader {
    working_bytes: usize,
}

impl PathReader {
    fn read(&mut self, value: &Value, vm: &mut Context) -> Result<String> {
        let length = if value.is_string() { vm.get(value, "length")?.as_number().unwrap_or(0.0) as usize } else { 0 };
        // A UTF-16 unit takes up to three bytes of UTF-8.
        vm.reserve_memory(self.working_bytes.saturating_add(length.saturating_mul(3)))?;
        let path = text_argument(value, "path", vm)?;
        // There is this copy, the result, and the result's copy in the heap. Other text than ASCII also passes
        // through UTF-16 on its way back.
        let copies = if path.is_ascii() { 3 } else { 6 };
        self.working_bytes = self.working_bytes.saturating_add(path.len().saturating_mul(copies));
        vm.reserve_memory(self.working_bytes).map(|()| path)
    }
}

fn format(vm: &mut Context, call: &Call) -> Result<Value> {
    let mut reader = PathReader::default();
    let mut part = |name| {
        let part = vm.get(&call.arg(0), name)?;
        if part.is_string() { reader.read(&part, vm) } else { Ok(String::new()) }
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
            let mut reader = PathReader::default();
            let paths = (0..needed + extra).map(|index| reader.read(&call.arg(index), vm));
            let result = operate(&paths.collect::<Result<Vec<_>>>()?)?;
            vm.string(&result)
        })?;
    }
    add_method(&module, "isAbsolute", vm, |vm, call| {
        Ok(PathReader::default().read(&call.arg(0), vm)?.starts_with('/').into())
    })?;
    add_method(&module, "parse", vm, |vm, call| {
        let path = PathReader::default().read(&call.arg(0), vm)?;
        vm.to_value(&parse(&path))
    })?;
    add_method(&module, "format", vm, format)?;
    add_text(&module, "sep", "/", vm)?;
    add_text(&module, "delimiter", ":", vm)?;
    vm.set(&module, "posix", &module).map(|()| module)
}
