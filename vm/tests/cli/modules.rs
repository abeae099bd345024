//! ES modules, CommonJS and packages.

use crate::common::{Scratch, assert_has, run};

/// Runs the first file, with and without stress on the collector.
#[track_caller]
pub fn run_files(files: &[(&str, &str)], status: i32) -> (String, String) {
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
    assert_eq!(run_files(&[("app.cjs", probe), package], 0).0, "false function\n");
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
        ("require('./lib.cjs')", ("lib.cjs", "export {}"), "lib.cjs: `export` is only valid in a module"),
        ("require('./lib.mjs')", ("lib.mjs", "await 0"), "needs import()"),
        ("import './lib.mjs'", ("lib.mjs", "await 0; throw new Error('late')"), "Error: late"),
        ("import './lib.mjs'", ("lib.mjs", "await new Promise(() => {})"), "can never finish"),
    ];
    for (main, library, message) in cases {
        assert_has(&run_files(&[("app.js", main), library], 1).1, message);
    }
}

#[test]
#[cfg(unix)]
fn each_query_makes_an_instance() {
    let main = "for (const name of ['p.mjs', 'p.mjs?v=2', '%70.mjs?v=2', 'p.mjs#a b', 'p.mjs?', 'p%3F.mjs?x']) {
            console.log((await import('./' + name)).default);
        }
        console.log((await import(import.meta.resolve('./p.mjs?v=2'))).default);
        console.log((await import('./c.cjs?1')).default === (await import('./c.cjs?2')).default);
        await import('./a%2Fb.mjs').catch(error => console.log(error.code));
        await import('./throws.mjs?v=1').catch(error => console.log(error.stack.includes('/throws.mjs:1:7')));";
    let plugin = "export default (globalThis.n = (globalThis.n ?? 0) + 1) + import.meta.url.split('/').pop()";
    let files =
        [("app.mjs", main), ("p.mjs", plugin), ("p?.mjs", plugin), ("c.cjs", ""), ("throws.mjs", "throw Error()")];
    let instances = "1p.mjs\n2p.mjs?v=2\n2p.mjs?v=2\n3p.mjs#a%20b\n1p.mjs\n4p%3F.mjs?x\n2p.mjs?v=2\n";
    assert_eq!(run_files(&files, 0).0, format!("{instances}true\nERR_INVALID_MODULE_SPECIFIER\ntrue\n"));
}

#[test]
#[cfg(unix)]
fn require_takes_a_path() {
    let main = "for (const name of ['./why?.js', './a%20b', '..', '.', '../in/.', 'pkg/c#', './index.js?v', './index#x', 'fs']) {
            try { console.log(require.resolve(name).split('/').slice(-2).join('/')) } catch (error) { console.log(error.code) }
        }";
    let empty = [
        "out/in/why?.js",
        "out/in/a%20b.js",
        "out/in/index.js",
        "out/in.js",
        "out/index.js",
        "out.js",
        "node_modules/pkg/c#.js",
    ];
    let files: Vec<_> = [("out/in/app.js", main)].into_iter().chain(empty.map(|name| (name, ""))).collect();
    let found = "in/why?.js\nin/a%20b.js\nout/index.js\nin/index.js\nin/index.js\npkg/c#.js\n";
    assert_eq!(run_files(&files, 0).0, format!("{found}MODULE_NOT_FOUND\nMODULE_NOT_FOUND\nfs\n"));
}

#[test]
fn require_searches_the_folders_that_it_is_given() {
    let main = "const paths = [__dirname + '/absent', __dirname + '/project'];
        console.log(['./rc', 'tool'].map(name => require(require.resolve(name, { paths }))));
        module.paths.push(__dirname + '/project');
        console.log(require('rc'), require.resolve.paths('fs'), require.resolve.paths('./rc')[0] === __dirname);";
    let files = [
        ("app.js", main),
        ("rc.js", "module.exports = 'outer'"),
        ("project/rc.js", "module.exports = 'inner'"),
        ("project/node_modules/tool/index.js", "module.exports = 'tool'"),
    ];
    assert_eq!(run_files(&files, 0).0, "[ 'inner', 'tool' ]\ninner null true\n");
}

