//! A function's code as the VM keeps it: in a cell, so that it is collected with its last closure.
use super::frame::Pc;
use crate::heap::{Closure, External, Header, Heap, List, Payload, Raw, Word};
use crate::instruments::FrameCache;
use crate::runtime::Script;
use pellucid_lang::bytecode::{Body, Function, FunctionInfo, Handler, Position, Register, Text};
use pellucid_profiler::FunctionId;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// Its `references` are its constants, once it is linked.
pub type Code<'h> = External<'h, CodeData>;

/// So large that the stack check of a call fails, which leads to linking.
const UNLINKED_FRAME_BYTES: usize = 1 << 40;

/// What a call reads comes first, to share a cache line.
#[repr(C)]
pub struct CodeData {
    pub(super) frame_bytes: Cell<usize>,
    pub(super) entry: Cell<Pc>,
    /// The entry when `this` is an object, which is past `CoerceThis`.
    pub(super) object_entry: Cell<Pc>,
    /// With this many arguments or more, no register needs clearing.
    pub(super) uncleared_from: Cell<u32>,
    pub(super) first_variable: Cell<u16>,
    pub(super) cleared_registers: Cell<u16>,
    pub calls: Cell<u64>,
    /// Entries into loop bodies.
    pub loops: Cell<u64>,
    /// The whole header of its closures.
    pub(super) closure_header: Header,
    pub info: FunctionInfo,
    pub id: FunctionId,
    pub script: Rc<Script>,
    pub(super) body: Cell<Option<Body>>,
    pub(super) linked: OnceCell<Rc<Linked>>,
}

/// Shared with the caches, which point into `units` and may outlive the code.
pub struct Linked {
    pub(super) units: Box<[Cell<u16>]>,
    pub(super) handlers: Box<[Handler]>,
    pub(super) positions: Box<[Position]>,
    pub coroutine: Option<Register>,
    pub variables: Box<[(Register, Text)]>,
    /// Each statement's source offset, and how often it ran.
    pub coverage: Box<[(u32, Cell<u64>)]>,
    pub frames: RefCell<FrameCache>,
    /// The `Caches::epoch` in which the caches last took a share.
    pub(super) shared_in: Cell<u64>,
}

impl Linked {
    pub fn unit_count(&self) -> usize {
        self.units.len()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Linked>()
            + size_of_val(&*self.units)
            + size_of_val(&*self.handlers)
            + size_of_val(&*self.positions)
            + size_of_val(&*self.variables)
            + size_of_val(&*self.coverage)
    }
}

impl Payload for CodeData {
    const NAME: &'static str = "system / Code";

    fn outside_bytes(&self) -> usize {
        let unlinked = self.inspect_unlinked_body(unlinked_bytes).unwrap_or(0);
        // Each function of a script counts an equal share of its source.
        (size_of::<Script>() + self.script.source.len()) / Rc::strong_count(&self.script)
            + size_of_val(&*self.info.captures)
            + self.linked().map_or(unlinked, |linked| linked.bytes())
    }
}

fn unlinked_bytes(body: &Body) -> usize {
    match body {
        Body::Compiled(code) => {
            size_of_val(&**code)
                + size_of_val(&*code.units)
                + size_of_val(&*code.positions)
                + size_of_val(&*code.constants)
        }
        Body::Deferred(deferred) => size_of_val(&**deferred),
    }
}

impl CodeData {
    /// `None` until the first call.
    #[inline(always)]
    pub fn linked(&self) -> Option<&Rc<Linked>> {
        self.linked.get()
    }

    pub fn inspect_unlinked_body<T>(&self, inspect: impl FnOnce(&Body) -> T) -> Option<T> {
        let body = self.body.take();
        let result = body.as_ref().map(inspect);
        self.body.set(body);
        result
    }

    /// Only once it is linked.
    #[inline(always)]
    pub(super) fn register_count(&self) -> usize {
        self.frame_bytes.get() / 8
    }

    #[inline]
    pub(super) fn offset_of(&self, pc: Pc) -> u32 {
        ((pc.0 as usize).wrapping_sub(self.entry.get().0 as usize) / 2) as u32
    }

    /// Its own name, or else the one inferred for it.
    pub fn name(&self) -> &Text {
        self.info.inferred_name.as_ref().unwrap_or(&self.info.name)
    }

    /// The place in the source of the instruction that has the unit at `offset`.
    pub fn source_offset(&self, offset: u32) -> u32 {
        let positions = self.linked().map_or(&[][..], |linked| &linked.positions);
        let before = &positions[..positions.partition_point(|position| position.offset <= offset)];
        before.last().map_or(self.info.position, |position| position.source)
    }
}

impl<'h> Code<'h> {
    /// Only once it is linked, and only for an index that the compiler wrote.
    #[inline(always)]
    pub(super) fn constant(self, index: u32) -> Raw<'h> {
        // SAFETY: linking stored a list with an item for each constant.
        unsafe { List::from_bits(self.references().get().bits()).field_unchecked(index as usize).get() }
    }
}

impl Heap {
    pub fn new_function_id(&self) -> FunctionId {
        FunctionId(self.function_ids.replace(self.function_ids.get().saturating_add(1)))
    }

    pub fn new_code(&self, function: Function, script: &Rc<Script>) -> Code<'_> {
        let Function { info, body } = function;
        let closure_header = self
            .intrinsics
            .closure_header(info.kind, self)
            .with_words(Closure::FIRST_CAPTURE_WORD + info.captures.len());
        let data = CodeData {
            frame_bytes: Cell::new(UNLINKED_FRAME_BYTES),
            entry: Cell::new(Pc::NONE),
            object_entry: Cell::new(Pc::NONE),
            uncleared_from: Cell::new(0),
            first_variable: Cell::new(0),
            cleared_registers: Cell::new(0),
            calls: Cell::new(0),
            loops: Cell::new(0),
            closure_header,
            info,
            id: self.new_function_id(),
            script: Rc::clone(script),
            body: Cell::new(Some(body)),
            linked: OnceCell::new(),
        };
        External::new(data, self)
    }

    /// `capture` gives each of the code's captures by its index.
    pub fn new_closure<'h>(&'h self, code: Code<'h>, capture: impl FnMut(usize) -> Raw<'h>) -> Closure<'h> {
        Closure::new(code.get().closure_header, code, capture, self)
    }
}
