//! Compiles source text within the VM's limits, in a frame that profiles can show.
use super::call_site::eval_origin;
use super::{CachedEvaluation, ErrorCreation, Evaluation};
use crate::agent::{Agent, Completion, Throw};
use crate::cells::{Object, RawString, Units};
use crate::code::{Closure, Code, Script, SharedCode};
use crate::gc::{Raw, Value};
use crate::interrupts::Interrupt;
use crate::object::{Builtin, Calling, Functions, GlobalScope, Instantiating};
use crate::realm::Intrinsic;
use crate::string::{Ropes, Strings};
use crate::upcalls::Vm;
use easy_ext::ext;
use pellucid_lang::bytecode::Function;
use pellucid_lang::compiler::{self, Options};
use pellucid_lang::debug::Origin;
use pellucid_lang::diagnostic::{Diagnostic, DiagnosticKind};
use pellucid_lang::parser::{decode_source, encode_source};
use pellucid_lang::span::Location;
use pellucid_lang::watch::watched;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

/// Roughly what the syntax tree and the bytecode take for each byte of source.
const COMPILE_BYTES_PER_BYTE: usize = 8;
/// A syntax tree is short-lived, so one of this size is allowed under any heap limit.
const SMALL_TREE_BYTES: usize = 8 << 20;

#[ext(ScriptText)]
impl Script {
    /// Makes a script from source text that another script supplied, as to `eval`.
    pub fn from_units(url: &str, units: Units, agent: &Agent) -> Completion<Rc<Script>> {
        Ok(Script::named(url, units, agent)?.with_eval_origin(eval_origin(agent)))
    }

    /// Like `from_units`, for a script that stack traces know by its own name.
    pub fn named(url: &str, units: Units, agent: &Agent) -> Completion<Script> {
        // Source that is too large to compile is refused before it is copied.
        agent.reserve(units.len().saturating_mul(COMPILE_BYTES_PER_BYTE))?;
        let (source, is_encoded) = match units {
            Units::Latin1(_) => (units.to_string(), false),
            Units::Utf16(units) => (encode_source(units), true),
        };
        let caller = agent.frames().find_map(|frame| frame.code());
        let referrer = caller.map(|code| Rc::clone(&code.get().script.referrer));
        Ok(Script::with_encoding(url, referrer, source.into(), is_encoded))
    }

    pub fn text<'h>(&self, range: Range<u32>, agent: &'h Agent) -> Completion<RawString<'h>> {
        let text = self.source.get(range.start as usize..range.end as usize).unwrap_or_default();
        if self.is_encoded { Ok(agent.string_of(Units::Utf16(&decode_source(text)))) } else { agent.try_string(text) }
    }
}

#[ext(Compiling)]
impl Agent {
    /// Does some work in a frame of a built-in, so that profiles show it under that name.
    pub fn in_frame_of<T>(&self, function: &'static Builtin, work: impl FnOnce() -> T) -> T {
        self.take_sample(None);
        self.stack.in_frame_of(self.intrinsic(function).raw().expect(), |has_frame| {
            if !has_frame {
                return work();
            }
            self.note_entry();
            let result = work();
            self.take_sample(None);
            self.note_exit();
            result
        })
    }

    /// `in_frame_of`, for brief and frequent work. It gets a frame only while samples are being recorded.
    #[inline(always)]
    pub fn in_sampled_frame_of<T>(&self, function: &'static Builtin, work: impl FnOnce() -> T) -> T {
        if self.is_sampled.get() { self.in_frame_of(function, work) } else { work() }
    }

    /// Makes any parsing in `work` fail on a timeout, a cancellation or the heap limit. The caller must then poll.
    pub fn within_limits<T>(&self, work: impl FnOnce() -> T) -> T {
        let (requests, limit) = (Arc::clone(&self.interrupts), self.heap_limit().max(SMALL_TREE_BYTES));
        let stops = move |tree_bytes| {
            if tree_bytes > limit {
                requests.raise(Interrupt::OVERRUN);
            }
            requests.asks_to_stop()
        };
        watched(Box::new(stops), work)
    }

    /// The script must have been registered.
    pub fn compiler_options(&self, script: &Script) -> Options {
        let (stack_limit, coverage) = (self.stack.native_limit(), script.registration.has_coverage());
        Options { stack_limit, is_encoded: script.is_encoded, coverage, lazy: !coverage, debug: false }
    }

    /// Runs one of the compiler's entry points on `length` bytes of a script, in a frame of its own.
    pub fn run_compiler<T>(
        &self,
        script: &Script,
        length: usize,
        compile: impl FnOnce(&str, Options) -> Result<T, Diagnostic>,
    ) -> Completion<Result<T, Diagnostic>> {
        self.run_compiler_at(script, 0, length, compile)
    }

