//! The `require` function of each CommonJS module: resolving its specifiers, and listing its children.

use super::Loader;
use super::resolve::{
    Failure, RequestKind, Resolution, first_found, is_builtin_module, is_path, join, package_folders,
};
use super::source::folder_of;
use crate::binding::{add_text, text_argument, throw_coded};
use pellucid_core::{Context, Result, Value};
use std::path::Path;
use std::rc::Rc;

/// The module whose `require` is being called.
pub struct Requirer<'a> {
    path: &'a str,
    pub module: Value,
    /// An object that scripts never see. It lives in the heap so that it is freed with the module. Its keys are:
    /// - `module`: the module.
    /// - `?` and a specifier: the path that the specifier resolved to.
    /// - A child's path: the child's index in `module.children`.
    state: &'a Value,
}

fn length_of(list: &Value, vm: &mut Context) -> Result<u32> {
    Ok(if list.is_object() { vm.get(list, "length")?.as_number().unwrap_or(0.0) as u32 } else { 0 })
}

fn strings_in(list: &Value, vm: &mut Context) -> Result<Vec<String>> {
    (0..length_of(list, vm)?).map(|index| text_argument(&vm.get(list, &index.to_string())?, "paths", vm)).collect()
}

impl Loader {
    pub(super) fn new_require(self: &Rc<Self>, module: &Value, path: &str, vm: &mut Context) -> Result<Value> {
        type Body = fn(&Rc<Loader>, &Requirer, &str, &Value, &mut Context) -> Result<Value>;
        let state = vm.object()?;
        vm.set_hidden(&state, "module", module)?;
        let mut function = |name, body: Body| {
            let (loader, path) = (Rc::clone(self), path.to_owned());
            let unbound = vm.function(name, move |vm, call| {
                let requirer = Requirer { path: &path, module: vm.get(call.this(), "module")?, state: call.this() };
                body(&loader, &requirer, &text_argument(&call.arg(0), "id", vm)?, &call.arg(1), vm)
            })?;
            vm.bind(&unbound, &state)
        };
        let require = function("require", |loader, requirer, specifier, _, vm| {
            if specifier.is_empty() {
                return throw_coded("ERR_INVALID_ARG_VALUE", "The \"id\" argument must not be empty", vm);
            }
            loader.require(&requirer.resolve(specifier, loader, vm)?, Some(requirer), None, vm)
        })?;
        let resolve = function("resolve", |loader, requirer, specifier, options, vm| {
            let paths = if options.is_object() { vm.get(options, "paths")? } else { Value::undefined() };
            let found = match paths.is_undefined() {
                true => requirer.resolve(specifier, loader, vm)?,
                false => requirer.resolve_from(&paths, specifier, loader, vm)?,
            };
            if found.starts_with("node:") && !is_builtin_module(&found) {
                requirer.or_throw(Err(Failure::NotFound), specifier, vm)?;
            }
            vm.string(if found.strip_prefix("node:") == Some(specifier) { specifier } else { &found })
        })?;
        let paths = function("paths", |_, requirer, specifier, _, vm| match specifier {
            _ if is_builtin_module(specifier) => Ok(Value::null()),
            _ if is_path(specifier) && specifier.starts_with('.') => {
                vm.to_value(&[folder_of(requirer.path)].as_slice())
            }
            _ => requirer.package_folders(vm).and_then(|folders| vm.to_value(&folders)),
        })?;
        vm.set(&resolve, "paths", &paths)?;
        vm.set(&require, "resolve", &resolve).map(|()| require)
    }
}

