//! The second argument of `replace`, and the `$` patterns of `GetSubstitution`.
use crate::agent::{Agent, Completion};
use crate::cells::{JsString, Units};
use crate::gc::Value;
use crate::object::{Conversions, TypeChecks};
use crate::string::{Ropes, StringBuilder};
use crate::upcalls::Vm;
use std::ops::Range;

pub enum Replacer<'a> {
    Function(&'a Value),
    Template(JsString),
}

impl<'a> Replacer<'a> {
    pub fn new(value: &'a Value, vm: &mut Vm) -> Completion<Self> {
        Ok(if value.is_callable(vm) { Replacer::Function(value) } else { Replacer::Template(value.to_js_string(vm)?) })
    }
}

/// One part of a replacement template. Ranges are offsets in the template.
#[derive(Clone)]
pub enum Piece {
    Text(Range<usize>),
    Before,
    After,
    /// 0 is the whole match.
    Capture(usize),
    Named(Range<usize>),
}

/// Reads a template piece by piece.
pub struct Pieces {
    position: usize,
    /// The number of captures, including the whole match.
    capture_count: usize,
    has_names: bool,
}

impl Pieces {
    pub fn new(capture_count: usize, has_names: bool) -> Pieces {
        Pieces { position: 0, capture_count, has_names }
    }

    #[inline]
    pub fn next(&mut self, template: Units) -> Option<Piece> {
        let start = self.position;
        let pattern = if template.get(start)? == u16::from(b'$') { self.pattern(template, start + 1) } else { None };
        let (piece, end) = pattern.unwrap_or_else(|| {
            let end = position_of(b'$', template, start + 1).unwrap_or(template.len());
            (Piece::Text(start..end), end)
        });
        self.position = end;
        Some(piece)
    }

    /// The pattern whose `$` comes just before `at`, and where it ends.
    fn pattern(&mut self, template: Units, at: usize) -> Option<(Piece, usize)> {
        let digit = |index: usize| Some(char::from_u32(template.get(index)?.into())?.to_digit(10)? as usize);
        Some(match u8::try_from(template.get(at)?).ok()? {
            b'$' => (Piece::Text(at..at + 1), at + 1),
            b'&' => (Piece::Capture(0), at + 1),
            b'`' => (Piece::Before, at + 1),
            b'\'' => (Piece::After, at + 1),
            b'<' if self.has_names => {
                let close = position_of(b'>', template, at);
                // With no `>` left, no later name can be closed either.
                self.has_names = close.is_some();
                (Piece::Named(at + 1..close?), close? + 1)
            }
            _ => {
                let (first, exists) = (digit(at)?, |group: &usize| (1..self.capture_count).contains(group));
                match digit(at + 1).map(|second| first * 10 + second).filter(exists) {
                    Some(group) => (Piece::Capture(group), at + 2),
                    None => (Piece::Capture(Some(first).filter(exists)?), at + 1),
                }
            }
        })
    }
}

#[inline]
fn position_of(wanted: u8, text: Units, from: usize) -> Option<usize> {
    (from..text.len()).find(|&index| text.at(index) == u16::from(wanted))
}

/// Appends the expansion of a template for a match in `subject`. `capture` looks up a `Capture` or a `Named`.
#[inline]
pub fn expand(
    template: Units,
    mut pieces: Pieces,
    (subject, matched): (Units, Range<usize>),
    capture: impl Fn(Piece) -> Option<Range<usize>>,
    output: &mut StringBuilder,
    agent: &Agent,
) -> Completion<()> {
    while let Some(piece) = pieces.next(template) {
        let text = match piece {
            Piece::Text(range) => template.slice(range),
            Piece::Before => subject.slice(0..matched.start),
            Piece::After => subject.slice(matched.end..subject.len()),
            group => subject.slice(capture(group).unwrap_or_default()),
        };
        output.push(text, agent)?;
        agent.poll_without_collecting()?;
    }
    Ok(())
}

/// Builds a copy of a string with some ranges replaced.
pub struct Splice<'a> {
    subject: &'a JsString,
    /// How far the subject has been consumed, or `None` before the first `cut`.
    copied: Option<usize>,
    pub output: StringBuilder,
}

impl<'a> Splice<'a> {
    pub fn new(subject: &'a JsString) -> Self {
        Splice { subject, copied: None, output: StringBuilder::default() }
    }

    /// Where the last replaced range ended.
    pub fn position(&self) -> usize {
        self.copied.unwrap_or(0)
    }

    /// Copies the subject up to a range and skips that range, so that its replacement can be appended.
    #[inline]
    pub fn cut(&mut self, stretch: Range<usize>, agent: &Agent) -> Completion<()> {
        let from = self.copied.replace(stretch.end).unwrap_or_else(|| {
            self.output = StringBuilder::new();
            0
        });
        self.output.push(self.subject.raw(agent).units(agent).slice(from..stretch.start), agent)
    }

    pub fn finish(mut self, agent: &Agent) -> Completion {
        let subject = self.subject.raw(agent);
        let Some(copied) = self.copied else { return Ok(agent.root(subject)) };
        // Scripts often remove a prefix of a long string repeatedly. Return a slice, so that the rest is not copied
        // each time.
        if self.output.len() == 0 {
            return Ok(agent.root(subject.substring(copied..subject.len(), agent)));
        }
        self.output.push(subject.units(agent).slice(copied..subject.len()), agent)?;
        Ok(agent.root(self.output.finish(agent)?))
    }
}
