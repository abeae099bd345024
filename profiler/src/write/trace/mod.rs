//! Chrome trace events, streamed while the script runs.

mod calls;
mod file;
mod output;
mod samples;

use crate::model::{Activity, Function, FunctionId};
use crate::recorders::{Collection, CollectionKind, VmFrame};
use crate::text::nanoseconds;
use crate::write::START_MICROS;
use calls::{CallLog, CallPrinter};
use file::{DURATION_WIDTH, TraceFile};
use output::{Batch, Output};
use samples::SampleChunks;
use serde_json::{Value, json};
use std::fs::File;
use std::io;
use std::time::{Duration, Instant};

const MAIN_THREAD: u32 = 1;
const CALL_THREAD: u32 = 2;
const FLUSH_BYTES: usize = 256 << 10;
/// The entries and exits in a batch: enough to be worth a handover to another thread, and few enough that their text
/// stays in the processor's cache.
const FLUSH_STEPS: usize = 16 << 10;
const TIMELINE: &str = "devtools.timeline";
const HIDDEN_TIMELINE: &str = "disabled-by-default-devtools.timeline";
const PROFILER: &str = "disabled-by-default-v8.cpu_profiler";

#[derive(Clone, Copy, Debug)]
pub struct TraceOptions<'a> {
    /// The main script's url or path.
    pub url: &'a str,
    pub sample_interval: Duration,
    /// Whether calls will be traced. DevTools then opens the trace in its generic view, the one that shows them.
    pub calls: bool,
}

/// The heap's size in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeapUsage {
    /// What the heap has taken from the system.
    pub pages: u64,
    pub small_objects: u64,
    pub large_objects: u64,
}

/// Writes a trace that is a complete JSON array between writes. If the process is killed during a write, the file is
/// cut short, but every event before the cut is intact.
///
/// Recording never fails. After a failed write the file keeps what it had, and [`TraceWriter::finish`] has the error.
#[derive(Debug)]
pub struct TraceWriter {
    output: Output,
    events: Vec<u8>,
    start: Instant,
    pid: u32,
    samples: SampleChunks,
    calls: CallLog,
    user_spans: u64,
    /// The latest time of any event, in microseconds since the start.
    latest: u64,
}

impl TraceWriter {
    /// How often the VM should call [`TraceWriter::flush`].
    pub const FLUSH_INTERVAL: Duration = Duration::from_millis(200);

