//! Runs one test in each of its modes, as test262's INTERPRETING.md describes.

use crate::case::Case;
use pellucid::{Context, Error, ErrorKind, ModuleLoader, ModuleSource, Result, Value, Vm};
use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

pub const STACK_BYTES: usize = 2 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// A few tests loop over every code point, and under stress they collect all the while.
const STRESS_SLOWDOWN: u32 = 15;
/// A body that has run for this long is hot already, and is not repeated further.
const HOT_AFTER: Duration = Duration::from_millis(20);

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("stress").multiple(true))]
pub struct Conditions {
    /// Run each test under collection stress, once for each seed [default seed: 1]
    #[arg(long, value_name = "SEEDS", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    #[arg(default_missing_value = "1", group = "stress")]
    gc_stress: Vec<u64>,
    /// Run each test under the compiler's stress mode, once for each seed [default seed: 1]
    #[arg(long, value_name = "SEEDS", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    #[arg(default_missing_value = "1", group = "stress")]
    jit_stress: Vec<u64>,
    /// Also call each test's body up to N times in one VM. Every call must end under stress as it does without
    #[arg(long, value_name = "N", requires = "stress")]
    repeat: Option<usize>,
}

/// The seeds of one run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Stress {
    gc: Option<u64>,
    jit: Option<u64>,
}

impl Conditions {
    /// Every pair of seeds.
    fn stresses(&self) -> Vec<Stress> {
        let each =
            |seeds: &[u64]| if seeds.is_empty() { vec![None] } else { seeds.iter().copied().map(Some).collect() };
        each(&self.gc_stress)
            .into_iter()
            .flat_map(|gc| each(&self.jit_stress).into_iter().map(move |jit| Stress { gc, jit }))
            .collect()
    }
}

/// Makes `$262`. In another realm, `evalScript` is that realm's indirect `eval`.
const HOST_OBJECT: &str = "
    (function define(gc, newRealm, evalScript) {
        const { transfer } = ArrayBuffer.prototype, { apply } = Reflect, source = `(${define})`;
        return globalThis.$262 = {
            global: globalThis,
            gc,
            evalScript,
            detachArrayBuffer(buffer) { if (!buffer.detached) apply(transfer, buffer, []); return null; },
            createRealm() {
                const global = newRealm();
                return global.eval(source)(gc, newRealm, global.eval);
            },
        };
    })";

struct Fixtures;

fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).map_err(|error| Error::new(format!("{}: {error}", path.display())))
}

impl ModuleLoader for Fixtures {
    fn resolve(&self, _: &mut Context, specifier: &str, referrer: &str) -> Result<String> {
        Ok(Path::new(referrer).with_file_name(specifier.trim_start_matches("./")).to_string_lossy().into())
    }

    fn load(&self, _: &mut Context, name: &str) -> Result<ModuleSource> {
        read(Path::new(name)).map(if name.ends_with(".json") { ModuleSource::Json } else { ModuleSource::JavaScript })
    }
}

/// Defines `print`, `$262` and the harness files that the test needs.
fn prepare(case: &Case, harness: &Path, printed: Rc<RefCell<String>>, vm: &mut Context) -> Result<()> {
    let print = vm.function("print", move |vm, call| {
        let text = vm.to_text(&call.arg(0))?;
        printed.borrow_mut().push_str(&text);
        Ok(Value::undefined())
    })?;
    let eval_script = vm.function("evalScript", |vm, call| vm.to_text(&call.arg(0)).and_then(|text| vm.eval(&text)))?;
    let new_realm = vm.function("newRealm", |vm, _| vm.create_realm())?;
    let (gc, define) = (vm.eval("gc")?, vm.eval(HOST_OBJECT)?);
    vm.call(&define, &Value::undefined(), &[gc, new_realm, eval_script])?;
    vm.set_global("print", &print)?;
    vm.set_module_loader(Fixtures);
    let always = ["assert.js", "sta.js"].into_iter().filter(|_| !case.has_flag("raw"));
    let mut files = always.chain(case.has_flag("async").then_some("doneprintHandle.js")).chain(case.list("includes"));
    files.try_for_each(|file| vm.eval_script(file, &read(&harness.join(file))?).map(drop))
}

fn evaluate(case: &Case, source: &str, vm: &mut Context) -> Result<()> {
    let name = case.path.to_string_lossy();
    if !case.has_flag("module") {
        return vm.eval_script(&name, source).and_then(|_| vm.run_jobs());
    }
    let finished = vm.eval_module(&name, source)?;
    vm.run_jobs()?;
    vm.settled(&finished)?.map(drop).ok_or_else(|| Error::new("the module never finished"))
}

/// The phase in which an error arose, in test262's words, and its type.
fn classify(error: &Error, case: &Case, source: &str, vm: &mut Context) -> (&'static str, String) {
    let constructor = vm.thrown(error).and_then(|thrown| vm.get(&thrown, "constructor").ok());
    let name = constructor.and_then(|constructor| vm.get(&constructor, "name").and_then(|it| vm.to_text(&it)).ok());
    let name = name.unwrap_or_else(|| error.to_string().split(':').next().unwrap_or_default().into());
    if error.kind() != ErrorKind::Syntax {
        return ("runtime", name);
    }
    // Linking also gives errors of this kind. Only a module that parses gets as far as asking for another.
    let mut alone = Vm::builder().stack_bytes(STACK_BYTES).build();
    let parses =
        case.has_flag("module") && alone.eval_module("", source).err().is_none_or(|it| it.kind() != ErrorKind::Syntax);
    (if parses { "resolution" } else { "parse" }, name)
}

