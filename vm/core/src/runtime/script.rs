//! Source text that the VM keeps, and the ways to compile it.
use super::{Js, Request, Throw, Vm};
use crate::builtins::error;
use crate::heap::{Heap, Object, RawString, Value};
use crate::instruments::Registration;
use crate::string::Units;
use pellucid_lang::bytecode::Function;
use pellucid_lang::compiler::{self, Options};
use pellucid_lang::diagnostic::{Diagnostic, DiagnosticKind};
use pellucid_lang::parser::{decode_source, encode_source};
use pellucid_lang::span::{LineIndex, Location};
use pellucid_lang::watch::watched;
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

/// Roughly what the syntax tree and the bytecode take for each byte of source.
const COMPILE_BYTES_PER_BYTE: usize = 8;
/// A syntax tree is short-lived, so one of this size is allowed under any heap limit.
const SMALL_TREE_BYTES: usize = 8 << 20;

pub struct Script {
    /// A path, or a name such as `<eval>`.
    pub url: Rc<str>,
    /// The script or module that its imports are relative to. For `eval` code, that is the one that ran it.
    pub referrer: Rc<str>,
    /// Shared with the profiles that quote it, which may go to other threads.
    pub source: Arc<str>,
    /// Whether the source went through `encode_source`, to keep its lone surrogates.
    pub is_encoded: bool,
    pub registration: Registration,
    lines: OnceCell<LineIndex>,
}

impl Script {
    /// A file's text. A byte order mark is dropped, so that it shifts no column.
    pub fn new(url: &str, source: &str) -> Rc<Script> {
        Script::of_module(url, url, source)
    }

    /// `new`, for a module whose name may differ from that of its file.
    pub fn of_module(url: &str, name: &str, source: &str) -> Rc<Script> {
        let source = source.strip_prefix('\u{FEFF}').unwrap_or(source);
        Script::with_encoding(url, (name != url).then(|| name.into()), source.into(), false)
    }

    fn with_encoding(url: &str, referrer: Option<Rc<str>>, source: Arc<str>, is_encoded: bool) -> Rc<Script> {
        let (url, registration) = (Rc::<str>::from(url), Registration::default());
        let referrer = referrer.unwrap_or_else(|| Rc::clone(&url));
        Rc::new(Script { url, referrer, source, is_encoded, registration, lines: OnceCell::new() })
    }

    /// Source that a script supplied.
    pub fn from_units(url: &str, units: Units, heap: &Heap) -> Js<Rc<Script>> {
        // Source that is too large to compile is refused before it is copied.
        heap.reserve(units.len().saturating_mul(COMPILE_BYTES_PER_BYTE))?;
        let (source, is_encoded) = match units {
            Units::Latin1(_) => (units.to_string(), false),
            Units::Utf16(units) => (encode_source(units), true),
        };
        let caller = heap.frames().find_map(|frame| frame.code());
        let referrer = caller.map(|code| Rc::clone(&code.get().script.referrer));
        Ok(Script::with_encoding(url, referrer, source.into(), is_encoded))
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.source))
    }

    pub fn locate(&self, offset: u32) -> Location {
        self.lines().locate(&self.source, offset)
    }

    /// `file:line:column`, in the original source if the script has a map.
    pub fn describe_place(&self, location: Location) -> String {
        let (url, Location { line, column }) = self.original_place(location);
        format!("{url}:{line}:{column}")
    }

    pub fn text<'h>(&self, range: Range<u32>, heap: &'h Heap) -> Js<RawString<'h>> {
        let text = self.source.get(range.start as usize..range.end as usize).unwrap_or_default();
        if self.is_encoded { Ok(heap.string_of(Units::Utf16(&decode_source(text)))) } else { heap.try_string(text) }
    }
}

#[derive(Default)]
struct LatestSyntaxError(std::cell::RefCell<Option<(Value, Rc<Script>, u32)>>);

impl Heap {
    /// Makes any parsing in `work` fail at a timeout, an interrupt or the heap limit. The caller must then poll.
    pub fn within_limits<T>(&self, work: impl FnOnce() -> T) -> T {
        let (requests, limit) = (Arc::clone(&self.requests), self.heap_limit().max(SMALL_TREE_BYTES));
        let stops = move |tree_bytes| {
            if tree_bytes > limit {
                requests.raise(Request::OVERRUN);
            }
            requests.asks_to_stop()
        };
        watched(Box::new(stops), work)
    }

