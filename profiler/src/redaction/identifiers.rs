//! Finds the words of a JavaScript source that lie outside its comments and literals.

use std::ops::Range;

/// After these, a slash starts a regular expression.
const KEYWORDS_BEFORE_OPERANDS: [&str; 13] =
    ["await", "case", "delete", "do", "else", "in", "instanceof", "of", "return", "throw", "typeof", "void", "yield"];

/// The ranges of the identifiers and keywords. There is no parser here, so a regular expression right after `)` or `}`
/// is mistaken for code.
pub(super) fn identifiers(source: &str) -> impl Iterator<Item = Range<usize>> {
    let mut scanner = Scanner { source, at: 0, follows_operand: false, open_braces: Vec::new() };
    std::iter::from_fn(move || scanner.next_identifier())
}

struct Scanner<'s> {
    source: &'s str,
    at: usize,
    follows_operand: bool,
    /// For each open brace, whether it is the `${` of a template.
    open_braces: Vec<bool>,
}

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

impl Scanner<'_> {
    fn next_identifier(&mut self) -> Option<Range<usize>> {
        loop {
            let (start, character) = (self.at, self.next()?);
            match character {
                _ if character.is_whitespace() => {}
                '/' if self.eat('/') => self.skip_while(|character| !matches!(character, '\n' | '\r')),
                '/' if self.eat('*') => {
                    self.at = self.source[self.at..].find("*/").map_or(self.source.len(), |end| self.at + end + 2);
                }
                _ if is_word_part(character) => {
                    self.skip_while(is_word_part);
                    self.follows_operand = !KEYWORDS_BEFORE_OPERANDS.contains(&&self.source[start..self.at]);
                    if !character.is_numeric() {
                        return Some(start..self.at);
                    }
                }
                _ => self.follows_operand = self.skip_token(character),
            }
        }
    }

    /// Skips the rest of a literal or a punctuator, and says whether it ends an operand.
    fn skip_token(&mut self, first: char) -> bool {
        match first {
            '"' | '\'' => self.skip_quoted(first),
            '/' if !self.follows_operand => self.skip_quoted(first),
            '`' => return self.skip_template(),
            '}' if self.open_braces.pop() == Some(true) => return self.skip_template(),
            '{' => {
                self.open_braces.push(false);
                return false;
            }
            '+' | '-' if self.eat(first) => return self.follows_operand,
            _ => return matches!(first, ')' | ']' | '}'),
        }
        true
    }

    /// A string, or a regular expression if `quote` is a slash. Neither goes past the end of its line.
    fn skip_quoted(&mut self, quote: char) {
        let mut is_in_class = false;
        while let Some(character) = self.next() {
            match character {
                '\\' => _ = self.next() == Some('\r') && self.eat('\n'),
                '[' | ']' if quote == '/' => is_in_class = character == '[',
                '\n' => return,
                _ if character == quote && !is_in_class => return,
                _ => {}
            }
        }
    }

    /// Skips text up to the next `${` or to the template's end, and says whether it was the end.
    fn skip_template(&mut self) -> bool {
        loop {
            match self.next() {
                None | Some('`') => return true,
                Some('\\') => _ = self.next(),
                Some('$') if self.eat('{') => {
                    self.open_braces.push(true);
                    return false;
                }
                _ => {}
            }
        }
    }

    fn next(&mut self) -> Option<char> {
        self.source[self.at..].chars().next().inspect(|character| self.at += character.len_utf8())
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.source[self.at..].starts_with(wanted) && self.next().is_some()
    }

    fn skip_while(&mut self, is_skipped: impl Fn(char) -> bool) {
        self.at = self.source.len() - self.source[self.at..].trim_start_matches(is_skipped).len();
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn literals_and_comments_have_no_identifiers() {
        let source = "a = 'no\\'no' + \"no\"; // no\nb++ / c / 12 /* no */; return /no[/'`]no/.d(`no${ { e: `no` }.f }no\\`no`, é)";
        let found: Vec<_> = super::identifiers(source).map(|range| &source[range]).collect();
        assert_eq!(found, ["a", "b", "c", "return", "d", "e", "f", "é"]);
    }
}
