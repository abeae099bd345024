//! The result of one compilation: machine code, and what it needs beside it.
use super::feedback::{Function, WeakCell};
use super::ir::Purpose;
use super::memory::Executable;
use super::runtime::THROWN;
use crate::cells::ShapeId;
use crate::code::Pc;
use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::rc::Rc;

/// Where a value is. The last three give a word of the saved registers, which the native frame follows.
#[derive(Clone, Copy)]
pub enum Source {
    /// An index of `Body::constants`.
    Constant(u16),
    /// An index of `Unit::cells`.
    Cell(u16),
    /// The header's word for the frame at this slot.
    Caller(i16),
    Tagged(u16),
    Int(u16),
    Float(u16),
}

/// How to write the frames at one place in the code. It is made from a `Snapshot`.
pub struct Record {
    pub purpose: Purpose,
    pub frame: i16,
    pub pc: Pc,
    /// Its part of `Body::stores`.
    pub stores: Range<u32>,
    /// The top frame's function, as an index of `Unit::functions`, and its instruction.
    pub function: u16,
    pub index: u16,
    /// The version of the instruction's feedback that the code was made from.
    pub version: u8,
    pub exits: Cell<u16>,
}

#[derive(Default)]
pub struct Records {
    pub records: Vec<Record>,
    pub stores: Vec<(i16, Source)>,
    pub constants: Vec<u64>,
    /// For each poll, its record, and the saved words that may point to cells.
    pub roots: Vec<(u32, Box<[u16]>)>,
}

pub struct Body {
    pub code: Executable,
    pub records: Records,
}

pub struct Unit {
    /// After a call, a result up to this needs attention. Discarding raises it, so that every result does.
    pub attention_limit: Cell<u64>,
    /// The function that was compiled, followed by those that are inlined.
    pub functions: Vec<Rc<Function>>,
    /// The instruction at which the code takes over.
    pub entry: usize,
    /// Each cell that the code names, and its address, which machine code loads.
    pub cells: Box<[(WeakCell, Cell<u64>)]>,
    pub shapes: Box<[ShapeId]>,
    pub exits: Cell<u32>,
    /// The size of its graph, which measures what compiling it again would cost.
    pub nodes: u32,
    pub body: OnceCell<Body>,
}

impl Unit {
    pub fn function(&self) -> &Rc<Function> {
        &self.functions[0]
    }

    #[inline]
    pub fn is_discarded(&self) -> bool {
        self.attention_limit.get() != THROWN
    }

    pub fn records(&self) -> &Records {
        &self.body.get().expect("code that runs is finished").records
    }

    pub fn bytes(&self) -> usize {
        let body = self.body.get().map_or(0, |Body { code, records: Records { records, stores, constants, .. } }| {
            code.bytes + size_of_val(&**records) + size_of_val(&**stores) + size_of_val(&**constants)
        });
        size_of::<Unit>() + size_of_val(&*self.cells) + size_of_val(&*self.shapes) + body
    }
}