    /// Runs one of the compiler's entry points on `length` bytes of a script, in a frame of its own.
    pub fn run_compiler<T>(
        &self,
        script: &Script,
        length: usize,
        compile: impl FnOnce(&str, Options) -> Result<T, Diagnostic>,
    ) -> Js<Result<T, Diagnostic>> {
        self.run_compiler_at(script, 0, length, compile)
    }

    /// `run_compiler`, for the part of a script from the offset `start`.
    pub fn run_compiler_at<T>(
        &self,
        script: &Script,
        start: u32,
        length: usize,
        compile: impl FnOnce(&str, Options) -> Result<T, Diagnostic>,
    ) -> Js<Result<T, Diagnostic>> {
        self.reserve(length.saturating_mul(COMPILE_BYTES_PER_BYTE))?;
        let coverage = self.compiles_coverage.get();
        let options = Options {
            stack_limit: self.stack.native_limit(),
            is_encoded: script.is_encoded,
            coverage,
            lazy: !coverage,
        };
        let compiled = self.in_frame_of(&crate::builtins::COMPILE, || {
            let observed = self.observer().map(|observer| (observer, Instant::now()));
            script.register(self);
            let compiled = self.within_limits(|| compile(&script.source, options));
            observed.inspect(|(observer, started)| observer.compiled(script, start, *started));
            compiled
        });
        self.poll_without_collecting().map(|()| compiled)
    }

    /// Compiles a whole script, throwing what the compiler reports.
    pub fn compile(
        &self,
        script: &Rc<Script>,
        compile: impl FnOnce(&str, Options) -> Result<Function, Diagnostic>,
    ) -> Js<Function> {
        self.run_compiler(script, script.source.len(), compile)?
            .map_err(|diagnostic| self.throw_diagnostic(&diagnostic))
    }

    /// `compile`, for code that captures nothing.
    pub fn compile_closure(
        &self,
        script: &Rc<Script>,
        compile: impl FnOnce(&str, Options) -> Result<Function, Diagnostic>,
    ) -> Js<Object> {
        let code = self.new_code(self.compile(script, compile)?, script);
        Ok(self.new_closure(code, |_| crate::heap::Raw::UNDEFINED).object().root(self))
    }

    /// Throws a SyntaxError that knows its place, for a file that the host will want to show.
    pub fn syntax_error_at(&self, script: &Rc<Script>, offset: u32, message: &str) -> Throw {
        let error = self.new_error(&error::SYNTAX_PROTOTYPE, Some(self.string(message)), None).object();
        let stack = format!("SyntaxError: {message}\n    at {}", script.describe_place(script.locate(offset)));
        error.put(crate::string::names::stack, self.string(&stack), crate::object::Attributes::HIDDEN, self);
        self.local::<LatestSyntaxError>().0.replace(Some((self.root(error), Rc::clone(script), offset)));
        self.throw(error)
    }

    /// The place of the latest `syntax_error_at`, if `thrown` is that error.
    pub fn place_of_syntax_error(&self, thrown: &Value) -> Option<(Rc<Script>, Location)> {
        let latest = self.local::<LatestSyntaxError>();
        let latest = latest.0.borrow();
        latest
            .as_ref()
            .filter(|(error, ..)| error.is(thrown))
            .map(|(_, script, offset)| (Rc::clone(script), script.locate(*offset)))
    }

    /// `throw_diagnostic`, with the place.
    pub fn throw_diagnostic_in(&self, script: &Rc<Script>, diagnostic: &Diagnostic) -> Throw {
        match diagnostic.kind() {
            DiagnosticKind::TooDeep => self.throw_diagnostic(diagnostic),
            _ => self.syntax_error_at(script, diagnostic.offset(), diagnostic.message()),
        }
    }

    pub fn throw_diagnostic(&self, diagnostic: &Diagnostic) -> Throw {
        let is_deep = diagnostic.kind() == DiagnosticKind::TooDeep;
        self.throw_error(if is_deep { &error::RANGE_PROTOTYPE } else { &error::SYNTAX_PROTOTYPE }, diagnostic.message())
    }
}

impl Vm {
    pub fn indirect_eval(&mut self, source: &Value) -> Js {
        let Some(source) = source.cast::<RawString>(self) else { return Ok(source.dup(self)) };
        let (script, global) =
            (Script::from_units("<eval>", source.units(self), self)?, self.global_object().root(self));
        self.compile_closure(&script, |source, options| compiler::compile_eval(source, None, options))?.call(
            &global,
            &[],
            self,
        )
    }
}
