//! A module that is replaced is freed, and a long chain of imports does not overflow the stack.
use crate::text;
use pellucid::{Context, ModuleLoader, ModuleSource, Result, Vm};

/// Each version holds a megabyte, so the heap limit fails the test if old versions are not freed.
fn load_many_versions(load: impl Fn(&mut Vm, &str)) {
    let mut vm = Vm::builder().heap_limit(16 << 20).build();
    for version in 0..100 {
        load(&mut vm, &format!("export const data = new ArrayBuffer(1e6); globalThis.latest = {version};"));
        vm.run_jobs().unwrap();
        assert_eq!(text(&mut vm, "latest"), version.to_string());
    }
}

#[test]
fn a_replaced_module_is_freed() {
    load_many_versions(|vm, body| drop(vm.eval_module("plugin", body).unwrap()));
}

#[test]
fn a_replaced_module_is_freed_after_it_has_awaited_or_thrown() {
    load_many_versions(|vm, body| drop(vm.eval_module("plugin", &format!("await 0; {body}")).unwrap()));
    load_many_versions(|vm, body| drop(vm.eval_module("plugin", &format!("{body} throw data")).unwrap_err()));
}

#[test]
fn replaced_modules_that_import_each_other_are_freed() {
    load_many_versions(|vm, body| {
        let import = if text(vm, "typeof latest") == "number" { "import 'second';" } else { "" };
        vm.eval_module("first", &format!("{import} {body}")).unwrap();
        vm.eval_module("second", &format!("import 'first'; {body}")).unwrap();
    });
}

#[test]
fn a_replaced_module_still_serves_what_imported_it() {
    let mut vm = Vm::builder().gc_stress(true).build();
    let first = "export let n = 1; await new Promise(go => globalThis.go = go); n++";
    vm.eval_module("counter", first).unwrap();
    vm.eval_module("facade", "export * from 'counter'").unwrap();
    vm.eval_module("job", "import { n } from 'counter'; globalThis.waited = n").unwrap();
    for name in ["counter", "job", "counter"] {
        vm.eval_module(name, "export const n = 10").unwrap();
    }
    vm.eval("go()").unwrap();
    vm.run_jobs().unwrap();
    vm.eval_module("job", "import { n } from 'facade'; import { n as m } from 'counter'; globalThis.seen = [n, m]")
        .unwrap();
    assert_eq!(text(&mut vm, "[waited, seen]"), "2,2,10");
}

/// A loader whose module `n` re-exports module `n - 1` with the given statement.
struct Chain(&'static str);

impl ModuleLoader for Chain {
    fn load(&self, _: &mut Context, name: &str) -> Result<ModuleSource> {
        Ok(ModuleSource::JavaScript(match name.parse::<u32>().unwrap() {
            0 => "export const end = 'reached'".into(),
            n => format!("{} from '{}'", self.0, n - 1),
        }))
    }
}

fn follow_chain(statement: &'static str) -> Result<String> {
    let mut vm = Vm::new();
    vm.set_module_loader(Chain(statement));
    vm.eval_module("main", "import { end } from '10000'; globalThis.end = end")?;
    Ok(text(&mut vm, "end"))
}

#[test]
fn a_long_chain_of_imports_runs() {
    assert_eq!(follow_chain("export { end }").unwrap(), "reached");
}

#[test]
fn a_chain_of_star_exports_that_is_too_long_gives_a_range_error() {
    assert!(follow_chain("export *").unwrap_err().to_string().starts_with("RangeError"));
}