    /// `file` must be empty and able to seek.
    pub fn new(file: File, start: Instant, options: TraceOptions) -> io::Result<Self> {
        let pid = std::process::id();
        let thread = |tid: u32, name: &str| {
            json!({"name": "thread_name", "cat": "__metadata", "ph": "M", "pid": pid, "tid": tid, "ts": 0,
                "args": {"name": name}})
        };
        let mut head = format!("[{}", thread(MAIN_THREAD, "CrRendererMain")).into_bytes();
        let url = absolute_url(options.url);
        let place = format!(r#""pid":{pid},"tid":{MAIN_THREAD},"ts":{START_MICROS}"#);
        if options.calls {
            push_event(&mut head, &thread(CALL_THREAD, "Calls"));
        } else {
            let args = json!({"data": {"frames": [{"frame": "main", "name": "", "url": url, "processId": pid}]}});
            let kind = format!(r#""name":"TracingStartedInBrowser","cat":"{HIDDEN_TIMELINE}","ph":"I","s":"t""#);
            head.extend(format!("\n,{{{kind},{place},\"args\":{args}}}").bytes());
        }
        // One span encloses the whole run. Without it, DevTools would split the sampled frames at each collection.
        let args = json!({"data": {"url": url, "lineNumber": 1, "columnNumber": 1}});
        let kind = format!(r#""name":"EvaluateScript","cat":"{TIMELINE}","ph":"X""#);
        head.extend(format!("\n,{{{kind},{place},\"args\":{args},\"dur\":{:DURATION_WIDTH$}}}", 1).bytes());
        let file = TraceFile::new(file, &head, head.len() - 1 - DURATION_WIDTH)?;
        Ok(TraceWriter {
            output: Output::new(file, CallPrinter::new(start, pid)),
            events: Vec::new(),
            start,
            pid,
            samples: SampleChunks::new(options.sample_interval.as_micros() as u64),
            calls: CallLog::default(),
            user_spans: 0,
            latest: 0,
        })
    }

    /// Adds a sample. The arguments are those of [`crate::recorders::CpuRecorder::sample`].
    pub fn sample(&mut self, now: Instant, ticks: u32, walk: &[VmFrame], describe: impl FnMut(FunctionId) -> Function) {
        let micros = self.micros(now);
        self.samples.add(micros, ticks, walk, describe);
    }

    /// Adds a sample of an activity. When sampling pauses, add one idle tick, or viewers draw the last stack across the
    /// gap.
    pub fn sample_activity(&mut self, now: Instant, ticks: u32, activity: Activity) {
        let micros = self.micros(now);
        self.samples.add_activity(micros, ticks, activity);
    }

    /// Opens the span of a call, or of a generator's resumption.
    #[inline]
    pub fn enter(&mut self, now: Instant, function: FunctionId, describe: impl FnOnce(FunctionId) -> Function) {
        self.calls.enter(now, function, describe);
    }

    /// Closes the innermost span, on a return, a throw or a yield. With none open it does nothing.
    #[inline]
    pub fn exit(&mut self, now: Instant) {
        self.calls.exit(now);
        if self.calls.pending_steps() >= FLUSH_STEPS {
            self.flush_in_background(now);
        }
    }

    /// The number of open call spans.
    pub fn depth(&self) -> usize {
        self.calls.depth()
    }

    /// Closes spans until `depth` are left: after an exception, or with 0 when recording pauses.
    pub fn unwind_to(&mut self, now: Instant, depth: usize) {
        while self.depth() > depth {
            self.exit(now);
        }
    }

    pub fn collection(&mut self, collection: &Collection) {
        let name = if collection.kind == CollectionKind::Minor { "MinorGC" } else { "MajorGC" };
        let args = json!({"usedHeapSizeBefore": collection.used_before, "usedHeapSizeAfter": collection.used_after,
            "movedBytes": collection.moved});
        self.span(name, collection.start, collection.start + collection.pause, args);
    }

    /// Records the compilation of a script, or of one function that starts at the 1-based `line`.
    pub fn compilation(&mut self, start: Instant, end: Instant, url: &str, line: u32) {
        self.span("v8.compile", start, end, json!({"data": {"url": url, "lineNumber": line, "columnNumber": 1}}));
    }

    /// Records the heap's size. Call it when recording starts, and before and after each collection.
    pub fn heap_usage(&mut self, now: Instant, usage: HeapUsage) {
        let HeapUsage { pages, small_objects, large_objects } = usage;
        // DevTools reads the first event and Perfetto the second.
        let used = json!({"data": {"jsHeapSizeUsed": small_objects + large_objects}});
        self.event(now, json!({"name": "UpdateCounters", "cat": HIDDEN_TIMELINE, "ph": "I", "s": "t", "args": used}));
        let parts = json!({"pages": pages, "small objects": small_objects, "large objects": large_objects});
        self.event(now, json!({"name": "heap", "cat": "memory", "ph": "C", "args": parts}));
        self.flush_if_full(now);
    }

    /// Records a `console.time` or `performance.measure` span. These need not nest.
    pub fn user_span(&mut self, name: &str, start: Instant, end: Instant) {
        self.user_spans += 1;
        let id = format!("{:#x}", self.user_spans);
        for (phase, time) in [("b", start), ("e", end.max(start))] {
            self.event(time, json!({"name": name, "cat": "blink.user_timing", "ph": phase, "id": id, "args": {}}));
        }
        self.flush_if_full(end);
    }

    /// Puts everything so far on disk, with the calls that are still running.
    pub fn flush(&mut self, now: Instant) {
        let batch = self.take_batch(now);
        self.output.write(batch);
    }

    /// Closes the open spans, flushes, and reports the first write that failed.
    pub fn finish(mut self, now: Instant) -> io::Result<()> {
        self.unwind_to(now, 0);
        self.flush(now);
        self.output.finish()
    }

    #[cold]
    fn flush_in_background(&mut self, now: Instant) {
        let batch = self.take_batch(now);
        self.output.write_in_background(batch);
    }

    fn take_batch(&mut self, now: Instant) -> Batch {
        let is_first = self.samples.is_first();
        if let Some(chunk) = self.samples.take() {
            let event = |name, args| json!({"name": name, "cat": PROFILER, "ph": "P", "id": "0x1", "args": args});
            if is_first {
                self.event(self.start, event("Profile", json!({"data": {"startTime": START_MICROS}})));
            }
            self.event(now, event("ProfileChunk", chunk));
        }
        let latest = self.micros(now).max(self.latest);
        Batch { events: std::mem::take(&mut self.events), calls: self.calls.take(), taken_at: now, latest }
    }

    fn flush_if_full(&mut self, now: Instant) {
        if self.events.len() >= FLUSH_BYTES {
            self.flush(now);
        }
    }

    fn span(&mut self, name: &str, start: Instant, end: Instant, args: Value) {
        let duration = self.micros(end).saturating_sub(self.micros(start));
        self.event(start, json!({"name": name, "cat": TIMELINE, "ph": "X", "dur": duration, "args": args}));
        self.flush_if_full(end);
    }

    fn event(&mut self, time: Instant, mut event: Value) {
        event["pid"] = self.pid.into();
        event["tid"] = MAIN_THREAD.into();
        event["ts"] = (START_MICROS + self.micros(time)).into();
        push_event(&mut self.events, &event);
    }

    fn micros(&mut self, time: Instant) -> u64 {
        let micros = nanoseconds(time.saturating_duration_since(self.start)) / 1000;
        self.latest = self.latest.max(micros);
        micros
    }
}

fn push_event(out: &mut Vec<u8>, event: &Value) {
    out.extend_from_slice(format!("\n,{event}").as_bytes());
}

/// DevTools hides a whole process whose url is not absolute.
fn absolute_url(url: &str) -> String {
    if url.contains("://") {
        return url.into();
    }
    format!("file://{}", std::path::absolute(url).unwrap_or_else(|_| "/".into()).display())
}