#[test]
fn a_module_knows_its_parent_and_its_children() {
    let main = "const first = require('./a');
        require('./a');
        try { require('./throws') } catch { console.log(Object.keys(require.cache).length) }
        console.log(module.parent, first.parent === module, module.children.length, module.loaded);
        delete require.cache[require.resolve('./a')];
        console.log(require('./a') === first, module.children.length);
        import('./b.cjs').then(b => console.log(b.parent, module.loaded));";
    let probe = "exports.parent = module.parent";
    let files = [("app.js", main), ("a.js", probe), ("b.cjs", probe), ("throws.js", "throw 1")];
    assert_eq!(run_files(&files, 0).0, "2\nnull true 1 false\nfalse 1\nundefined true\n");
}

#[test]
fn a_file_that_is_loaded_again_and_again_is_freed() {
    let scratch = Scratch::new();
    scratch.write("big.js", "exports.buffer = new ArrayBuffer(1e6); exports.load = require");
    let main = "for (let i = 0; i < 200; i++) { require('./big'); delete require.cache[require.resolve('./big')] }
        console.log(module.children.length)";
    assert_eq!(run(&["run", "--max-heap", "16M", &scratch.write("app.js", main)], 0).0, "1\n");
}

#[test]
fn json_is_shared_and_ignores_a_patched_parser() {
    let main = "JSON.parse = null;
        const required = require('./a.json');
        import('./a.json', { with: { type: 'json' } }).then(async ({ default: imported }) => {
            console.log(required, imported === required, (await import('./b.json')).default === require('./b.json'));
        });";
    assert_eq!(run_files(&[("app.js", main), ("a.json", "\u{FEFF}[1]"), ("b.json", "{}")], 0).0, "[ 1 ] true true\n");
}

#[test]
fn a_getter_of_commonjs_runs_only_when_its_export_is_used() {
    let main = "import { hidden, named, never } from './lib.cjs'; import * as all from './lib.cjs';
        import { starred } from './star.mjs';
        console.log(hidden, named, never, starred, Object.keys(all).join());
        console.log(all.read, all.read, (await import('./late.mjs')).late);";
    let library = "Object.defineProperty(exports, 'hidden', { value: 1 });
        if (false) exports.never = 2;
        for (const name of ['named', 'starred', 'read', 'late', 'unused']) {
            Object.defineProperty(exports, name, { enumerable: true, get: () => (console.log('get', name), name) });
        }";
    let files = [
        ("app.mjs", main),
        ("lib.cjs", library),
        ("star.mjs", "export * from './lib.cjs'"),
        ("late.mjs", "import { late as value } from './lib.cjs'; export const late = value"),
    ];
    let out = run_files(&files, 0).0;
    let (mut getters, printed): (Vec<_>, Vec<_>) = out.lines().partition(|line| line.starts_with("get "));
    getters.sort_unstable();
    assert_eq!(getters, ["get late", "get named", "get read", "get starred"]);
    assert_eq!(
        printed,
        ["1 named undefined starred default,hidden,late,named,never,read,starred,unused", "read read late"]
    );
}

#[test]
fn a_required_module_is_marked_if_it_has_a_default() {
    let main = "const counter = require('./counter.mjs');
        counter.default();
        console.log(Object.keys(counter), counter.n, require('./named.mjs').__esModule, require('./whole.mjs'));
        import('./counter.mjs').then(imported => console.log(Object.keys(imported)));";
    let files = [
        ("app.js", main),
        ("counter.mjs", "export let n = 0; export default () => n++"),
        ("named.mjs", "export let n"),
        ("whole.mjs", "const all = [1]; export { all as 'module.exports' }"),
    ];
    assert_eq!(run_files(&files, 0).0, "[ '__esModule', 'default', 'n' ] 1 undefined [ 1 ]\n[ 'default', 'n' ]\n");
}

#[test]
fn a_module_that_cannot_be_required_does_not_run() {
    let main = "for (const name of ['./awaits.mjs', './back.mjs', './round.mjs']) {
            try { require(name) } catch (error) { console.log(error.code) }
        }";
    let files = [
        ("app.js", main),
        ("awaits.mjs", "console.log('ran'); await 0"),
        ("back.mjs", "import './app.js'; console.log('ran')"),
        ("round.mjs", "import './round.cjs'; console.log('ran')"),
        ("round.cjs", "require('./round.mjs')"),
    ];
    assert_eq!(
        run_files(&files, 0).0,
        "ERR_REQUIRE_ASYNC_MODULE\nERR_REQUIRE_CYCLE_MODULE\nERR_REQUIRE_CYCLE_MODULE\n"
    );
}

