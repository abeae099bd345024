//! Making a VM, and owning it.
use super::Context;
use super::engine::{as_context, as_context_mut, new_engine};
use crate::agent::Safepoints;
use crate::gc;
use crate::instruments::Instruments;
use crate::interrupts::Interrupt;
use crate::object::{Builtin, GlobalScope, PropertySpec};
use crate::vm::Vm as Engine;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

const DEFAULT_HEAP_LIMIT: usize = if usize::BITS > 32 { (4u64 << 30) as usize } else { 1 << 30 };
/// With the margin that errors and host functions need, this fits a thread of 256 KiB.
pub(super) const DEFAULT_STACK_BYTES: usize = 160 << 10;

static GC: Builtin = Builtin::object(
    "globalThis",
    &[&[PropertySpec::method("gc", 0, |_, _, vm| vm.collect_garbage(true).map(|()| gc::Value::undefined()))]],
);

#[cfg(feature = "jit")]
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(not(jit), allow(dead_code, reason = "this target has no back end"))]
struct JitSettings {
    is_on: bool,
    stress_seed: Option<u64>,
    writes_perf_map: bool,
}

/// The settings of a new [`Vm`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    heap_limit: usize,
    stack_bytes: usize,
    timeout: Option<Duration>,
    gc_stress_seed: Option<u64>,
    shrinks_when_idle: bool,
    expose_gc: bool,
    #[cfg(feature = "jit")]
    #[cfg_attr(not(jit), allow(dead_code, reason = "this target has no back end"))]
    jit: JitSettings,
    extensions: Vec<fn(&mut Context)>,
    #[cfg(feature = "intl")]
    locale: String,
}

impl Builder {
    /// The most memory that scripts may keep alive. The default is 4 GiB.
    pub fn heap_limit(self, bytes: usize) -> Builder {
        Builder { heap_limit: bytes, ..self }
    }

    /// How much of the calling thread's stack the VM may use, for nesting in source, JSON, callbacks and the
    /// like. Leave about 96 KiB spare. The default, 160 KiB, suits any thread of 256 KiB or more.
    pub fn stack_bytes(self, bytes: usize) -> Builder {
        Builder { stack_bytes: bytes, ..self }
    }

    /// How long each call into the VM may take. See [`Context::set_timeout`].
    pub fn timeout(self, timeout: Duration) -> Builder {
        Builder { timeout: Some(timeout), ..self }
    }

    /// Whether a call that has made much garbage collects it before it returns, so that an idle VM takes little memory.
    /// It is on by default. A program with one VM that is always busy can save a little time by turning it off.
    ///
    /// ```
    /// let mut vm = pellucid::Vm::builder().shrink_when_idle(false).build();
    /// vm.eval("for (let i = 0; i < 500; i++) new Array(100).fill(i)")?;
    /// assert!(vm.heap_bytes() > 400_000);
    /// # Ok::<(), pellucid::Error>(())
    /// ```
    pub fn shrink_when_idle(self, is_on: bool) -> Builder {
        Builder { shrinks_when_idle: is_on, ..self }
    }

    /// Collects far more often than needed, and verifies the heap. This is for testing, and is slow.
    pub fn gc_stress(self, is_on: bool) -> Builder {
        Builder { gc_stress_seed: is_on.then_some(1), ..self }
    }

    /// Turns [`gc_stress`](Builder::gc_stress) on, with a seed that picks the moments of the collections.
    pub fn gc_stress_seed(self, seed: u64) -> Builder {
        Builder { gc_stress_seed: Some(seed), ..self }
    }

    /// Compiles hot functions and loops to machine code. It is off by default, because a fault in a compiler can be a
    /// memory error. Where the processor or the system does not allow it, the interpreter runs everything.
    ///
    /// ```
    /// let mut vm = pellucid::Vm::builder().jit(true).build();
    /// let sum = vm.eval("let sum = 0; for (let i = 0; i < 1e6; i++) sum += i; sum")?;
    /// assert_eq!(sum.as_number(), Some(499_999_500_000.0));
    /// # Ok::<(), pellucid::Error>(())
    /// ```
    #[cfg(feature = "jit")]
    pub fn jit(self, is_on: bool) -> Builder {
        Builder { jit: JitSettings { is_on, ..self.jit }, ..self }
    }

