//! What a host needs to run CommonJS beside ES modules.
use super::{Context, Error, Result, Value};
use crate::abstract_ops::Compiling;
use crate::agent::Safepoints;
use crate::code::Script;
use crate::module;
use crate::module::{LoadingModules, RequiringModules};
use pellucid_lang::bytecode::Function;
use pellucid_lang::compiler::{Options, compile_script_with_linkage, find_linkage, may_have_linkage};
use std::rc::Rc;

/// What the source of a script or a CommonJS file shows of its ties to other files.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Linkage {
    /// The specifier of each `require`, `module.require` and `import()`. It is `None` where it is computed, and where
    /// `require` is passed on as a value. A `require` that the file declares itself does not count. A file that
    /// compiles code at run time also has a `None` if one of its strings could load a file.
    pub loads: Vec<Option<String>>,
    /// The names that node would detect as its exports: the properties of `exports` that it assigns, or defines
    /// without a getter that could have side effects, and the leading keys of `module.exports = { ... }`.
    pub exports: Vec<String>,
    /// The specifiers of the files whose exports it passes on, as in `module.exports = require("./a")`.
    pub reexports: Vec<String>,
}

impl Linkage {
    fn new(found: pellucid_lang::compiler::Linkage) -> Linkage {
        Linkage { loads: found.loads, exports: found.exports, reexports: found.reexports }
    }
}

/// A classic script that has been compiled, and has not run.
pub struct PendingScript {
    pub linkage: Linkage,
    function: Function,
    script: Rc<Script>,
}

impl PendingScript {
    /// Runs it as [`Context::eval_script`] does.
    pub fn run(self, context: &mut Context) -> Result<Value> {
        context.run_compiled(self.function, &self.script)
    }
}

/// The outcome of [`Context::require_module`].
#[derive(Debug)]
pub enum Required {
    Exports(Value),
    /// The module or one of its imports awaits at the top level, so nothing was run.
    Awaits,
    /// The module or one of its imports is running already, so nothing was run.
    Cycle,
}

impl Context {
    /// Compiles a classic script and finds its [`linkage`](Self::linkage) in one pass, for a host that decides from
    /// the linkage whether to run it as one.
    pub fn prepare_script(&mut self, name: &str, source: &str) -> Result<PendingScript> {
        let script = Script::new(name, source);
        let compiled = self.enter(|vm| vm.run_compiler(&script, source.len(), compile_script_with_linkage))?;
        let (function, found) = compiled.map_err(|diagnostic| Error::syntax(&diagnostic, &script))?;
        Ok(PendingScript { linkage: Linkage::new(found), function, script })
    }

    /// Parses a script or a CommonJS file without running it. Source that does not parse has no ties.
    ///
    /// ```
    /// let linkage = pellucid::Vm::new().linkage("exports.size = require('./a').size; // require('./b')")?;
    /// assert_eq!(linkage.loads, [Some("./a".into())]);
    /// assert_eq!(linkage.exports, ["size"]);
    /// # Ok::<(), pellucid::Error>(())
    /// ```
    pub fn linkage(&mut self, source: &str) -> Result<Linkage> {
        if !may_have_linkage(source) {
            return Ok(Linkage::default());
        }
        self.enter(|vm| {
            let options =
                Options { stack_limit: vm.stack.native_limit(), is_encoded: false, coverage: false, lazy: true };
            let source = source.strip_prefix('\u{FEFF}').unwrap_or(source);
            let found = vm.within_limits(|| find_linkage(source, options)).unwrap_or_default();
            vm.poll().map(|()| Linkage::new(found))
        })
    }

    /// [`import`](Self::import), as node's `require` does it. The exports gain `__esModule` if they have a default,
    /// and an export named `"module.exports"` stands for them all.
    pub fn require_module(&mut self, specifier: &str, referrer: &str) -> Result<Required> {
        self.enter(|vm| {
            let id = vm.find_module(specifier, referrer, false)?;
            Ok(match vm.require_module(id)? {
                module::Required::Exports(exports) => Required::Exports(Value::new(exports, vm)),
                module::Required::Awaits => Required::Awaits,
                module::Required::Cycle => Required::Cycle,
            })
        })
    }
}
