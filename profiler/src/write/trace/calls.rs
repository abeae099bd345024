//! Logs function entries and exits, and prints them as trace spans.

use super::{CALL_THREAD, push_event};
use crate::model::{Function, FunctionId, FunctionIndex, Stacks};
use crate::recorders::interner::{KnownFunctions, MAX_DEPTH};
use crate::text::nanoseconds;
use crate::write::{START_MICROS, push_number};
use serde_json::json;
use std::time::Instant;

#[derive(Clone, Copy, Debug)]
enum Step {
    Enter(FunctionIndex, Instant),
    Exit(Instant),
}

/// The entries and exits since the last write. They become spans later, so that a call costs the script little.
#[derive(Debug, Default)]
pub(super) struct CallBatch {
    new_functions: Vec<(FunctionIndex, Function)>,
    steps: Vec<Step>,
}

/// Notes each entry and exit as it happens.
#[derive(Debug, Default)]
pub(super) struct CallLog {
    functions: Stacks,
    known: KnownFunctions,
    is_introduced: Vec<bool>,
    depth: usize,
    pending: CallBatch,
}

impl CallLog {
    #[inline]
    pub fn enter(&mut self, now: Instant, id: FunctionId, describe: impl FnOnce(FunctionId) -> Function) {
        let function = self.known.resolve(&mut self.functions, id, describe);
        if self.is_introduced.get(function.0 as usize) != Some(&true) {
            self.introduce(function);
        }
        self.depth += 1;
        self.pending.steps.push(Step::Enter(function, now));
    }

    #[cold]
    fn introduce(&mut self, function: FunctionIndex) {
        self.pending.new_functions.push((function, self.functions.function(function).clone()));
        *slot(&mut self.is_introduced, function) = true;
    }

    #[inline]
    pub fn exit(&mut self, now: Instant) {
        if self.depth > 0 {
            self.depth -= 1;
            self.pending.steps.push(Step::Exit(now));
        }
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn pending_steps(&self) -> usize {
        self.pending.steps.len()
    }

    pub fn take(&mut self) -> CallBatch {
        let next = CallBatch { steps: Vec::with_capacity(self.pending_steps()), ..CallBatch::default() };
        std::mem::replace(&mut self.pending, next)
    }
}

/// Turns entries and exits into one event for each call. Times are nanoseconds since `start`.
#[derive(Debug)]
pub(super) struct CallPrinter {
    start: Instant,
    pid: u32,
    /// The text of each function's event up to its time stamp, so that printing a call only copies bytes and formats
    /// two numbers.
    prefixes: Vec<String>,
    open: Vec<(FunctionIndex, u64)>,
    latest: u64,
}

impl CallPrinter {
    pub fn new(start: Instant, pid: u32) -> CallPrinter {
        CallPrinter { start, pid, prefixes: Vec::new(), open: Vec::new(), latest: 0 }
    }

    /// Prints the calls that ended in `batch`.
    pub fn print(&mut self, out: &mut Vec<u8>, batch: CallBatch) {
        for (index, function) in batch.new_functions {
            self.introduce(out, index, &function);
        }
        for step in batch.steps {
            match step {
                Step::Enter(function, time) => {
                    let start = self.advance(time);
                    self.open.push((function, start));
                }
                Step::Exit(time) => {
                    let end = self.advance(time);
                    if let Some((function, start)) = self.open.pop() {
                        self.print_span(out, function, start, end);
                    }
                }
            }
        }
    }

    /// Prints the outermost running calls as if they ended now, so that they appear even if the process is killed.
    pub fn print_running(&self, out: &mut Vec<u8>, now: Instant) {
        let ends = self.elapsed(now).max(self.latest) + 1..;
        for (&(function, start), end) in self.open.iter().take(MAX_DEPTH).rev().zip(ends) {
            self.print_span(out, function, start, end);
        }
    }

    pub fn latest_micros(&self) -> u64 {
        self.latest / 1000
    }

    fn introduce(&mut self, out: &mut Vec<u8>, index: FunctionIndex, function: &Function) {
        let (name, id, pid) = (json!(function.label()), index.0, self.pid);
        push_event(
            out,
            &json!({"name": "FunctionLocation", "cat": "function", "ph": "M", "pid": pid, "tid": CALL_THREAD,
                "ts": START_MICROS + self.latest_micros(), "args": {"fn": id, "function": function}}),
        );
        let prefix = format!(r#"{{"name":{name},"cat":"call","ph":"X","pid":{pid},"tid":{CALL_THREAD}"#);
        *slot(&mut self.prefixes, index) = format!("\n,{prefix},\"args\":{{\"fn\":{id}}},\"ts\":");
    }

    fn elapsed(&self, time: Instant) -> u64 {
        nanoseconds(time.saturating_duration_since(self.start))
    }

    /// Converts a time, and makes it later than the previous one. With equal times, spans might not nest after a reader
    /// has added them up in floating point.
    fn advance(&mut self, time: Instant) -> u64 {
        self.latest = self.elapsed(time).max(self.latest + 1);
        self.latest
    }

    fn print_span(&self, out: &mut Vec<u8>, function: FunctionIndex, start: u64, end: u64) {
        out.extend_from_slice(self.prefixes[function.0 as usize].as_bytes());
        push_micros(out, START_MICROS * 1000 + start);
        out.extend_from_slice(b",\"dur\":");
        push_micros(out, end - start);
        out.push(b'}');
    }
}

fn slot<T: Default>(table: &mut Vec<T>, function: FunctionIndex) -> &mut T {
    let index = function.0 as usize;
    table.resize_with(table.len().max(index + 1), T::default);
    &mut table[index]
}

fn push_micros(out: &mut Vec<u8>, nanoseconds: u64) {
    push_number(out, nanoseconds / 1000);
    let digit = |place: u64| b'0' + (nanoseconds / place % 10) as u8;
    out.extend_from_slice(&[b'.', digit(100), digit(10), digit(1)]);
}