    /// Turns [`jit`](Builder::jit) on in a mode for testing. With the seed 0 every function is compiled at once, and
    /// with any other after two runs. From 2 on, the code also exits and is discarded at random.
    #[cfg(feature = "jit")]
    pub fn jit_stress_seed(self, seed: u64) -> Builder {
        Builder { jit: JitSettings { is_on: true, stress_seed: Some(seed), ..self.jit }, ..self }
    }

    /// Names each piece of machine code in `/tmp/perf-PID.map`, where Linux's `perf` looks for it.
    #[cfg(feature = "jit")]
    pub fn perf_map(self, is_on: bool) -> Builder {
        Builder { jit: JitSettings { writes_perf_map: is_on, ..self.jit }, ..self }
    }

    /// Defines the global function `gc()`.
    pub fn expose_gc(self, is_on: bool) -> Builder {
        Builder { expose_gc: is_on, ..self }
    }

    /// Has `extension` add its globals to the new VM, as `pellucid::web_globals` does.
    pub fn with(mut self, extension: fn(&mut Context)) -> Builder {
        self.extensions.push(extension);
        self
    }

    /// The locale that `Intl` and the `toLocale…` methods use when a script names none, as a language tag such as
    /// `de-CH`. The default is `en-US`, which also stands in for a tag that names no known language.
    #[cfg(feature = "intl")]
    pub fn locale(self, tag: impl Into<String>) -> Builder {
        Builder { locale: tag.into(), ..self }
    }

    pub(super) fn has_extensions(&self) -> bool {
        !self.extensions.is_empty()
    }

    pub fn build(self) -> Vm {
        let engine = new_engine(self.heap_limit, self.gc_stress_seed, self.shrinks_when_idle, self.stack_bytes);
        engine.add_global_table(&crate::web::PURE_GLOBALS);
        #[cfg(feature = "intl")]
        engine.builtins.default_locale.get_or_init(|| self.locale);
        if self.expose_gc {
            engine.add_global_table(&GC);
        }
        let mut vm = Vm { engine };
        #[cfg(jit)]
        if self.jit.is_on {
            crate::jit::Compiler::install(self.jit.stress_seed, self.jit.writes_perf_map, &mut vm.engine);
        }
        self.extensions.iter().for_each(|extension| extension(&mut vm));
        vm.set_timeout(self.timeout);
        vm
    }
}

/// A JavaScript VM with its own heap and globals. It does its work through [`Context`], and stays on the thread
/// that made it; a [`MovableVm`](super::MovableVm) does not.
///
/// ```
/// let mut vm = pellucid::Vm::new();
/// assert_eq!(vm.eval("6 * 7")?.as_number(), Some(42.0));
/// # Ok::<(), pellucid::Error>(())
/// ```
pub struct Vm {
    engine: Box<Engine>,
}

impl Vm {
    pub fn new() -> Vm {
        Vm::builder().build()
    }

    pub fn builder() -> Builder {
        Builder {
            heap_limit: DEFAULT_HEAP_LIMIT,
            stack_bytes: DEFAULT_STACK_BYTES,
            timeout: None,
            gc_stress_seed: None,
            shrinks_when_idle: true,
            expose_gc: false,
            #[cfg(feature = "jit")]
            jit: JitSettings::default(),
            extensions: Vec::new(),
            #[cfg(feature = "intl")]
            locale: String::new(),
        }
    }
}

impl Default for Vm {
    fn default() -> Vm {
        Vm::new()
    }
}

/// Fires the shutdown event, and joins the VM's threads.
impl Drop for Vm {
    fn drop(&mut self) {
        // Skip the listeners if a panic has left frames on the stack, since they could not use the VM.
        if self.engine.hooks().is_some() && self.engine.stack.is_empty() {
            self.set_timeout(None);
            self.set_deadline(None);
            self.set_budget(None);
            self.engine.interrupts.withdraw(Interrupt::CANCEL);
            Instruments::of(&self.engine).shut_down(&mut self.engine);
        }
    }
}

impl Deref for Vm {
    type Target = Context;
    fn deref(&self) -> &Context {
        as_context(&self.engine)
    }
}

impl DerefMut for Vm {
    fn deref_mut(&mut self) -> &mut Context {
        as_context_mut(&mut self.engine)
    }
}
