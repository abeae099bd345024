//! Large and deep programs compile, or give a diagnostic.
use pellucid_lang::bytecode::disassemble;
use pellucid_lang::compiler::{Options, compile_function_body, compile_script};
use pellucid_lang::diagnostic::{DiagnosticKind, StackLimit};

use crate::check;
use crate::eager;

fn list(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn variables_beyond_the_registers_overflow() {
    let source = format!("let {}; v20999++; () => v20998++ + v20997; eval()", list(21_000, ",", |i| format!("v{i}")));
    let function = compile_function_body(&source, &[], eager()).unwrap();
    assert_eq!(check(&function, &source, eager()).err(), None);
    assert!(disassemble(&function, &source).contains("GetOverflow"));
}

#[test]
fn long_lists_need_few_registers() {
    let (values, substitutions) = (list(1000, ",", |i| format!("v{i}")), "${a}".repeat(1000));
    let source =
        format!("f({values}); new F({values}); [{values}]; ({{ {values} }}); `{substitutions}`; t`{substitutions}`");
    let script = compile_script(&source, eager()).unwrap();
    assert_eq!(check(&script, &source, eager()).err(), None);
    assert!(crate::code(&script).unwrap().register_count < 300);
}

#[test]
fn too_many_registers_give_a_diagnostic() {
    let names = list(70_000, ",", |i| format!("v{i}"));
    let resources = names.replace(',', "=a,");
    for source in
        [format!("({names}) => 1"), format!("({{ {names}, ...r }} = a)"), format!("{{ using {resources}=a }}")]
    {
        assert_eq!(compile_script(&source, eager()).unwrap_err().kind(), DiagnosticKind::TooDeep);
    }
}

#[test]
fn output_that_outgrows_the_source_is_refused() {
    let source = format!("{}[{}]", "with (a) ".repeat(100), "b,".repeat(40_000));
    assert_eq!(compile_script(&source, eager()).unwrap_err().kind(), DiagnosticKind::TooDeep);
}

#[test]
fn deep_nesting_never_overflows_a_small_stack() {
    const SHAPES: &[(&str, &str)] = &[
        ("f(", ")"),
        ("[", "]"),
        ("({ a: ", "})"),
        ("a = ", ""),
        ("!", ""),
        ("a ? b : ", ""),
        ("(a || ", ")"),
        ("(", ".b)()"),
        ("`${", "}`"),
        ("() => ", ""),
        ("[a = ", "] = b"),
        ("(class { x = ", "})"),
        ("(class extends ", " {})"),
        ("{", "}"),
        ("for (a of b) ", ""),
        ("try {", "} finally {}"),
        ("switch (a) { case 1: ", "}"),
        ("function f() {", "}"),
    ];
    let compile_all = || {
        let options = Options { stack_limit: StackLimit::below_here(192 << 10), ..eager() };
        for (open, close) in SHAPES {
            for depth in [10, 100, 300, 800, 2400] {
                match compile_script(&format!("{}a{}", open.repeat(depth), close.repeat(depth)), options) {
                    Ok(_) => {}
                    Err(error) => assert!(depth > 10 && error.kind() == DiagnosticKind::TooDeep, "{open}: {error}"),
                }
            }
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(compile_all).unwrap().join().unwrap();
}
