//! Tests which sources are accepted, and the error messages for the others.
use pellucid_lang::diagnostic::DiagnosticKind;
use pellucid_lang::parser::{EvalContext, Goal};

use crate::error;

const VALID: &str = include_str!("valid.txt");
const INVALID: &str = include_str!("invalid.txt");

/// Cases are separated by `¦` or a new line, and `⏎` is a line break. A module starts with a declaration that says so.
fn cases(table: &str) -> impl Iterator<Item = (String, Goal<'static>)> {
    table.lines().flat_map(|line| line.split(" ¦ ")).map(|case| {
        let is_module = case.starts_with("export") || case.starts_with("import ");
        (case.replace('⏎', "\n"), if is_module { Goal::Module } else { Goal::Script })
    })
}

#[test]
fn valid_sources_parse() {
    for (source, goal) in cases(VALID) {
        assert_eq!(error(&source, goal), None, "{source}");
    }
}

#[test]
fn invalid_sources_are_refused() {
    for (source, goal) in cases(INVALID) {
        assert!(error(&source, goal).is_some(), "{source}");
    }
}

#[test]
fn errors_in_spliced_sources_point_into_the_source() {
    let texts: Vec<Vec<char>> = cases(VALID).chain(cases(INVALID)).map(|(text, _)| text.chars().collect()).collect();
    let mut seed = 1u64;
    let mut below = |bound: usize| {
        seed = seed * 48271 % 0x7FFF_FFFF;
        seed as usize % bound
    };
    for _ in 0..20_000 {
        let (head, tail) = (&texts[below(texts.len())], &texts[below(texts.len())]);
        let source: String = head[..=below(head.len())].iter().chain(&tail[below(tail.len())..]).collect();
        if let Some(error) = error(&source, [Goal::Script, Goal::Module][below(2)]) {
            assert!(source.is_char_boundary(error.offset() as usize), "{source}");
        }
    }
}

#[test]
fn messages_say_what_is_wrong_and_where() {
    for (source, expected) in [
        ("f(a, b;", "1:7: expected `)`, found `;`"),
        ("if (a) {\r\n  b", "2:4: expected `}`, found the end of the input"),
        ("let a = ;", "1:9: expected an expression, found `;`"),
        ("a b", "1:3: expected `;`, found `b`"),
        ("'😀' + 'a", "1:8: unterminated string"),
        ("a\n@", "2:1: invalid character `@`"),
        ("throw\na", "2:1: no line break is allowed before `a`"),
        ("let a;\nvar a", "2:5: `a` has already been declared"),
        ("const a;", "1:7: this declaration needs an initialiser"),
        ("a + b = c", "1:7: invalid assignment target"),
        ("({a = 1})", "1:5: expected `:`, found `=`"),
        ("[...a, b] = c", "1:6: a rest element must be last"),
        ("'a\\xZ'", "1:3: invalid escape sequence"),
        ("a.#b", "1:3: `#b` is not declared in an enclosing class"),
        ("() => { yield 1 }", "1:9: `yield` is only valid in generators"),
        ("() => await a", "1:7: `await` is only valid in async functions and at the top level of modules"),
        ("import a from 'b'", "1:1: an `import` declaration is only valid in a module"),
    ] {
        let error = error(source, Goal::Script).expect(source);
        let location = error.location(source);
        assert_eq!(format!("{}:{}: {error}", location.line, location.column), expected);
    }
}

#[test]
fn module_syntax_in_a_script_is_recognised() {
    let is_module_syntax = |source| error(source, Goal::Script).expect(source).kind() == DiagnosticKind::ModuleSyntax;
    for source in [
        "import 'a'",
        "import * as a from 'b'; (",
        "a\nexport {}",
        "() => import.meta",
        "if (a) await b",
        "await /[/]/",
        "await []",
        "await using a = b",
        "for await (a of b);",
    ] {
        assert!(is_module_syntax(source), "{source}");
    }
    for source in ["function f() { await a }", "await (a); )", "a b"] {
        assert!(!is_module_syntax(source), "{source}");
    }
}

#[test]
fn eval_code_follows_its_context() {
    let plain = EvalContext::default();
    for (source, allowing, refusing) in [
        ("with (a);", plain, EvalContext { is_strict: true, ..plain }),
        ("() => new.target", EvalContext { allows_new_target: true, ..plain }, plain),
        ("super.a", EvalContext { allows_super_property: true, ..plain }, plain),
        ("super()", EvalContext { allows_super_call: true, ..plain }, plain),
        ("() => arguments", plain, EvalContext { forbids_arguments: true, ..plain }),
        (
            "a.#b",
            EvalContext { private_names: &["#a", "#b"], ..plain },
            EvalContext { private_names: &["#a"], ..plain },
        ),
    ] {
        assert_eq!(error(source, Goal::Eval(allowing)), None, "{source}");
        assert!(error(source, Goal::Eval(refusing)).is_some(), "{source}");
    }
}

#[test]
fn each_part_of_a_dynamic_function_is_whole() {
    for (prefix, parameters, body, is_valid) in [
        ("function", "a, b // c", "return a // d", true),
        ("async function*", "", "yield await a", true),
        ("function*", "a = yield", "", false),
        ("function", "/*", "*/) {", false),
        ("function", "a) { (function (", "})", false),
        ("function", "", "}; function f() {", false),
        ("function", "a, a", "'use strict'", false),
    ] {
        let head = format!("{prefix} anonymous({parameters}\n");
        let source = format!("{head}) {{\n{body}\n}}");
        let goal = Goal::DynamicFunction { parameters_end: head.len() as u32 };
        assert_eq!(error(&source, goal).is_none(), is_valid, "{source}");
    }
}