    /// `run_compiler`, for the part of a script from the offset `start`.
    pub fn run_compiler_at<T>(
        &self,
        script: &Script,
        start: u32,
        length: usize,
        compile: impl FnOnce(&str, Options) -> Result<T, Diagnostic>,
    ) -> Completion<Result<T, Diagnostic>> {
        self.reserve(length.saturating_mul(COMPILE_BYTES_PER_BYTE))?;
        let compiled = self.in_frame_of(Intrinsic::Compile.builtin(), || {
            let observed = self.hooks().map(|observer| (observer, Instant::now()));
            self.scripts.register(script);
            let options = self.compiler_options(script);
            let compiled = self.within_limits(|| compile(&script.source, options));
            observed.inspect(|(observer, started)| observer.compiled(script, start, *started));
            compiled
        });
        self.poll_without_collecting().map(|()| compiled)
    }

    /// Takes code that was compiled outside this VM as a script's. It has no counters, so a script that coverage selects
    /// is compiled again. `origin` and `compile` say how.
    pub fn adopt<T>(
        &self,
        script: &Script,
        shared: SharedCode<T>,
        origin: Origin,
        compile: impl FnOnce(&str, Options) -> Result<T, Diagnostic>,
    ) -> Completion<Result<T, Diagnostic>> {
        self.scripts.register(script);
        if script.registration.has_coverage() {
            script.set_origin(origin);
            return self.run_compiler(script, script.source.len(), compile);
        }
        script.set_origin(shared.archive.map_or(origin, Origin::Archive));
        self.run_compiler(script, 0, |_, _| Ok(shared.code))
    }

    /// Compiles a whole script, throwing what the compiler reports.
    pub fn compile(
        &self,
        script: &Rc<Script>,
        compile: impl FnOnce(&str, Options) -> Result<Function, Diagnostic>,
    ) -> Completion<Function> {
        self.run_compiler(script, script.source.len(), compile)?
            .map_err(|diagnostic| self.throw_diagnostic(&diagnostic))
    }

    /// `compile`, which also makes the code's cell.
    pub fn compile_code(
        &self,
        script: &Rc<Script>,
        compile: impl FnOnce(&str, Options) -> Result<Function, Diagnostic>,
    ) -> Completion<Code<'_>> {
        Ok(self.new_code(self.compile(script, compile)?, script))
    }

    /// `compile`, for code that captures nothing.
    pub fn compile_closure(
        &self,
        script: &Rc<Script>,
        compile: impl FnOnce(&str, Options) -> Result<Function, Diagnostic>,
    ) -> Completion<Object> {
        let code = self.compile_code(script, compile)?;
        Ok(Closure::new(code, |_| Raw::UNDEFINED, self).object().root(self))
    }

    /// Throws a `SyntaxError`, and records its location so that the host can show the source line.
    pub fn syntax_error_at(&self, script: &Rc<Script>, offset: u32, message: &str) -> Throw {
        let error = self.new_error(Intrinsic::SyntaxErrorPrototype.builtin(), Some(self.string(message)), None);
        let stack = format!("SyntaxError: {message}\n    at {}", script.describe_place(script.locate(offset)));
        error.stack().get().value().set(self.string(&stack).raw(), self);
        self.latest_syntax_error.replace(Some((self.root(error), Rc::clone(script), offset)));
        self.throw(error)
    }

    /// The place of the latest `syntax_error_at`, if `thrown` is that error.
    pub fn place_of_syntax_error(&self, thrown: &Value) -> Option<(Rc<Script>, Location)> {
        let latest = self.latest_syntax_error.borrow();
        latest
            .as_ref()
            .filter(|(error, ..)| error.is(thrown))
            .map(|(_, script, offset)| (Rc::clone(script), script.locate(*offset)))
    }

    /// Like `throw_diagnostic`, but records the location of a syntax error.
    pub fn throw_diagnostic_in(&self, script: &Rc<Script>, diagnostic: &Diagnostic) -> Throw {
        match diagnostic.kind() {
            DiagnosticKind::TooDeep => self.throw_diagnostic(diagnostic),
            _ => self.syntax_error_at(script, diagnostic.offset(), diagnostic.message()),
        }
    }

    pub fn throw_diagnostic(&self, diagnostic: &Diagnostic) -> Throw {
        let is_deep = diagnostic.kind() == DiagnosticKind::TooDeep;
        self.throw_error(
            if is_deep { Intrinsic::RangeErrorPrototype } else { Intrinsic::SyntaxErrorPrototype },
            diagnostic.message(),
        )
    }
}

#[ext(IndirectEval)]
impl Vm {
    pub fn indirect_eval(&mut self, source: &Value) -> Completion {
        let Some(source) = source.cast::<RawString>(self) else { return Ok(source.dup(self)) };
        let text = source.units(self);
        let code = self.code_of_text(text, Evaluation::Indirect, || {
            let script = Script::from_units("<eval>", text, self)?;
            script.set_origin(Origin::Eval(None));
            self.compile_code(&script, |source, options| compiler::compile_eval(source, None, options))
        })?;
        self.root(Closure::new(code, |_| Raw::UNDEFINED, self)).call(&self.root(self.global_object()), &[], self)
    }
}
