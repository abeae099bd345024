use super::{CALL_THREAD, push_event};
use crate::export::{START_MICROS, push_number};
use crate::model::{Function, FunctionId, FunctionIndex, Stacks};
use crate::record::interner::{KnownFunctions, MAX_DEPTH};
use serde_json::json;

/// One span for each call. Times are nanoseconds since the start of the trace.
#[derive(Debug, Default)]
pub(super) struct CallSpans {
    functions: Stacks,
    known: KnownFunctions,
    /// Each function's event up to its time stamp, so that a call copies bytes and formats two numbers.
    prefixes: Vec<Vec<u8>>,
    open: Vec<(FunctionIndex, u64)>,
    latest: u64,
}

impl CallSpans {
    #[inline]
    pub fn enter(
        &mut self,
        out: &mut Vec<u8>,
        pid: u32,
        now: u64,
        id: FunctionId,
        describe: impl FnOnce(FunctionId) -> Function,
    ) {
        let function = self.known.resolve(&mut self.functions, id, describe);
        if self.prefixes.get(function.0 as usize).is_none_or(Vec::is_empty) {
            self.introduce(out, pid, now, function);
        }
        let start = self.advance(now);
        self.open.push((function, start));
    }

    #[cold]
    fn introduce(&mut self, out: &mut Vec<u8>, pid: u32, now: u64, index: FunctionIndex) {
        let function = self.functions.function(index);
        let (name, id) = (json!(function.label()), index.0);
        push_event(
            out,
            &json!({"name": "FunctionLocation", "cat": "function", "ph": "M", "pid": pid, "tid": CALL_THREAD,
                "ts": START_MICROS + now / 1000, "args": {"fn": id, "function": function}}),
        );
        let prefix = format!(r#"{{"name":{name},"cat":"call","ph":"X","pid":{pid},"tid":{CALL_THREAD}"#);
        self.prefixes.resize(self.prefixes.len().max(id as usize + 1), Vec::new());
        self.prefixes[id as usize] = format!("\n,{prefix},\"args\":{{\"fn\":{id}}},\"ts\":").into_bytes();
    }

    #[inline]
    pub fn exit(&mut self, out: &mut Vec<u8>, now: u64) {
        if let Some((function, start)) = self.open.pop() {
            let end = self.advance(now);
            self.write(out, function, start, end);
        }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Writes the outermost running calls as if they ended now, for a trace that is never finished.
    pub fn write_running(&self, out: &mut Vec<u8>, now: u64) {
        for (&(function, start), step) in self.open.iter().take(MAX_DEPTH).rev().zip(1..) {
            self.write(out, function, start, now.max(self.latest) + step);
        }
    }

    pub fn latest(&self) -> u64 {
        self.latest
    }

    /// No two times are equal, so spans still nest after a reader has added them up as floating-point numbers.
    fn advance(&mut self, now: u64) -> u64 {
        self.latest = now.max(self.latest + 1);
        self.latest
    }

    fn write(&self, out: &mut Vec<u8>, function: FunctionIndex, start: u64, end: u64) {
        out.extend_from_slice(&self.prefixes[function.0 as usize]);
        push_micros(out, START_MICROS * 1000 + start);
        out.extend_from_slice(b",\"dur\":");
        push_micros(out, end - start);
        out.push(b'}');
    }
}

fn push_micros(out: &mut Vec<u8>, nanoseconds: u64) {
    push_number(out, nanoseconds / 1000);
    let digit = |place: u64| b'0' + (nanoseconds / place % 10) as u8;
    out.extend_from_slice(&[b'.', digit(100), digit(10), digit(1)]);
}
