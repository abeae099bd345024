//! The sections of a snapshot that come from the allocation tracker.

use crate::model::heap_graph::Name;
use crate::model::{Frame, IndexSet, Visit};
use crate::recorders::AllocationTracker;
use crate::redaction::Vocabulary;
use std::io::{self, Write};

/// The rows of `trace_function_infos`. There is one for each position, so that viewers show the allocating line.
pub(super) fn frames(tracker: &AllocationTracker) -> IndexSet<Frame> {
    tracker.stacks().iter().map(|stack| tracker.stacks().frame(stack)).collect()
}

pub(super) fn write(
    tracker: &AllocationTracker,
    redact: Option<&Vocabulary>,
    out: &mut Vec<u8>,
    mut intern: impl FnMut(&str) -> Name,
) -> io::Result<()> {
    let (stacks, frames) = (tracker.stacks(), frames(tracker));
    let mut separator = "\"trace_function_infos\":[";
    for (row, frame) in frames.iter().enumerate() {
        let function = stacks.function(frame.function);
        let redacted = redact.map(|vocabulary| vocabulary.redact_function(function));
        let function = redacted.as_ref().unwrap_or(function);
        let (name, url) = (intern(&function.label()).0, intern(&function.url).0);
        let (line, column) =
            if frame.line == 0 { (function.line, function.column) } else { (frame.line, frame.column) };
        write!(out, "{separator}{row},{name},{url},{},{line},{column}", function.script_id)?;
        separator = "\n,";
    }
    separator = "],\n\"trace_tree\":[";
    for visit in stacks.walk() {
        if let Visit::Enter(stack) = visit {
            let [count, size, ..] = tracker.values()[stack.index()];
            let row = frames.get_index_of(&stacks.frame(stack)).unwrap_or(0);
            write!(out, "{separator}{},{row},{count},{size},[", stack.file_id())?;
            separator = "";
        } else {
            out.push(b']');
            separator = ",";
        }
    }
    separator = "],\n\"samples\":[";
    for (at, last_id) in tracker.timeline() {
        write!(out, "{separator}{},{last_id}", at.as_micros())?;
        separator = "\n,";
    }
    out.write_all(b"],\n")
}