/// A VM with the harness loaded, and what it prints.
fn start(case: &Case, harness: &Path, stress: Stress) -> Result<(Vm, Rc<RefCell<String>>), String> {
    // Each test gets a seed of its own, or all would collect at the same points of the harness.
    let own_seed = |seed| case.name.bytes().fold(seed, |hash: u64, byte| hash.wrapping_mul(31) ^ u64::from(byte));
    let builder = Vm::builder().stack_bytes(STACK_BYTES).expose_gc(true);
    let varied = |seed: u64| if seed < 2 { seed } else { own_seed(seed).max(2) };
    let builder = stress.jit.into_iter().fold(builder, |builder, seed| builder.jit_stress_seed(varied(seed)));
    let mut vm = stress.gc.into_iter().fold(builder, |builder, seed| builder.gc_stress_seed(own_seed(seed))).build();
    let printed = Rc::new(RefCell::new(String::new()));
    vm.set_deadline(Some(Instant::now() + TIME_LIMIT * if stress != Stress::default() { STRESS_SLOWDOWN } else { 1 }));
    prepare(case, harness, Rc::clone(&printed), &mut vm).map_err(|error| format!("in the harness: {error}"))?;
    Ok((vm, printed))
}

/// Calls the test's body while `goes_on` says so, and gives what each call printed or threw. Many tests destroy what
/// they check, so a later call may well fail.
fn call_repeatedly(
    case: &Case,
    source: &str,
    harness: &Path,
    stress: Stress,
    goes_on: impl Fn(usize) -> bool,
) -> Result<Vec<String>, String> {
    let (mut vm, printed) = start(case, harness, stress)?;
    let Ok(body) = vm.eval_script(&case.path.to_string_lossy(), &format!("(function () {{\n{source}\n}})")) else {
        return Ok(Vec::new());
    };
    let (global, mut endings) = (vm.global(), Vec::new());
    while goes_on(endings.len()) {
        let outcome = vm.call(&body, &global, &[]).and_then(|_| vm.run_jobs());
        endings.push(outcome.map_or_else(|error| error.to_string(), |()| printed.take()));
    }
    Ok(endings)
}

fn compare_when_hot(
    case: &Case,
    source: &str,
    harness: &Path,
    calls: usize,
    stresses: &[Stress],
) -> Result<(), String> {
    let started = Instant::now();
    let is_cold = |done| done == 0 || done < calls && started.elapsed() < HOT_AFTER;
    let expected = call_repeatedly(case, source, harness, Stress::default(), is_cold)?;
    for &stress in stresses {
        let endings = call_repeatedly(case, source, harness, stress, |done| done < expected.len())?;
        if let Some(call) = (0..expected.len()).find(|&call| endings.get(call) != expected.get(call)) {
            return Err(format!("call {call} gave {:?} with {stress:?}, not {:?}", endings.get(call), expected[call]));
        }
    }
    Ok(())
}

fn run_once(case: &Case, source: &str, harness: &Path, stress: Stress) -> Result<(), String> {
    let (mut vm, printed) = start(case, harness, stress)?;
    match (evaluate(case, source, &mut vm), case.expected_error()) {
        (Ok(()), None) if case.has_flag("async") && *printed.borrow() != "Test262:AsyncTestComplete" => {
            Err(format!("it printed {:?}", printed.borrow()))
        }
        (Ok(()), None) => Ok(()),
        (Ok(()), Some((phase, name))) => Err(format!("no {name} at {phase}")),
        (Err(error), expected) => {
            let (phase, name) = classify(&error, case, source, &mut vm);
            if expected == Some((phase, &name)) { Ok(()) } else { Err(format!("at {phase}: {error}")) }
        }
    }
}

fn run_in_mode(case: &Case, source: &str, harness: &Path, conditions: &Conditions) -> Result<(), String> {
    let stresses = conditions.stresses();
    if stresses == [Stress::default()] {
        return run_once(case, source, harness, Stress::default());
    }
    for &stress in &stresses {
        run_once(case, source, harness, stress).map_err(|why| format!("with {stress:?}, {why}"))?;
    }
    conditions.repeat.map_or(Ok(()), |calls| compare_when_hot(case, source, harness, calls, &stresses))
}

/// The error says in which mode the test failed, and why.
pub fn test(case: &Case, harness: &Path, conditions: &Conditions) -> Result<(), String> {
    let source = read(&case.path).map_err(|error| error.to_string())?;
    let as_written = (!case.has_flag("onlyStrict")).then(|| ("as written", source.clone()));
    let has_strict_mode = !["noStrict", "raw", "module"].iter().any(|flag| case.has_flag(flag));
    let strict = has_strict_mode.then(|| ("strict", format!("\"use strict\";\n{source}")));
    as_written.into_iter().chain(strict).try_for_each(|(mode, source)| {
        let outcome = std::panic::catch_unwind(|| run_in_mode(case, &source, harness, conditions));
        outcome.unwrap_or_else(|_| Err("the engine panicked".into())).map_err(|why| format!("{mode}, {why}"))
    })
}
