//! The compiler tier, which turns hot functions into machine code that runs on the interpreter's own frames.
//!
//! **Whenever anything else can look, the stack holds ordinary frames.** So the collector, the unwinder, the profiler
//! and the debugger know nothing of this layer. docs/compiler.md describes it.
#![allow(unsafe_code)]
#[forbid(unsafe_code)]
mod allocate;
#[forbid(unsafe_code)]
mod build;
#[forbid(unsafe_code)]
mod bytecode;
#[forbid(unsafe_code)]
mod compile;
mod feedback;
#[forbid(unsafe_code)]
mod flow;
mod helpers;
#[forbid(unsafe_code)]
mod ir;
mod layout;
#[forbid(unsafe_code)]
mod lifetime;
#[forbid(unsafe_code)]
mod liveness;
mod memory;
#[forbid(unsafe_code)]
mod operands;
mod record;
mod regexp;
#[forbid(unsafe_code)]
mod remarks;
mod runtime;
mod tiering;
#[forbid(unsafe_code)]
mod types;
#[forbid(unsafe_code)]
mod unit;
mod x64;

pub use regexp::TieredProgram;
pub use runtime::call_machine_code;
pub use tiering::watch_instruction;

use crate::agent::Agent;
use crate::code::Pc;
use crate::upcalls::Vm;
use feedback::Function;
use hashbrown::HashMap;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use unit::Unit;

/// What compiled code must do for the instruments that are on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Mode {
    counts: bool,
    samples: bool,
    is_metered: bool,
    watches_allocations: bool,
}

impl Mode {
    fn of(agent: &Agent) -> Mode {
        let is_metered = agent.meter.is_on.get();
        Mode {
            counts: is_metered || agent.keeps_counts.get() || agent.scripts.has_collectors(),
            samples: agent.is_sampled.get(),
            is_metered,
            watches_allocations: agent.is_watching_allocations(),
        }
    }
}

pub struct Compiler {
    /// The address of the VM, which machine code keeps in a register.
    vm: usize,
    mode: Cell<Mode>,
    /// Set while something is on that only the interpreter serves, and for good once the system has refused code.
    is_suspended: Cell<bool>,
    is_refused_memory: Cell<bool>,
    /// Some instructions have stopped being watched during a suspension.
    has_lost_watches: Cell<bool>,
    /// The warm functions. `Tier::feedback` is one more than an index of this.
    functions: RefCell<Vec<Rc<Function>>>,
    /// All code that a call may return to, whether or not it is still valid.
    units: RefCell<Vec<Rc<Unit>>>,
    /// The units that may name cells in the nursery.
    young_units: RefCell<Vec<Rc<Unit>>>,
    /// By an object's identity hash and an atom, or 0 for its prototype.
    dependents: RefCell<HashMap<(u32, u32), lifetime::Dependents>>,
    free_weak_cells: RefCell<Vec<u32>>,
    identity_hashes: Cell<u32>,
    bytes: Cell<usize>,
    space: memory::CodeSpace,
    /// Machine code has just exited here, so the interpreter must run this instruction.
    skipped: Cell<Pc>,
    panic: Cell<Option<Box<dyn Any + Send>>>,
    stress: Option<tiering::Stress>,
    writes_perf_map: bool,
}

impl Compiler {
    pub fn install(stress_seed: Option<u64>, writes_perf_map: bool, vm: &mut Vm) {
        if !x64::is_supported() {
            return;
        }
        let compiler = Rc::new(Compiler {
            vm: std::ptr::from_mut(vm).expose_provenance(),
            mode: Cell::default(),
            is_suspended: Cell::new(false),
            is_refused_memory: Cell::new(false),
            has_lost_watches: Cell::new(false),
            functions: RefCell::default(),
            units: RefCell::default(),
            young_units: RefCell::default(),
            dependents: RefCell::default(),
            free_weak_cells: RefCell::default(),
            identity_hashes: Cell::new(0),
            bytes: Cell::new(0),
            space: memory::CodeSpace::default(),
            skipped: Cell::new(Pc::NONE),
            panic: Cell::new(None),
            stress: stress_seed.map(tiering::Stress::new),
            writes_perf_map,
        });
        vm.compiler.get_or_init(|| compiler.clone());
        vm.jit = Some(compiler);
    }
}
