//! The shapes, spans and values in the tree.
use pellucid_lang::Bump;
use pellucid_lang::ast::{ExpressionKind as E, StatementKind as S, *};
use pellucid_lang::diagnostic::StackLimit;
use pellucid_lang::parser::{Goal, ParseOptions, decode_source, encode_source};

use crate::parse;

fn first_expression<'a>(program: &Program<'a>) -> &'a Expression<'a> {
    let S::Expression(expression) = program.body[0].kind else { panic!("not an expression") };
    expression
}

fn expression<'a>(arena: &'a Bump, source: &'a str) -> &'a Expression<'a> {
    first_expression(&parse(arena, source, Goal::Script).expect(source))
}

/// The source of `node`, with `«»` around each operand that has operands of its own.
fn grouped(node: &Expression, source: &str) -> String {
    let operands: Vec<Expression> = match node.kind {
        E::Binary(binary) => [binary.first].into_iter().chain(binary.rest.iter().map(|next| next.operand)).collect(),
        E::Logical(logical) => logical.operands.to_vec(),
        E::Sequence(sequence) => sequence.expressions.to_vec(),
        E::Conditional(node) => vec![node.test, node.consequent, node.alternate],
        E::Assignment(assignment) => vec![assignment.value],
        E::Unary(_, operand) | E::Update { target: operand, .. } => vec![*operand],
        E::Chain(chain) => vec![chain.base],
        E::New(new) => vec![new.callee],
        _ => return node.span.text(source).to_owned(),
    };
    let (mut text, mut done) = ("«".to_owned(), node.span.start as usize);
    for operand in operands {
        text = text + &source[done..operand.span.start as usize] + &grouped(&operand, source);
        done = operand.span.end as usize;
    }
    text + &source[done..node.span.end as usize] + "»"
}

#[test]
fn operators_group_by_precedence() {
    for expected in [
        "«a + «b * c / d» - e»",
        "««a * b» + «c ** «d ** «-e»»»»",
        "«a || «b && «c | «d ^ «e & «f == «g < «h << i»»»»»»» || j»",
        "«««a << b» in c» ?? d»",
        "«a.b = «c += ««d.e» ? «f++» : «g ? h : i»»»»",
        "«a, «b = c», «!«d()»»» ;",
        "««new «a.b»()».c()»",
        "«new «new a()»»",
        "««(a?.b)».c»",
    ] {
        let source = expected.replace(['«', '»'], "");
        assert_eq!(grouped(expression(&Bump::new(), &source), &source), expected.trim_end_matches(" ;"));
    }
}

#[test]
fn numbers_are_rounded_once() {
    for (source, expected) in [
        ("0", 0.0),
        ("1_0.5e1", 105.0),
        ("010", 8.0),
        ("089.5", 89.5),
        ("0B1_1", 3.0),
        ("0x20000000000001", 9007199254740992.0),
        ("0x200000000000010000000001", 9007199254740994.0 * 2f64.powi(40)),
        ("1e999", f64::INFINITY),
    ] {
        assert!(matches!(expression(&Bump::new(), source).kind, E::Number(value) if value == expected), "{source}");
    }
    assert!(matches!(expression(&Bump::new(), "0xf_Fn").kind, E::BigInt(BigIntLiteral { digits: "fF", radix: 16 })));
}

#[test]
fn strings_and_templates_are_decoded() {
    for (source, expected) in [
        ("'é\\x41\\101\\477\\0\\q\\\r\n'", Text::Latin1(b"\xE9AA'7\0q")),
        (r"'\uD800\u{1F600}€'", Text::Utf16(&[0xD800, 0xD83D, 0xDE00, 0x20AC])),
    ] {
        assert!(matches!(expression(&Bump::new(), source).kind, E::String(text) if *text == expected), "{source}");
    }
    let arena = Bump::new();
    let E::Chain(chain) = expression(&arena, "f`a\r\n\\t${b}\\u`").kind else { panic!("not a chain") };
    let LinkKind::Template(template) = chain.links[0].kind else { panic!("not a template") };
    let parts: Vec<_> = template.parts.iter().map(|part| (part.raw, part.cooked)).collect();
    assert_eq!(parts, [(Text::Latin1(b"a\n\\t"), Some(Text::Latin1(b"a\n\t"))), (Text::Latin1(b"\\u"), None)]);
}

#[test]
fn lone_surrogates_survive_in_encoded_source() {
    let inside = [0xDC00, 0x61, 0xD800, 0xDBFF, 0xDFFF, 0xD83D, 0xDE00];
    let units = [&[0x22][..], &inside, &[0x22, 0x2F, 0x2F, 0xD800]].concat();
    let (arena, source) = (Bump::new(), encode_source(&units));
    assert_eq!(decode_source(&source), units);
    let options = ParseOptions { goal: Goal::Script, is_encoded: true, stack_limit: StackLimit::below_here(100_000) };
    let program = pellucid_lang::parser::parse(&arena, &source, &options).unwrap();
    assert!(matches!(first_expression(&program).kind, E::String(text) if *text == Text::Utf16(&inside)));
}

#[test]
fn functions_know_their_text_and_strictness() {
    let arena = Bump::new();
    let source = "(class extends a { constructor() {} static async *b(c = 1) {} d = async e => e\n get f() {} })";
    let E::Class(class) = expression(&arena, source).kind else { panic!("not a class") };
    assert_eq!(class.constructor.map(|constructor| constructor.kind), Some(FunctionKind::DerivedConstructor));
    let functions = class.members.iter().map(|member| match member.kind {
        ClassMemberKind::Method(_, function)
        | ClassMemberKind::Field(_, Some(&Expression { kind: E::Function(function), .. })) => {
            (function.span.text(source), function.is_strict(), function.has_simple_parameters)
        }
        _ => panic!("not a function"),
    });
    let expected = [("async *b(c = 1) {}", true, false), ("async e => e", true, true), ("get f() {}", true, true)];
    assert_eq!(functions.collect::<Vec<_>>(), expected);
}

#[test]
fn an_else_belongs_to_the_nearest_if() {
    let arena = Bump::new();
    let program = parse(&arena, "if (a) b; else if (c) if (d) e; else f", Goal::Script).unwrap();
    let S::If(If { branches: [_, second], otherwise: None }) = program.body[0].kind else { panic!("a wrong outer if") };
    assert!(matches!(second.body.kind, S::If(If { branches: [_], otherwise: Some(_) })));
}

#[test]
fn only_await_outside_functions_makes_a_module_async() {
    for (source, expected) in
        [("async () => await a", false), ("{ await using a = b }", true), ("class A { [await a] }", true)]
    {
        assert_eq!(parse(&Bump::new(), source, Goal::Module).unwrap().has_top_level_await, expected, "{source}");
    }
}
