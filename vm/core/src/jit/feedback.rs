//! What the interpreter has seen at each instruction of a warm function.
use super::bytecode::{Bytecode, entry_offsets};
use super::liveness::Liveness;
use super::types::Type;
use crate::agent::Agent;
use crate::cells::ShapeId;
use crate::code::{Code, CodeData};
use crate::gc::Raw;
use std::cell::{Cell, OnceCell, RefCell};

pub const MAX_SHAPES: usize = 4;

/// An index of `Agent::weak_cells`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct WeakCell(pub u32);

impl WeakCell {
    /// `None` once the cell has died.
    #[inline]
    pub fn get(self, agent: &Agent) -> Option<Raw<'_>> {
        Some(agent.weak_cells.get(self.0)).filter(|cell| !cell.is_empty())
    }
}

/// The callees, the constructors or the keys that an instruction has seen.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Target {
    #[default]
    None,
    /// One value, and its code if it is a closure.
    One(WeakCell, Option<WeakCell>),
    /// Several closures of this code.
    Code(WeakCell),
    Many,
}

impl Target {
    pub fn cells(self) -> [Option<WeakCell>; 2] {
        match self {
            Target::One(value, code) => [Some(value), code],
            Target::Code(code) => [Some(code), None],
            Target::None | Target::Many => [None; 2],
        }
    }
}

pub mod seen {
    /// Integer operands gave another number, or a rounding or an element did.
    pub const NOT_INT_RESULT: u8 = 1;
    /// An index was past the end, or at a hole.
    pub const OUT_OF_BOUNDS: u8 = 1 << 1;
    /// The instruction is called in full, because a guess about it has failed although its feedback stayed the same.
    pub const FAILED_GUESS: u8 = 1 << 2;
    /// It has seen more than `MAX_SHAPES` shapes.
    pub const MANY_SHAPES: u8 = 1 << 3;
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Feedback {
    /// The types of its first operands, in the order that `record` gives them.
    pub types: [Type; 3],
    /// Bits of `seen`.
    pub flags: u8,
    /// A bit for each `ElementType` of the typed arrays.
    pub elements: u16,
    /// `ShapeId::NONE` fills the unused ones.
    pub shapes: [u32; MAX_SHAPES],
    /// The callee or the key. Then `new.target`, or the function that `call` or `apply` forwards to.
    pub targets: [Target; 2],
}

impl Feedback {
    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    pub fn shapes(&self) -> impl Iterator<Item = ShapeId> + use<> {
        self.shapes.into_iter().map(ShapeId).filter(|&shape| shape != ShapeId::NONE)
    }
}

#[derive(Default)]
pub struct Site {
    pub feedback: Cell<Feedback>,
    /// How often it has run while it was watched. It stops at its highest value.
    pub runs: Cell<u8>,
    /// The runs since the feedback last changed.
    pub stable_runs: Cell<u8>,
    /// Counts the changes of the feedback.
    pub version: Cell<u8>,
    /// What `Function::frequency` gave when its feedback first became stable, in 32nds. Until then it is 0.
    pub frequency: Cell<u8>,
    /// Machine code may take over here.
    pub is_entry: Cell<bool>,
}

/// Machine code that takes a frame at one instruction.
#[derive(Clone, Copy)]
pub struct Entry {
    pub index: usize,
    pub address: usize,
}

/// Why a function stays in the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    TooLarge,
    KeptChanging,
}

/// A warm function.
pub struct Function {
    pub code: WeakCell,
    pub bytecode: Bytecode,
    pub sites: Box<[Site]>,
    /// The instruction at `CodeData::object_entry`.
    pub start: usize,
    /// The closures that have run it.
    pub closure: Cell<Target>,
    pub entries: RefCell<Vec<Entry>>,
    /// The calls that the interpreter has started since it became warm.
    pub calls: Cell<u32>,
    /// How many of its instructions have run since then.
    pub size: Cell<usize>,
    /// The calls and iterations since it was last compiled or discarded.
    pub heat: Cell<u32>,
    /// The iterations and resumptions since its start last ran.
    pub reentries: Cell<u32>,
    pub discards: Cell<u32>,
    pub refusal: Cell<Option<Refusal>>,
    /// How often compiled code has exited at each instruction, by its index, for the report.
    pub exits: RefCell<Vec<(usize, u32)>>,
    /// The shapes that crowded instructions have seen, by the instruction's index, for the report.
    pub crowded: RefCell<Vec<(usize, Vec<u32>)>>,
    liveness: OnceCell<Liveness>,
}

impl Function {
    pub fn new(cell: WeakCell, code: &CodeData, bytecode: Bytecode) -> Function {
        let sites: Box<[Site]> = (0..bytecode.len()).map(|_| Site::default()).collect();
        let start = bytecode.index_at(code.offset_of(code.object_entry()) as usize);
        for index in entry_offsets(&bytecode.prepared).map(|offset| bytecode.index_at(offset)).chain([start]) {
            sites[index].is_entry.set(true);
        }
        Function {
            code: cell,
            bytecode,
            sites,
            start,
            closure: Cell::default(),
            entries: RefCell::default(),
            calls: Cell::new(0),
            size: Cell::new(0),
            heat: Cell::new(0),
            reentries: Cell::new(0),
            discards: Cell::new(0),
            refusal: Cell::new(None),
            exits: RefCell::default(),
            crowded: RefCell::default(),
            liveness: OnceCell::new(),
        }
    }

    pub fn code<'h>(&self, agent: &'h Agent) -> Option<Code<'h>> {
        self.code.get(agent)?.cast()
    }

    pub fn liveness(&self, code: Code) -> &Liveness {
        self.liveness.get_or_init(|| Liveness::new(&self.bytecode, code))
    }

    /// About how often an instruction runs in one call.
    pub fn frequency(&self, index: usize) -> f32 {
        match self.sites[index].frequency.get() {
            0 => f32::from(self.sites[index].runs.get()) / self.calls.get().max(1) as f32,
            settled => f32::from(settled) / 32.0,
        }
    }

    #[inline]
    pub fn has_run(&self, index: usize) -> bool {
        self.sites[index].runs.get() != 0
    }

    /// The code must have no breakpoint.
    pub fn set_watched(&self, index: usize, is_watched: bool) {
        self.sites[index].stable_runs.set(0);
        // SAFETY: `Bytecode` lists where instructions start. Nothing is compiled or watched while there are breakpoints.
        unsafe { self.bytecode.prepared.set_watched(self.bytecode.offset(index), is_watched) }
    }

    pub fn set_all_watched(&self, is_watched: bool) {
        (0..self.sites.len()).for_each(|index| self.set_watched(index, is_watched));
    }

    pub fn bytes(&self) -> usize {
        size_of::<Function>()
            + self.bytecode.bytes()
            + size_of_val(&*self.sites)
            + self.liveness.get().map_or(0, Liveness::bytes)
    }
}