#[test]
fn only_a_declared_then_makes_a_namespace_thenable() {
    let main = "for (const name of ['computed', 'made', 'declared']) {
            const result = await import(`./${name}.cjs`);
            console.log(result.v ?? result);
        }";
    let files = [
        ("app.mjs", main),
        ("computed.cjs", "exports['th' + 'en'] = resolve => resolve('taken'); exports.v = 1"),
        ("made.cjs", "module.exports = (() => ({ v: 2, then() {} }))()"),
        ("declared.cjs", "exports.then = resolve => resolve('taken')"),
    ];
    assert_eq!(run_files(&files, 0).0, "1\n2\ntaken\n");
}

#[test]
fn a_declared_getter_is_read_at_import() {
    let counter = "let n = 0; exports.bump = () => n++;
        Object.defineProperty(exports, 'n', { enumerable: true, get: function () { return n } })";
    let forward = "Object.defineProperty(exports, key, { enumerable: true, get: () => from[key] })";
    for library in [
        counter.into(),
        "module.exports = require('./counter.cjs')".into(),
        format!(
            "const __exportStar = from => {{ for (const key in from) {forward} }}; __exportStar(require('./counter.cjs'))"
        ),
        format!("var from = require('./counter.cjs'); Object.keys(from).forEach(function (key) {{ {forward} }})"),
        format!(
            "const from = require('./counter.cjs'); for (const key in from) {forward}; 0 && (module.exports = {{ bump, n }})"
        ),
    ] {
        let main = "import * as all from './lib.cjs'; all.bump(); console.log(all.n, all.default.n)";
        let files = [("app.mjs", main), ("lib.cjs", &library), ("counter.cjs", counter)];
        assert_eq!(run_files(&files, 0).0, "0 1\n", "{library}");
    }
}

#[test]
fn a_reexport_that_never_runs_may_be_broken() {
    let library = "exports.a = 1; if (false) module.exports = { ...require('./absent'), ...require('./lib.cjs'),
        ...require('./bad.cjs'), ...require('fs') }";
    let scratch = Scratch::new();
    scratch.write("lib.cjs", library);
    std::fs::write(scratch.path("bad.cjs"), b"\xFF").unwrap();
    assert_eq!(run(&["run", &scratch.write("app.mjs", "import { a } from './lib.cjs'; console.log(a)")], 0).0, "1\n");
}

#[test]
fn only_declared_exports_conflict_in_a_star() {
    let run_with = |library, status| {
        let main = "import { version } from './star.mjs'; import * as all from './star.mjs';
            console.log(version, all.version, all.extra)";
        let star = "export * from './lib.cjs'; export * from './version.mjs'";
        let version = "export const version = 2";
        run_files(&[("app.mjs", main), ("star.mjs", star), ("version.mjs", version), ("lib.cjs", library)], status)
    };
    assert_eq!(run_with("Object.assign(exports, { version: 1, extra: 3 })", 0).0, "2 2 3\n");
    assert_has(&run_with("exports.version = 1", 1).1, "conflicting star exports");
}

#[test]
fn commonjs_behind_a_star_runs_in_its_turn() {
    let main = "import './first.mjs'; import { a } from './outer.mjs'; import * as all from './outer.mjs';
        console.log(a, Object.keys(all), all.b)";
    let files = [
        ("app.mjs", main),
        ("first.mjs", "globalThis.setting = 1"),
        ("outer.mjs", "export * from './inner.mjs'"),
        ("inner.mjs", "export * from './lib.cjs'"),
        ("lib.cjs", "exports.a = setting; Object.assign(exports, { b: 2 })"),
    ];
    assert_eq!(run_files(&files, 0).0, "1 [ 'a', 'b' ] 2\n");
}

#[test]
fn importing_a_proxy_runs_only_the_traps_for_names_in_use() {
    let main = "import './revoked.cjs'; import whole, { used } from './lib.cjs'; console.log(typeof whole, used)";
    let library = "const traps = new Proxy({}, { get: (_, trap) => (console.log(trap), Reflect[trap]) });
        module.exports = new Proxy({ used: 1, unused: 2 }, traps)";
    let revoked = "const { proxy, revoke } = Proxy.revocable({}, {}); module.exports = proxy; revoke()";
    let files = [("app.mjs", main), ("lib.cjs", library), ("revoked.cjs", revoked)];
    assert_eq!(run_files(&files, 0).0, "get\nobject 1\n");
}
