//! Groups a trace's samples into `ProfileChunk` events.

use crate::model::timeline::Backdater;
use crate::model::{Activity, Function, FunctionId, StackIndex, Stacks};
use crate::recorders::interner::{StackInterner, VmFrame};
use crate::write::call_frame::CallFrame;
use serde_json::{Value, json};

/// The samples that wait for the next `ProfileChunk` event.
#[derive(Debug)]
pub(super) struct SampleChunks {
    stacks: Stacks,
    interner: StackInterner,
    clock: Backdater,
    walk: Vec<VmFrame>,
    nodes_sent: usize,
    previous_micros: u64,
    samples: Vec<u32>,
    deltas: Vec<u64>,
    lines: Vec<u32>,
    columns: Vec<u32>,
}

impl SampleChunks {
    pub fn new(interval_micros: u64) -> Self {
        SampleChunks {
            stacks: Stacks::default(),
            interner: StackInterner::default(),
            clock: Backdater::new(interval_micros),
            walk: Vec::new(),
            nodes_sent: 0,
            previous_micros: 0,
            samples: Vec::new(),
            deltas: Vec::new(),
            lines: Vec::new(),
            columns: Vec::new(),
        }
    }

    pub fn add(&mut self, micros: u64, ticks: u32, walk: &[VmFrame], describe: impl FnMut(FunctionId) -> Function) {
        let Some(leaf) = walk.first() else { return self.add_activity(micros, ticks, Activity::Program) };
        // A trace has one node for each path of calls, and only the leaf's position.
        self.walk.clear();
        self.walk.extend(walk.iter().map(|frame| VmFrame { line: 0, column: 0, ..*frame }));
        let stack = self.interner.intern(&mut self.stacks, &self.walk, describe);
        self.push(micros, ticks, stack, leaf.line, leaf.column);
    }

    pub fn add_activity(&mut self, micros: u64, ticks: u32, activity: Activity) {
        let stack = self.stacks.push_function(StackIndex::ROOT, Function::builtin(activity.name()));
        self.push(micros, ticks, stack, 0, 0);
    }

    fn push(&mut self, micros: u64, ticks: u32, stack: StackIndex, line: u32, column: u32) {
        if ticks == 0 {
            return;
        }
        for micros in self.clock.spread(micros, ticks) {
            self.samples.push(stack.file_id());
            self.deltas.push(micros - std::mem::replace(&mut self.previous_micros, micros));
            self.lines.push(line);
            self.columns.push(column);
        }
    }

    /// Whether no chunk has been taken yet.
    pub fn is_first(&self) -> bool {
        self.nodes_sent == 0
    }

    /// The arguments of the next chunk, or `None` if there are no new samples.
    pub fn take(&mut self) -> Option<Value> {
        if self.samples.is_empty() {
            return None;
        }
        let unsent = self.stacks.iter().skip(std::mem::replace(&mut self.nodes_sent, self.stacks.count()));
        let nodes = unsent.map(|stack| {
            let mut node = json!({"id": stack.file_id(), "callFrame": CallFrame::of(self.stacks.leaf(stack))});
            if stack != StackIndex::ROOT {
                node["parent"] = self.stacks.parent(stack).file_id().into();
            }
            node
        });
        Some(json!({"data": {
            "cpuProfile": {"nodes": nodes.collect::<Vec<_>>(), "samples": std::mem::take(&mut self.samples)},
            "timeDeltas": std::mem::take(&mut self.deltas),
            "lines": std::mem::take(&mut self.lines),
            "columns": std::mem::take(&mut self.columns),
        }}))
    }
}
