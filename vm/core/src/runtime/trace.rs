//! Stack traces. One is kept as a list with a function and an offset for each frame, leaf first.
use super::Script;
use crate::builtins::{GLOBALS, error};
use crate::heap::{Closure, Heap, List, NativeFunction, Raw, RawObject, RawString};
use crate::interpreter::Code;
use crate::string::{StringBuilder, names};
use pellucid_lang::span::Location;
use std::fmt::{self, Write};
use std::rc::Rc;

/// The initial `Error.stackTraceLimit`.
pub const TRACE_LIMIT: usize = 10;
const MAX_TRACE_LIMIT: f64 = 1000.0;

pub struct TraceEntry {
    /// Empty for anonymous code.
    pub name: String,
    /// `None` for a built-in.
    pub place: Option<(Rc<Script>, Location)>,
}

impl fmt::Display for TraceEntry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let place = match &self.place {
            Some((script, location)) => script.describe_place(*location),
            None => "<anonymous>".into(),
        };
        if self.name.is_empty() { write!(out, "at {place}") } else { write!(out, "at {} ({place})", self.name) }
    }
}

impl Heap {
    pub fn stack_trace_limit(&self) -> usize {
        let limit = self.intrinsic(&error::CONSTRUCTOR).peek(names::stack_trace_limit, self);
        limit.and_then(Raw::as_number).map_or(0, |limit| limit.min(MAX_TRACE_LIMIT) as usize)
    }

    /// The top `limit` frames below the newest call of `hidden`, if there is one.
    pub fn capture_trace<'h>(&'h self, hidden: Option<RawObject<'h>>, limit: usize) -> List<'h> {
        let skipped = hidden.and_then(|hidden| self.frames().take(64).position(|frame| frame.function() == hidden));
        let frames = || self.frames().skip(skipped.map_or(0, |position| position + 1)).take(limit);
        let trace = List::new(2 * frames().count(), self);
        for (index, frame) in frames().enumerate() {
            // Code rather than its closure, so that an error does not retain the closure's variables.
            trace.set(2 * index, frame.code().map_or(frame.function().raw(), Code::raw), self);
            trace.set(2 * index + 1, frame.offset().into(), self);
        }
        trace
    }

    pub fn trace_entries<'h>(&'h self, trace: List<'h>) -> impl Iterator<Item = TraceEntry> {
        (0..trace.len()).step_by(2).map(move |index| {
            let (function, offset) = (trace.get(index), trace.get(index + 1).as_int().unwrap_or(0) as u32);
            let place = function
                .cast::<Code>()
                .map(Code::get)
                .map(|code| (Rc::clone(&code.script), code.script.locate(code.source_offset(offset))));
            TraceEntry { name: self.trace_name(function), place }
        })
    }

    /// What traces and profiles call a function or its code: `Class.method`, or `JSON.parse`.
    pub fn trace_name<'h>(&'h self, function: Raw<'h>) -> String {
        if let Some(code) = function.cast::<Closure>().map(|closure| closure.code().get()).or(function.cast::<Code>()) {
            let (name, class) = (code.get().name().to_string(), &code.get().info.class_name);
            if !name.is_empty() && code.get().script.source_map().is_some() {
                return crate::instruments::describe_code(code.get()).label();
            }
            return class.as_ref().filter(|_| !name.is_empty()).map_or(name.clone(), |class| format!("{class}.{name}"));
        }
        let own_name = || function.cast::<RawObject>()?.peek(names::name, self)?.cast::<RawString>();
        match function.cast::<NativeFunction>().map(|it| (it.owner().get(), it.native().get().display_name())) {
            Some((owner, name)) if !name.is_empty() && std::ptr::eq(owner, &GLOBALS) => name,
            Some((owner, name)) if !name.is_empty() => format!("{}.{name}", owner.name.trim_end_matches(".prototype")),
            _ => own_name().map(|name| self.describe(name.raw())).unwrap_or_default(),
        }
    }

    /// The text of `error.stack`.
    pub fn stack_text<'h>(&'h self, error: RawObject<'h>, trace: List<'h>) -> RawString<'h> {
        let text_of = |key| error.peek(key, self).and_then(Raw::cast::<RawString>);
        let (name, message) = (text_of(names::name).unwrap_or_else(|| self.string("Error")), text_of(names::message));
        let mut frames = String::new();
        self.trace_entries(trace).for_each(|entry| _ = write!(frames, "\n    {entry}"));
        // Refusing a heading that is too long would need another error.
        let room = crate::heap::MAX_STRING_LENGTH.saturating_sub(frames.len()) / 4;
        if let Some(message) = message.filter(|message| (Heap::LARGE_SCRATCH..room).contains(&message.len()))
            && [name.len(), frames.len()].iter().all(|length| (1..room).contains(length))
        {
            // A rope shares the message, where two more copies could take the process past its bound.
            let parts = [self.string(": "), message, self.string(&frames)];
            return parts.into_iter().fold(name, |text, part| RawString::rope(text, part, self));
        }
        let mut text = StringBuilder::new();
        for part in [Some(name), message].into_iter().flatten().filter(|part| part.len() > 0) {
            text.push_str(if text.len() > 0 { ": " } else { "" });
            text.push_unchecked(part.units(self).slice(0..part.len().min(room)));
        }
        text.push_str(&frames[..frames.floor_char_boundary(crate::heap::MAX_STRING_LENGTH / 4)]);
        self.string_of(text.units())
    }
}
