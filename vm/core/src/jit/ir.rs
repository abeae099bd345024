//! The intermediate representation: SSA over basic blocks, in flat vectors.
//!
//! No value lives across a call. The builder stores what is needed in the frame, and loads it again afterwards.
use super::feedback::{Function, MAX_SHAPES};
use super::helpers::Helper;
use super::types::Type;
use crate::gc::Raw;
use crate::object::ElementType;
use pellucid_lang::bytecode::Opcode;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(pub u32);

impl NodeId {
    pub const NONE: NodeId = NodeId(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Repr {
    Nothing,
    Tagged,
    /// 32 bits, with the upper half of its register zero.
    Int,
    Float,
    /// An address outside the heap.
    Address,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// Less, as unsigned integers.
    Below,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Int(Comparison),
    Float(Comparison),
    /// Two tagged values have the same bits.
    Identical,
    StrictlyEqual,
    HasType(Type),
    Truthy,
    /// It is an object of one of these shapes.
    HasShape([u32; MAX_SHAPES]),
    /// An object has one of these header flags.
    HasFlags(u8),
    /// It is a string with the text of this atom, which has this length.
    IsText(u32, u32),
    /// The stress mode's countdown has not run out.
    Countdown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntOp {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    /// The first input must not be negative, and the second must be positive.
    Remainder,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Sqrt,
    Abs,
    Floor,
}

/// A set of the kinds of memory that a node reads or writes. Two accesses can alias only if they share one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory(pub u64);

impl Memory {
    /// It changes only during calls, if at all.
    pub const FIXED: Memory = Memory(0);
    pub const SHAPE: Memory = Memory(1);
    /// An object's pointer to its elements, or to its out-of-line properties.
    pub const STORAGE: Memory = Memory(1 << 1);
    pub const LENGTH: Memory = Memory(1 << 2);
    pub const ELEMENT: Memory = Memory(1 << 3);
    pub const BOX: Memory = Memory(1 << 4);
    /// Whether a cell is new since the last collection.
    pub const AGE: Memory = Memory(1 << 5);
    /// A call, which ends the life of every value.
    pub const CALL: Memory = Memory(1 << 6);
    pub const PROPERTIES: Memory = Memory(!0xFF);
    pub const ALL: Memory = Memory(!0);
    pub const ALL_BUT_CALLS: Memory = Memory(!Memory::CALL.0);

    /// The properties of this name, or the global variable in this slot.
    pub fn property(atom: u32) -> Memory {
        Memory(1 << (8 + atom % 56))
    }

    pub const fn with(self, other: Memory) -> Memory {
        Memory(self.0 | other.0)
    }

    pub fn overlaps(self, other: Memory) -> bool {
        self.0 & other.0 != 0
    }
}

/// What is known of a callee.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// A closure that can start at once, given by its code. Under `new`, its instance has been made.
    Closure,
    Unknown,
    /// A built-in that has no fast call.
    Native,
    /// It is left to Rust, which takes any callee.
    Other,
}

/// Frames and slots are given in words from the frame of the function that is being compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// This and the next two are in no block, and are made afresh wherever they are used.
    Constant(u64),
    /// A tagged pointer, which machine code loads from this index of its unit's table.
    Cell(u32),
    /// The address of a frame, as the header of its callee holds it.
    Caller(i32),
    Phi,

    LoadSlot(i32),
    /// Boxes its input.
    StoreSlot(i32),
    /// Loads from this offset from a tagged pointer.
    Load(i32, Memory),
    /// `(cell, value)`. An `Int` replaces only the low half of the word.
    Store {
        offset: i32,
        has_barrier: bool,
    },
    /// `(list, index)`.
    LoadElement,
    StoreElement {
        has_barrier: bool,
    },
    LoadAbsolute(usize),
    StoreAbsolute(usize),
    /// Adds to the counter at this address.
    Count(usize, u32),
    /// Loads an entry of the `SlotTable` whose start is at this address.
    LoadFromTable(usize),
    /// Allocates a cell with this header and tag. The stores that follow must fill it before anything can exit.
    Allocate(u64, u8),

    Tag,
    /// Boxes a float, as an integer if it is one.
    TagNumber,
    /// With a snapshot, this and the next two exit if their input does not fit.
    ToInt,
    /// With true, it also takes undefined, null and booleans.
    ToFloat(bool),
    /// `ToInt32`.
    Truncate(bool),
    UnsignedToFloat,
    /// With a snapshot, it exits unless the result is the one that JavaScript gives.
    Int(IntOp),
    Float(FloatOp),
    /// Applies the function of a `Formula`, which is at this address.
    Formula(usize),

    /// The length of a typed array with elements of this size. It exits unless that is fixed and in bounds.
    TypedLength(u8),
    TypedData,
    LoadTyped(ElementType),
    StoreTyped(ElementType),
    /// `(string, index)`, which is in bounds.
    CharCode,
    /// Reads a property of an object through the shared cache. It is empty if that needs the interpreter.
    LoadNamed(u32),
    /// `(value, prototype)`. It exits at a proxy.
    InheritsFrom,

    /// Exits unless the condition has this outcome.
    Guard(Condition, bool),
    /// A boolean: whether the condition has this outcome.
    Test(Condition, bool),
    /// Calls a function of Rust that neither collects nor runs a script.
    Helper(Helper),
    /// Serves interrupts.
    Poll,
    /// Takes a sample if one is due. An input is the inlined built-in that gets it.
    Sample,
    /// Makes this the stack's top frame and position, for whatever watches allocations.
    SaveStep {
        frame: i32,
        pc: usize,
    },
    NewTarget,
    /// Calls the staged frame at `frame`.
    Call {
        frame: i32,
        callee: Callee,
        constructs: bool,
    },
    /// Has the interpreter run the instruction at this address. For a jump, it gives whether that is taken.
    Execute {
        frame: i32,
        pc: usize,
        opcode: Opcode,
    },

    /// These end a block.
    Jump,
    /// Goes to the first successor if the condition holds, and else to the second.
    Branch(Condition),
    /// Goes to the successor whose index is its input less this number, or else to the last one.
    Switch(i32),
    Return,
    Exit,

    /// These two are only facts. A cell is new, so a store in it needs no barrier.
    IsNew,
    /// An `arguments` object is as it was made.
    IsUntouched,
}

impl Op {
    pub fn is_constant(self) -> bool {
        matches!(self, Op::Constant(_) | Op::Cell(_) | Op::Caller(_))
    }