impl Requirer<'_> {
    fn package_folders(&self, vm: &mut Context) -> Result<Vec<String>> {
        strings_in(&vm.get(&self.module, "paths")?, vm)
    }

    /// Resolves a specifier. While its file is in `require.cache`, the earlier result is reused to avoid disk access.
    fn resolve(&self, specifier: &str, loader: &Loader, vm: &mut Context) -> Result<String> {
        let key = format!("?{specifier}");
        let known = vm.get(self.state, &key)?;
        if known.is_string() {
            let path = vm.to_text(&known)?;
            if path.starts_with("node:") || loader.cached(&path, vm)?.is_some() {
                return Ok(path);
            }
        }
        let path = self.or_throw(self.search(specifier, loader, vm)?, specifier, vm)?;
        add_text(self.state, &key, &path, vm).map(|()| path)
    }

    /// Searches the disk. A folder that the script added to `module.paths` is searched first if it precedes all the
    /// standard folders, and otherwise last.
    fn search(&self, specifier: &str, loader: &Loader, vm: &mut Context) -> Result<Resolution> {
        let folder = Path::new(folder_of(self.path));
        let usual_search = || loader.resolver.resolve(RequestKind::Require, specifier, folder);
        if is_path(specifier) {
            return Ok(usual_search());
        }
        let (usual, listed) = (package_folders(folder), self.package_folders(vm)?);
        if listed == usual || is_builtin_module(specifier) {
            return Ok(usual_search());
        }
        let (before, after) = listed.split_at(listed.iter().take_while(|folder| !usual.contains(folder)).count());
        let search_added = |folder: &String| match Path::new(folder).parent() {
            Some(owner) if Path::new(folder).ends_with("node_modules") => {
                loader.resolver.resolve(RequestKind::Require, specifier, &join(owner, "."))
            }
            _ => loader.resolver.resolve_path(RequestKind::Require, specifier, folder.as_ref()),
        };
        let later = after.iter().filter(|folder| !usual.contains(folder)).map(search_added);
        Ok(first_found(before.iter().map(search_added).chain(std::iter::once_with(usual_search)).chain(later)))
    }

    /// Implements `require.resolve` with the option `paths`.
    fn resolve_from(&self, paths: &Value, specifier: &str, loader: &Loader, vm: &mut Context) -> Result<String> {
        if !paths.is_object() {
            return throw_coded("ERR_INVALID_ARG_VALUE", "The option \"paths\" must be an array", vm);
        }
        if is_builtin_module(specifier) || Path::new(specifier).is_absolute() {
            return self.resolve(specifier, loader, vm);
        }
        let search =
            |folder: String| loader.resolver.resolve(RequestKind::Require, specifier, &join(folder.as_ref(), "."));
        self.or_throw(first_found(strings_in(paths, vm)?.into_iter().map(search)), specifier, vm)
    }

    fn or_throw(&self, outcome: Resolution, specifier: &str, vm: &mut Context) -> Result<String> {
        outcome.or_else(|failure: Failure| {
            let (code, message) = failure.describe(RequestKind::Require, specifier, self.path);
            throw_coded(code, &message, vm)
        })
    }

    /// Finds the index in `children` of the module for `path`. The script may have changed the array, so the recorded
    /// index is only tried first.
    fn find_child(&self, children: &Value, path: &str, vm: &mut Context) -> Result<Option<u32>> {
        let Some(expected) = vm.get(self.state, path)?.as_number() else { return Ok(None) };
        for index in std::iter::once(expected as u32).chain(0..length_of(children, vm)?) {
            let child = vm.get(children, &index.to_string())?;
            let file = if child.is_object() { vm.get(&child, "filename")? } else { continue };
            if file.is_string() && vm.to_text(&file)? == path {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Adds to `module.children`. A reloaded file replaces its earlier module, which could otherwise never be freed.
    pub fn add_child(&self, child: &Value, path: &str, vm: &mut Context) -> Result<()> {
        let children = vm.get(&self.module, "children")?;
        if !children.is_object() {
            return Ok(());
        }
        let index = self.find_child(&children, path, vm)?.map_or_else(|| length_of(&children, vm), Ok)?;
        vm.set(&children, &index.to_string(), child)?;
        vm.set(self.state, path, &index.into())
    }

    pub fn remove_child(&self, path: &str, vm: &mut Context) -> Result<()> {
        let children = vm.get(&self.module, "children")?;
        let Some(index) = self.find_child(&children, path, vm)? else { return Ok(()) };
        let splice = vm.get(&children, "splice")?;
        vm.call(&splice, &children, &[index.into(), 1.into()]).map(drop)
    }
}
