//! The wording of the error for a token that the grammar cannot take.
use super::build::Builder;
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::lexer::{Token, TokenKind as T};

/// The full list of acceptable terminals is dozens long, so a message names the first of these that fits.
const HINTS: &[(T, &str)] = &[
    (T::Debugger, "a statement"),
    (T::Regex, "an expression"),
    (T::ReservedName, "a property name"),
    (T::Name, "a name"),
    (T::RParen, "`)`"),
    (T::RBracket, "`]`"),
    (T::TemplateTail, "`}`"),
    (T::Semi, "`;`"),
    (T::RBrace, "`}`"),
    (T::Colon, "`:`"),
    (T::BlockBrace, "`{`"),
    (T::LParen, "`(`"),
    (T::Arrow, "`=>`"),
    (T::While, "`while`"),
    (T::From, "`from`"),
    (T::As, "`as`"),
    (T::String, "a string"),
];

pub fn unexpected(cx: &Builder, previous: Token, token: Token, accepts: &dyn Fn(T) -> bool) -> Diagnostic {
    if let Some(error) = misplaced_keyword(cx, previous, token, accepts) {
        return error;
    }
    let found = match token.kind {
        T::Eof => "the end of the input".to_owned(),
        T::String => "a string".to_owned(),
        T::Template | T::TemplateHead => "a template".to_owned(),
        _ => format!("`{:.40}`", cx.text(token)),
    };
    let hint = match token.kind {
        T::Eof if accepts(T::RBrace) => Some("`}`"),
        _ => HINTS.iter().find(|(kind, _)| accepts(*kind)).map(|(_, hint)| *hint),
    };
    let message = match (previous.kind, token.kind, hint) {
        (T::Throw, ..) | (_, T::Arrow, _) if token.after_newline => format!("no line break is allowed before {found}"),
        (_, T::Assign | T::CompoundAssign, _) if accepts(T::Star) => "invalid assignment target".to_owned(),
        (.., Some(hint)) => format!("expected {hint}, found {found}"),
        (.., None) => format!("unexpected {found}"),
    };
    Diagnostic::new(token.start, message)
}

/// Recognises syntax that would be right in another kind of function or program.
fn misplaced_keyword(cx: &Builder, previous: Token, token: Token, accepts: &dyn Fn(T) -> bool) -> Option<Diagnostic> {
    const AWAIT: &str = "`await` is only valid in async functions and at the top level of modules";
    let follows = |word| previous.kind == T::Name && cx.text(previous) == word && !accepts(T::LBrace);
    let starts_operand = token.kind <= T::String || matches!(token.kind, T::LBrace | T::Not);
    let placement = if cx.is_module { "at the top level of a module" } else { "in a module" };
    let (at, message, suits_module) = match token.kind {
        T::Export if accepts(T::Debugger) => (token, format!("`export` is only valid {placement}"), true),
        _ if previous.kind == T::Import && !accepts(T::String) => {
            (previous, format!("an `import` declaration is only valid {placement}"), true)
        }
        T::Await if previous.kind == T::For => (token, AWAIT.to_owned(), true),
        _ if starts_operand && follows("await") => (previous, AWAIT.to_owned(), true),
        _ if starts_operand && follows("yield") => (previous, "`yield` is only valid in generators".to_owned(), false),
        _ => return None,
    };
    let error = Diagnostic::new(at.start, message);
    let is_module_syntax = suits_module && cx.is_script && cx.is_at_top_level();
    Some(if is_module_syntax { error.with_kind(DiagnosticKind::ModuleSyntax) } else { error })
}
