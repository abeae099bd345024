//! ES modules, CommonJS and packages.

use crate::common::{Scratch, assert_has, run};

/// Runs the first file, with and without stress on the collector.
#[track_caller]
fn run_files(files: &[(&str, &str)], status: i32) -> (String, String) {
    let scratch = Scratch::new();
    let paths: Vec<String> = files.iter().map(|(name, text)| scratch.write(name, text)).collect();
    let printed = run(&["run", &paths[0]], status);
    assert_eq!(run(&["run", "--gc-stress", &paths[0]], status), printed);
    printed
}

#[test]
fn the_ending_the_package_or_the_syntax_makes_a_module() {
    let probe = "console.log(this === globalThis, typeof require)";
    let (script, module) = ("true function\n", "false undefined\n");
    assert_eq!(run_files(&[("app.js", probe)], 0).0, script);
    assert_eq!(run_files(&[("app.mjs", probe)], 0).0, module);
    assert_eq!(run_files(&[("app.js", &format!("export {{}}; {probe}"))], 0).0, module);
    let package = ("package.json", r#"{ "type": "module" }"#);
    assert_eq!(run_files(&[("src/app.js", probe), package], 0).0, module);
    assert_eq!(run_files(&[("app.cjs", probe), package], 0).0, script);
}

#[test]
fn an_import_is_a_url() {
    assert_eq!(run_files(&[("app.mjs", "import './%C3%A9%20b.mjs'"), ("é b.mjs", "console.log(1)")], 0).0, "1\n");
}

#[test]
fn modules_have_cycles_live_bindings_awaits_and_json() {
    let main = "import { count, bump } from './lib/count.mjs';
        import * as all from './lib/count.mjs';
        import data from './data.json' with { type: 'json' };
        export function step() { return data.step }
        bump();
        console.log(count, import.meta.url.endsWith('/app.mjs'), all);";
    let count = "import { step } from '../app.mjs';
        export let count = (await eval(`import('../data.json')`)).default.step;
        export const bump = () => count += step();";
    let out = run_files(&[("app.mjs", main), ("lib/count.mjs", count), ("data.json", r#"{ "step": 2 }"#)], 0).0;
    assert_eq!(out, "4 true [Module: null prototype] { bump: [Function: bump], count: 4 }\n");
}

#[test]
fn packages_resolve_through_their_exports() {
    let main = "console.log(require('dual'), require('dual/more').kind, require.main === module);
        try { require('dual/c.js') } catch (error) { console.log(error.code) }
        import('dual').then(dual => console.log(dual.kind));";
    let package = r#"{ "exports": { ".": { "import": "./m.js", "require": "./c.js" }, "./more": "./m.js" } }"#;
    let files = [
        ("src/app.js", main),
        ("node_modules/dual/package.json", package),
        ("node_modules/dual/c.js", "exports.early = 1; module.exports = require('./cycle')"),
        ("node_modules/dual/cycle.js", "this.seen = require('./c').early; return"),
        ("node_modules/dual/m.js", "export const kind = 'module'"),
    ];
    assert_eq!(run_files(&files, 0).0, "{ seen: 1 } module true\nERR_PACKAGE_PATH_NOT_EXPORTED\nmodule\n");
}

#[test]
fn imported_commonjs_runs_in_its_turn() {
    let main = "import './first.mjs'; import whole, { a } from './lib.cjs'; import * as all from './lib.cjs';
        import { b } from './star.mjs';
        console.log(whole, a, Object.keys(all), b)";
    let files = [
        ("app.mjs", main),
        ("first.mjs", "globalThis.setting = 1"),
        ("lib.cjs", "exports.a = setting"),
        ("star.mjs", "export * from './other.cjs'"),
        ("other.cjs", "exports.b = 2"),
    ];
    assert_eq!(run_files(&files, 0).0, "{ a: 1 } 1 [ 'a', 'default' ] 2\n");
}

#[test]
fn failures_name_their_file_and_cause() {
    let cases = [
        ("import './absent.js'", ("lib.js", ""), "Cannot find module './absent.js'"),
        ("import { b } from './lib.js'", ("lib.js", "export let a"), "does not provide an export named 'b'"),
        ("import { b } from './lib.js'", ("lib.js", "exports.a = 1"), "does not provide an export named 'b'"),
        ("import './lib.js'", ("lib.js", "\nlet let"), "lib.js:2:"),
        ("require('./lib.js')", ("lib.js", "\nlet let"), "lib.js:2:"),
        ("import './lib.json'", ("lib.json", "{\n oops }"), "lib.json:2:2"),
        ("require('./lib.json')", ("lib.json", "{ oops }"), "lib.json: "),
        ("require('./lib.mjs')", ("lib.mjs", "await 0"), "needs import()"),
        ("import './lib.mjs'", ("lib.mjs", "await 0; throw new Error('late')"), "Error: late"),
        ("import './lib.mjs'", ("lib.mjs", "await new Promise(() => {})"), "can never finish"),
    ];
    for (main, library, message) in cases {
        assert_has(&run_files(&[("app.js", main), library], 1).1, message);
    }
}
