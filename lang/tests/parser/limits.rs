//! Very long and very deep sources, on a small stack.
use pellucid_lang::Bump;
use pellucid_lang::ast::{Element, Expression, Link, MAX_HEIGHT, Statement};
use pellucid_lang::diagnostic::{DiagnosticKind, StackLimit};
use pellucid_lang::parser::{Goal, ParseOptions, parse};

use crate::error;

fn on_stack(bytes: usize, test: fn()) {
    std::thread::Builder::new().stack_size(bytes).spawn(test).unwrap().join().unwrap();
}

#[test]
fn flat_sources_have_no_length_limit() {
    on_stack(256 * 1024, || {
        for (start, repeated, end) in [
            ("", "a + ", "a"),
            ("", "a * b - c < d || ", "e"),
            ("", "a ?? ", "a"),
            ("", "a, ", "a"),
            ("a", ".b()[c]`d`", ""),
            ("a", "?.b", ""),
            ("", "if (a) b; else ", "c"),
            ("[", "a, , ", "] = b"),
            ("`", "${a}", "`"),
            ("", "{ let a; var b }", ""),
            ("'", "a\\n", "'"),
            ("/*", "* /\n", "*/"),
            ("", " \n// a\n", ""),
        ] {
            assert_eq!(error(&format!("{start}{}{end}", repeated.repeat(100_000)), Goal::Script), None, "{repeated}");
        }
    });
}

#[test]
fn deep_sources_are_refused_before_the_stack_ends() {
    on_stack(256 * 1024, || {
        for (start, open, middle, close, end) in [
            ("", "(a + ", "a", ")", ""),
            ("", "[", "", "]", ""),
            ("", "[", "a", "]", " = b"),
            ("let ", "{a: ", "a", "}", " = b"),
            ("", "{", "", "}", ""),
            ("", "!", "a", "", ""),
            ("", "a ** ", "a", "", ""),
            ("", "a = ", "a", "", ""),
            ("", "a => ", "a", "", ""),
            ("", "new ", "a", "", ""),
            ("", "if (a) ", "b", "", ""),
            ("", "function f() {", "", "}", ""),
            ("(", "class extends ", "a", " {}", ")"),
            ("", "`${", "a", "}`", ""),
        ] {
            for (depth, expected) in
                [(100, None), (3000, Some(DiagnosticKind::TooDeep)), (100_000, Some(DiagnosticKind::TooDeep))]
            {
                let source = format!("{start}{}{middle}{}{end}", open.repeat(depth), close.repeat(depth));
                assert_eq!(error(&source, Goal::Script).map(|error| error.kind()), expected, "{depth} of {open}");
            }
        }
    });
}

#[test]
fn the_height_limit_holds_on_a_large_stack() {
    on_stack(16 << 20, || {
        let options =
            ParseOptions { goal: Goal::Script, is_encoded: false, stack_limit: StackLimit::below_here(15 << 20) };
        let parses = |depth| parse(&Bump::new(), &("{".repeat(depth) + &"}".repeat(depth)), &options).is_ok();
        assert!(parses(MAX_HEIGHT as usize));
        assert!(!parses(MAX_HEIGHT as usize + 1));
    });
}

#[test]
fn common_nodes_stay_small() {
    for size in [size_of::<Expression>(), size_of::<Statement>(), size_of::<Element>(), size_of::<Link>()] {
        assert!(size <= 40, "{size}");
    }
}
