//! Traces: what happened when, as Chrome trace events.
use super::Context;
use crate::instruments::{Instruments, TraceOptions};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::time::Instant;

impl Context {
    /// Streams a trace into an empty file, which stays valid even if the process is killed between writes. A file that
    /// cannot seek, such as a pipe, is treated as by [`start_trace_to`](Self::start_trace_to).
    pub fn start_trace(&mut self, mut file: File, options: TraceOptions) -> io::Result<()> {
        if file.rewind().is_err() {
            return self.start_trace_to(file, options);
        }
        Instruments::of(self.engine()).start_trace(file, None, options, self.engine())
    }

    /// Records a trace in a temporary file, and copies it to `out` when it stops.
    ///
    /// ```
    /// let mut vm = pellucid::Vm::new();
    /// vm.start_trace_to(std::io::sink(), pellucid::TraceOptions::new("example").calls(true))?;
    /// vm.eval("[3, 1, 2].sort((a, b) => a - b)")?;
    /// vm.stop_trace()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn start_trace_to(&mut self, out: impl Write + 'static, options: TraceOptions) -> io::Result<()> {
        let spool = pellucid_profiler::files::anonymous()?;
        Instruments::of(self.engine()).start_trace(spool, Some(Box::new(out)), options, self.engine())
    }

    /// Finishes the trace, if there is one, and reports the first write that failed. Dropping the VM also finishes it.
    pub fn stop_trace(&mut self) -> io::Result<()> {
        Instruments::of(self.engine()).stop_trace(self.engine())
    }

    /// Puts a named span in the trace, if there is one, as `console.time` does. Spans need not nest.
    pub fn record_span(&mut self, name: &str, start: Instant, end: Instant) {
        Instruments::of(self.engine()).record_span(name, start, end);
    }
}