    /// The memory that its result depends on.
    pub fn reads(self) -> Memory {
        match self {
            Op::Load(_, memory) => memory,
            Op::LoadElement => Memory::ELEMENT,
            Op::Guard(Condition::HasShape(_), _) => Memory::SHAPE,
            Op::IsNew => Memory::AGE,
            Op::IsUntouched => Memory::ELEMENT.with(Memory::PROPERTIES),
            _ => Memory::FIXED,
        }
    }
}

pub struct Node {
    pub op: Op,
    /// `NodeId::NONE` fills the unused ones.
    pub inputs: [NodeId; 3],
    pub repr: Repr,
    pub result_type: Type,
    /// What is known of its first input.
    pub input_type: Type,
    pub snapshot: Option<u32>,
}

impl Node {
    /// The bits of an `Op::Constant` as a value.
    pub fn boxed_constant(&self) -> Option<u64> {
        match (self.op, self.repr) {
            (Op::Constant(bits), Repr::Int) => Some(Raw::int(bits as i32).bits()),
            (Op::Constant(bits), Repr::Float) => Some(Raw::double(f64::from_bits(bits)).bits()),
            (Op::Constant(bits), _) => Some(bits),
            _ => None,
        }
    }

    pub fn inputs(&self) -> impl Iterator<Item = NodeId> + use<> {
        self.inputs.into_iter().filter(|&input| input != NodeId::NONE)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It has only the headers of frames, which is all that a walk of the stack needs.
    Stack,
    /// The others can be resumed from.
    Guess,
    NeverRan,
    /// An exit that is no failure.
    Interrupt,
}

/// What must be written for the stack to hold ordinary frames, and where the top one is.
pub struct Snapshot {
    pub purpose: Purpose,
    pub frame: i32,
    pub stores: Vec<(i32, NodeId)>,
    pub function: Rc<Function>,
    pub index: usize,
}

#[derive(Default)]
pub struct Block {
    pub phis: Vec<NodeId>,
    pub nodes: Vec<NodeId>,
    pub successors: Vec<usize>,
    /// Each phi of its only successor, with this block's value for it.
    pub moves: Vec<(NodeId, NodeId)>,
    /// How many loops it is in.
    pub depth: u8,
    pub is_cold: bool,
    pub is_placed: bool,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    /// The blocks in the order of their code.
    pub layout: Vec<usize>,
    pub snapshots: Vec<Snapshot>,
    /// The words of the stack that the code may write.
    pub extent: usize,
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;
    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Graph {
    pub fn snapshot(&self, id: NodeId) -> Option<&Snapshot> {
        self[id].snapshot.map(|index| &self.snapshots[index as usize])
    }

    /// The values that a node needs only for its snapshot.
    pub fn snapshot_values(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.snapshot(id).into_iter().flat_map(|snapshot| &snapshot.stores).map(|&(_, value)| value)
    }

    /// Whether a node must run although nothing uses its result.
    fn has_effect(&self, id: NodeId) -> bool {
        let is_needed = matches!(self[id].op, Op::Call { .. } | Op::Execute { .. } | Op::Allocate(..));
        is_needed || self[id].repr == Repr::Nothing || self[id].snapshot.is_some()
    }

    pub fn remove_dead_nodes(&mut self) {
        let mut phi_inputs: Vec<_> = self.layout.iter().flat_map(|&block| &self.blocks[block].moves).copied().collect();
        phi_inputs.sort_unstable_by_key(|(phi, _)| phi.0);
        let all = self.layout.iter().flat_map(|&block| &self.blocks[block].nodes);
        let mut pending: Vec<NodeId> = all.copied().filter(|&id| self.has_effect(id)).collect();
        let mut is_live = vec![false; self.nodes.len()];
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut is_live[id.index()], true) {
                continue;
            }
            pending.extend(self[id].inputs().chain(self.snapshot_values(id)).filter(|it| !is_live[it.index()]));
            if self[id].op == Op::Phi {
                let own = &phi_inputs[phi_inputs.partition_point(|(phi, _)| phi.0 < id.0)..];
                pending.extend(own.iter().take_while(|(phi, _)| *phi == id).map(|&(_, input)| input));
            }
        }
        for block in &mut self.blocks {
            block.phis.retain(|id| is_live[id.index()]);
            block.nodes.retain(|id| is_live[id.index()]);
            block.moves.retain(|(phi, _)| is_live[phi.index()]);
        }
    }
}
