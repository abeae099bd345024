//! Every construct passes the verifier, and a few are compared with their listings.
use std::fs;
use std::path::Path;

use pellucid_lang::bytecode::{Body, Constant, Function, disassemble};
use pellucid_lang::compiler::*;
use pellucid_lang::diagnostic::Diagnostic;

use crate::check;
use crate::{code, constants, eager, inner_functions, lazy};

const SOURCES: &str = include_str!("sources.txt");

fn assert_sound(source: &str, options: Options, compiled: Result<Function, Diagnostic>) {
    let verdict = compiled.map_err(|error| error.to_string()).and_then(|function| check(&function, source, options));
    assert!(verdict.is_ok(), "{verdict:?}\n{source}");
}

#[test]
fn every_construct_makes_sound_code() {
    for source in SOURCES.lines() {
        for options in [eager(), Options { coverage: true, ..eager() }] {
            assert_sound(source, options, compile_function_body(source, &["p", "q"], options));
            assert_sound(source, options, compile_scoped_script(source, &["p", "q"], options));
            if !source.starts_with("return") {
                assert_sound(source, options, compile_script(source, options));
                assert_sound(source, options, compile_eval(source, None, options));
            }
        }
    }
}

/// A comment inside every pair of braces makes each function large enough to defer.
#[test]
fn deferred_functions_compile_later() {
    let padding = format!("/*{}*/", " ".repeat(100));
    let mut deferred_count = 0;
    for line in SOURCES.lines() {
        let source = line.replace('{', &format!("{{{padding}")) + &padding.repeat(50);
        let body = compile_function_body(&source, &[], lazy()).unwrap();
        deferred_count += inner_functions(&body).iter().filter(|function| code(function).is_none()).count();
        assert_sound(&source, lazy(), Ok(body));
    }
    assert!(deferred_count > 10);
}

#[test]
fn functions_that_run_at_once_are_not_deferred() {
    let body = format!("{{ {} }}", "f();".repeat(40));
    let source = format!("(function () {body})(function () {body}); !function () {body}.call(); g(function () {body})");
    let script = compile_script(&source, lazy()).unwrap();
    let deferred: Vec<_> = inner_functions(&script).iter().map(|it| matches!(it.body(), Body::Deferred(_))).collect();
    assert_eq!(deferred, [false, false, false, true]);
}

fn eval_in(caller: &str, source: &str) -> Result<Function, Diagnostic> {
    let script = compile_script(caller, eager()).unwrap();
    let site =
        constants(&script).into_iter().find_map(|it| if let Constant::EvalSite(site) = it { Some(site) } else { None });
    compile_eval(source, Some(site.unwrap()), eager())
}

#[test]
fn direct_eval_makes_sound_code() {
    let callers = [
        "{ let p; eval() }",
        "function o(p) { var v; with (p) (() => eval())() }",
        "function o(p) { var v, k; eval() }",
    ];
    for source in SOURCES.lines().filter(|source| !source.starts_with("return")) {
        callers.iter().for_each(|caller| assert_sound(source, eager(), eval_in(caller, source)));
    }
    let source = "super(); this.#m(super.x, new.target, () => eval())";
    assert_sound(source, eager(), eval_in("class A extends B { #m() {} constructor() { eval() } }", source));
}

#[test]
fn direct_eval_obeys_its_surroundings() {
    for (caller, source, is_valid) in [
        ("function f() { let a; eval() }", "var a", false),
        ("function f() { let a; eval() }", "'use strict'; var a", true),
        ("function f() { let a; eval() }", "{ function a() {} }", true),
        ("function f(a) { eval() }", "var a", true),
        ("function f(a = eval()) {}", "var a", false),
        ("function f(a = eval()) {}", "var arguments", false),
        ("{ let a; (function () { eval() }) }", "var a", true),
        ("try {} catch (a) { eval() }", "var a", true),
        ("{ let a; try {} catch (a) { eval() } }", "var a", false),
        ("() => eval()", "new.target", false),
        ("({ m() { eval() } })", "super.x", true),
        ("({ m() { eval() } })", "super()", false),
        ("class A { x = eval() }", "arguments", false),
        ("class A { #x; m() { eval() } }", "this.#y", false),
        ("class A extends eval() {}", "with (a);", false),
    ] {
        assert_eq!(eval_in(caller, source).is_ok(), is_valid, "{source} in {caller}");
    }
}

/// Run with `UPDATE_LISTINGS=1` to accept a change.
#[test]
fn listings_are_as_recorded() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compiler/listings");
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "js") {
            let source = fs::read_to_string(&path).unwrap();
            let listing = disassemble(&compile_script(&source, eager()).unwrap(), &source);
            if std::env::var_os("UPDATE_LISTINGS").is_some() {
                fs::write(path.with_extension("txt"), &listing).unwrap();
            }
            assert_eq!(listing, fs::read_to_string(path.with_extension("txt")).unwrap(), "{}", path.display());
        }
    }
}
