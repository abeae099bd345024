//! A context-free lexer. It never guesses: `/` is a slash and `}` is a brace until the parser's driver asks for them
//! to be read again as a regular expression or a template.
pub mod encoding;
pub mod literal;
mod token;

use logos::{Lexer, Logos};
pub use token::{Token, TokenKind};

use crate::diagnostic::Diagnostic;
use crate::span::LINE_BREAKS;
use token::{RegexRest, TemplateRest, TokenKind as T};

#[derive(Clone)]
pub struct Scanner<'s> {
    lexer: Lexer<'s, T>,
    allows_html_comments: bool,
}

impl<'s> Scanner<'s> {
    pub fn new(source: &'s str, offset: u32, allows_html_comments: bool) -> Self {
        let mut scanner = Scanner { lexer: T::lexer(source), allows_html_comments };
        scanner.lexer.bump(offset as usize);
        if offset == 0 && source.starts_with("#!") {
            scanner.skip_line();
        }
        scanner
    }

    #[inline]
    pub fn next_token(&mut self) -> Result<Token, Diagnostic> {
        let is_first = self.lexer.span().end == 0;
        self.lexer.extras = false;
        loop {
            let kind = self.lexer.next().unwrap_or(Ok(T::Eof));
            let (start, end) = (self.lexer.span().start as u32, self.lexer.span().end as u32);
            let kind = kind.map_err(|()| self.bad_token(start))?;
            let token = Token { kind, after_newline: self.lexer.extras, has_escape: false, start, end };
            match kind {
                T::UnusualName => return self.check_name(Token { kind: T::Name, ..token }),
                T::PrivateName => return self.check_name(token),
                T::Backtick => return self.template(token, T::Template, T::TemplateHead),
                T::LineComment => self.skip_line(),
                T::BlockComment => self.skip_block_comment(start)?,
                // `a?.5:b` is a conditional.
                T::QuestionDot if self.lexer.remainder().starts_with(|c: char| c.is_ascii_digit()) => {
                    return Ok(self.resize(token, T::Question, 1));
                }
                T::Number if self.lexer.remainder().starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_') => {
                    return Err(Diagnostic::new(end, "a number cannot be followed directly by a name or digit"));
                }
                T::Compare if self.is_html_comment(start, "<!--") => self.skip_line(),
                T::Step if (token.after_newline || is_first) && self.is_html_comment(start, "-->") => self.skip_line(),
                _ => return Ok(token),
            }
        }
    }

    /// Like `next_token`, but an error gives the end of the input. The error is reported when the parser reaches it.
    pub fn next_or_end(&mut self) -> Token {
        self.next_token().unwrap_or(Token::bare(T::Eof))
    }

    /// Reads again, as a regular expression, from a `/` or `/=`.
    pub fn regex(&mut self, slash: Token) -> Result<Token, Diagnostic> {
        let mut rest = RegexRest::lexer(self.after_first_byte(slash));
        match rest.next() {
            Some(Ok(_)) => Ok(self.resize(slash, T::Regex, 1 + rest.span().end)),
            _ => Err(Diagnostic::new(slash.start, "unterminated regular expression")),
        }
    }

    /// Reads template text from a backtick or a `}`.
    pub fn template(&mut self, opener: Token, closed: T, open: T) -> Result<Token, Diagnostic> {
        let mut rest = TemplateRest::lexer(self.after_first_byte(opener));
        let kind = match rest.next() {
            Some(Ok(TemplateRest::Closed)) => closed,
            Some(Ok(TemplateRest::Substitution)) => open,
            _ => return Err(Diagnostic::new(opener.start, "unterminated template")),
        };
        Ok(self.resize(opener, kind, 1 + rest.span().end))
    }

    fn is_html_comment(&self, start: u32, opener: &str) -> bool {
        self.allows_html_comments && self.lexer.source().as_bytes()[start as usize..].starts_with(opener.as_bytes())
    }

    #[cold]
    fn check_name(&self, token: Token) -> Result<Token, Diagnostic> {
        let text = self.lexer.slice();
        match literal::decode_name(text) {
            Some(name)
                if literal::is_name(name.strip_prefix('#').filter(|_| text.starts_with('#')).unwrap_or(&name)) =>
            {
                Ok(Token { has_escape: name.len() != text.len(), ..token })
            }
            _ => Err(Diagnostic::new(token.start, "invalid character in a name")),
        }
    }

    fn after_first_byte(&self, token: Token) -> &'s str {
        &self.lexer.source()[token.start as usize + 1..]
    }

    /// Changes a token's kind and length. logos cannot rewind, so this starts a new lexer at the token's end, which is
    /// cheap.
    fn resize(&mut self, token: Token, kind: T, length: usize) -> Token {
        self.lexer = T::lexer(self.lexer.source());
        self.lexer.bump(token.start as usize + length);
        Token { kind, end: token.start + length as u32, ..token }
    }

    fn skip_line(&mut self) {
        let rest = self.lexer.remainder();
        self.lexer.bump(find_line_break(rest).unwrap_or(rest.len()));
    }

    fn skip_block_comment(&mut self, start: u32) -> Result<(), Diagnostic> {
        let rest = self.lexer.remainder();
        let slash = memchr::memchr_iter(b'/', rest.as_bytes()).find(|&at| rest[..at].ends_with('*'));
        let slash = slash.ok_or_else(|| Diagnostic::new(start, "unterminated comment"))?;
        self.lexer.extras = self.lexer.extras || find_line_break(&rest[..slash]).is_some();
        self.lexer.bump(slash + 1);
        Ok(())
    }

    #[cold]
    fn bad_token(&self, at: u32) -> Diagnostic {
        match self.lexer.source()[at as usize..].chars().next().unwrap_or_default() {
            '"' | '\'' => Diagnostic::new(at, "unterminated string"),
            '\\' => Diagnostic::new(at, "invalid escape in a name"),
            other => Diagnostic::new(at, format!("invalid character `{}`", other.escape_debug())),
        }
    }
}

/// Whether `word` is reserved in all code, unlike `yield`, `await` and the words that only strict code reserves.
pub fn is_reserved_word(word: &str) -> bool {
    matches!(T::lexer(word).next(), Some(Ok(kind)) if kind.is_reserved())
}

fn find_line_break(text: &str) -> Option<usize> {
    // U+2028 and U+2029 start with the byte 0xE2.
    memchr::memchr3_iter(b'\n', b'\r', 0xE2, text.as_bytes()).find(|&at| text[at..].starts_with(LINE_BREAKS))
}
