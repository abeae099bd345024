//! A function's bytecode and metadata. It lives in a cell, so that it is collected with its last closure.
#[cfg(feature = "profiler")]
use super::positions::PositionCache;
use super::{Closure, Pc, Script};
use crate::cells::{Kind, ObjectHeader};
use crate::gc::{External, Header, Heap, List, Payload, Raw, Word};
use easy_ext::ext;
use pellucid_lang::bytecode::{
    self, Body, CoveragePoint, Deferred, Function, FunctionInfo, Handler, Instruction, Opcode, Position, Register,
    Text, op,
};
use pellucid_profiler::FunctionId;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

/// The index of a realm within its agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RealmId(pub u32);

/// What code needs from its realm.
#[derive(Clone, Copy)]
pub struct RealmLinks {
    pub id: RealmId,
    pub closure_header: ObjectHeader<'static>,
    pub array_header: ObjectHeader<'static>,
}

/// The cell that holds a function's code. Once the code is prepared, its scanned word holds the constants.
pub type Code<'h> = External<'h, CodeData>;

/// The compiler tier adds this to the opcode of an instruction that it wants to see before it runs.
pub const WATCHED: u16 = if cfg!(jit) { 1 << 9 } else { 0 };

/// The frame size of code that is not prepared yet. It always fails the stack check, so the first call takes the slow
/// path, which prepares the code.
const UNPREPARED_FRAME_BYTES: usize = 1 << 40;

/// A function's code. The fields that a call reads come first, to share a cache line.
#[repr(C)]
pub struct CodeData {
    frame_bytes: Cell<usize>,
    entry: Cell<Pc>,
    /// The entry point when `this` is an object, which skips `CoerceThis`.
    object_entry: Cell<Pc>,
    /// With this many arguments or more, no register needs clearing.
    uncleared_from: Cell<u32>,
    first_variable: Cell<u16>,
    cleared_registers: Cell<u16>,
    /// This count, `loops` and `cost` are the interpreter's. `counts` adds those of machine code.
    pub calls: Cell<u64>,
    /// How many times its loop bodies have been entered.
    pub loops: Cell<u64>,
    #[cfg(jit)]
    pub tier: Tier,
    /// The header of its closures.
    pub(super) closure_header: Header,
    /// The header of its array literals.
    pub array_header: ObjectHeader<'static>,
    pub realm: RealmId,
    /// The exact cost in grains, apart from the first run of instructions in each call.
    pub cost: Cell<u64>,
    pub info: FunctionInfo,
    pub id: FunctionId,
    pub script: Rc<Script>,
    body: Cell<Option<Body>>,
    prepared: OnceCell<Rc<PreparedCode>>,
}

/// What the compiler tier keeps in a function. Each address is 0 until it has one.
#[derive(Default)]
pub struct Tier {
    /// The machine code that takes a frame which has not started.
    pub call_entry: Cell<usize>,
    /// The machine code that takes a frame which is at `CodeData::object_entry`.
    pub started_entry: Cell<usize>,
    pub feedback: Cell<usize>,
    /// The calls and iterations that it has made without feedback.
    pub heat: Cell<u32>,
    /// So many more of its calls have been counted already, and need not be looked at.
    pub unobserved_calls: Cell<u16>,
    /// The same for the iterations of one loop, which starts at this address.
    pub unobserved_iterations: Cell<(usize, u16)>,
    pub is_too_large: Cell<bool>,
}

/// Bytecode that is ready to run. It is shared with the caches, which point into `units` and may outlive the code.
pub struct PreparedCode {
    pub(super) units: Box<[Cell<u16>]>,
    pub handlers: Box<[Handler]>,
    positions: Box<[Position]>,
    pub coroutine: Option<Register>,
    pub variables: Box<[bytecode::LocalVariable]>,
    /// Each statement, branch and function, and how often it ran.
    pub coverage: Box<[(CoveragePoint, Cell<u64>)]>,
    /// The calls, loops and cost that machine code has counted, at an address that stays.
    pub compiled_counts: [Cell<u64>; 3],
    /// Made only when the exact cost is counted.
    pub run_prices: OnceCell<RunPrices>,
    #[cfg(feature = "profiler")]
    pub(super) position_cache: RefCell<PositionCache>,
    /// The `Caches::epoch` in which this was last added to `Caches::owners`.
    pub(super) shared_in: Cell<u64>,
}

/// What it costs to run straight on from each instruction, up to and including the next jump.
pub struct RunPrices {
    /// In grains, by the instruction's offset.
    pub grains: Box<[u32]>,
    /// The library's work is charged to the function that asked for it.
    pub is_library: bool,
    /// The number of calls whose first run has been taken from the budget.
    pub paid_calls: Cell<u64>,
}

impl PreparedCode {
    fn new(compiled: bytecode::Code) -> PreparedCode {
        PreparedCode {
            units: compiled.units.into_iter().map(Cell::new).collect(),
            handlers: compiled.handlers.into(),
            positions: compiled.positions.into(),
            coroutine: compiled.coroutine,
            variables: compiled.variables.into(),
            coverage: compiled.coverage.into_iter().map(|point| (point, Cell::new(0))).collect(),
            compiled_counts: Default::default(),
            run_prices: OnceCell::new(),
            #[cfg(feature = "profiler")]
            position_cache: RefCell::default(),
            shared_in: Cell::new(0),
        }
    }

    pub fn unit(&self, offset: usize) -> Option<u16> {
        self.units.get(offset).map(Cell::get)
    }

    /// # Safety
    /// An instruction without a breakpoint must start at `offset`.
    pub unsafe fn set_watched(&self, offset: usize, is_watched: bool) {
        self.units[offset].update(|unit| if is_watched { unit | WATCHED } else { unit & !WATCHED });
    }

    pub fn pc_at(&self, offset: usize) -> Pc {
        Pc(self.units.as_ptr().cast()).plus(offset)
    }

    pub fn unit_count(&self) -> usize {
        self.units.len()
    }

    fn bytes(&self) -> usize {
        size_of::<PreparedCode>()
            + size_of_val(&*self.units)
            + size_of_val(&*self.handlers)
            + size_of_val(&*self.positions)
            + size_of_val(&*self.variables)
            + size_of_val(&*self.coverage)
    }
}

impl Payload for CodeData {
    const NAME: &'static str = "system / Code";
    const GUARDS_REFERENCES: bool = true;

    fn external_bytes(&self) -> usize {
        let unprepared = self.inspect_unprepared_body(unlinked_bytes).unwrap_or(0);
        // Each function of a script counts an equal share of its source.
        (size_of::<Script>() + self.script.source.len()) / Rc::strong_count(&self.script)
            + size_of_val(&*self.info.captures)
            + self.prepared().map_or(unprepared, |prepared| prepared.bytes())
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
    pub fn prepared(&self) -> Option<&Rc<PreparedCode>> {
        self.prepared.get()
    }

    /// Takes the body in order to prepare it, and has `compile` compile it if that was deferred. If that fails, the body
    /// stays, since a later attempt may succeed.
    pub fn take_body<E>(
        &self,
        compile: impl FnOnce(&Arc<Deferred>) -> Result<Arc<bytecode::Code>, E>,
    ) -> Option<Result<Arc<bytecode::Code>, E>> {
        Some(match self.body.take()? {
            Body::Compiled(compiled) => Ok(compiled),
            Body::Deferred(ref deferred) if let Some(shared) = deferred.shared_code() => Ok(Arc::clone(shared)),
            Body::Deferred(deferred) => {
                compile(&deferred).inspect_err(|_| self.body.set(Some(Body::Deferred(deferred))))
            }
        })
    }

    #[inline(always)]
    pub fn frame_bytes(&self) -> usize {
        self.frame_bytes.get()
    }

    #[inline(always)]
    pub fn entry(&self) -> Pc {
        self.entry.get()
    }

    #[inline(always)]
    pub fn object_entry(&self) -> Pc {
        self.object_entry.get()
    }

    /// The first register after `this` and the parameters.
    #[inline(always)]
    pub fn first_variable(&self) -> usize {
        self.first_variable.get().into()
    }

    /// The registers that a call with this many arguments must set to undefined, if there may be any.
    #[inline(always)]
    pub fn registers_to_clear(&self, argument_count: usize) -> Option<std::ops::Range<usize>> {
        if argument_count < self.uncleared_from.get() as usize {
            Some((argument_count + 1).min(self.first_variable())..self.cleared_registers.get().into())
        } else {
            None
        }
    }

    /// The register of the function's `arguments` object, if it makes one.
    pub fn arguments_register(&self) -> Option<usize> {
        let start = self.offset_of(self.object_entry()) as usize;
        let units = self.prepared()?.units.get(start..start + op::NewArguments::UNITS)?;
        let units: Vec<u16> = units.iter().map(Cell::get).collect();
        (units[0] & !WATCHED == Opcode::NewArguments as u16).then(|| op::NewArguments::read(&units).dst.0.into())
    }

    pub fn inspect_unprepared_body<T>(&self, inspect: impl FnOnce(&Body) -> T) -> Option<T> {
        let body = self.body.take();
        let result = body.as_ref().map(inspect);
        self.body.set(body);
        result
    }

    /// Valid only once the code is prepared.
    #[inline(always)]
    pub fn register_count(&self) -> usize {
        self.frame_bytes.get() / 8
    }

    #[inline]
    pub fn offset_of(&self, pc: Pc) -> u32 {
        ((pc.0 as usize).wrapping_sub(self.entry.get().0 as usize) / 2) as u32
    }

    /// The calls, the loops and `cost`, from both tiers.
    pub fn counts(&self) -> [u64; 3] {
        let compiled = |index: usize| self.prepared().map_or(0, |prepared| prepared.compiled_counts[index].get());
        [self.calls.get() + compiled(0), self.loops.get() + compiled(1), self.cost.get().wrapping_add(compiled(2))]
    }

    pub fn set_counts(&self, counts: [u64; 3]) {
        self.prepared().iter().flat_map(|prepared| &prepared.compiled_counts).for_each(|count| count.set(0));
        [&self.calls, &self.loops, &self.cost].into_iter().zip(counts).for_each(|(counter, count)| counter.set(count));
    }

    /// The whole exact cost in grains. It wraps around, and only differences mean anything.
    pub fn total_cost(&self) -> u64 {
        let first_run = self.prepared().and_then(|prepared| prepared.run_prices.get()?.grains.first().copied());
        let [calls, _, cost] = self.counts();
        cost.wrapping_add(calls.wrapping_mul(first_run.unwrap_or(0).into()))
    }

    /// Its own name, or else the one inferred for it.
    pub fn name(&self) -> &Text {
        self.info.inferred_name.as_ref().unwrap_or(&self.info.name)
    }

    /// The source offset of the instruction that contains the bytecode unit at `offset`.
    pub fn source_offset(&self, offset: u32) -> u32 {
        let positions = self.prepared().map_or(&[][..], |prepared| &prepared.positions);
        let before = &positions[..positions.partition_point(|position| position.offset <= offset)];
        before.last().map_or(self.info.position, |position| position.source)
    }
}

#[ext(CodeCell)]
pub impl<'h> Code<'h> {
    fn create(function: Function, id: FunctionId, script: &Rc<Script>, realm: RealmLinks, heap: &'h Heap) -> Self {
        let (info, body) = function.into_parts();
        let RealmLinks { closure_header, array_header, .. } = realm;
        assert!(closure_header.kind() <= Kind::ClassConstructor && array_header.kind() == Kind::ArrayObject);
        assert!(array_header.words() == Kind::ArrayObject.first_inline_word());
        let data = CodeData {
            frame_bytes: Cell::new(UNPREPARED_FRAME_BYTES),
            entry: Cell::new(Pc::NONE),
            object_entry: Cell::new(Pc::NONE),
            uncleared_from: Cell::new(0),
            first_variable: Cell::new(0),
            cleared_registers: Cell::new(0),
            calls: Cell::new(0),
            loops: Cell::new(0),
            #[cfg(jit)]
            tier: Tier::default(),
            cost: Cell::new(0),
            closure_header: Header(closure_header.bits()).with_words(Closure::FIRST_CAPTURE_WORD + info.captures.len()),
            array_header,
            realm: realm.id,
            info,
            id,
            script: Rc::clone(script),
            body: Cell::new(Some(body)),
            prepared: OnceCell::new(),
        };
        External::new(data, heap)
    }

    /// Makes the code ready to run.
    ///
    /// # Safety
    /// `compiled` must be this code's own body, with its names resolved, and `constants` must be its constants.
    unsafe fn finish_preparing(self, compiled: bytecode::Code, constants: List<'h>, heap: &'h Heap) {
        let (data, bytecode::Code { units, first_variable, cleared_registers, .. }) = (self.get(), &compiled);
        let prologue = if units[0] == Opcode::CoerceThis as u16 { Opcode::CoerceThis.units() } else { 0 };
        data.first_variable.set(*first_variable);
        data.cleared_registers.set(*cleared_registers);
        let clears_variables = cleared_registers > first_variable;
        data.uncleared_from.set(if clears_variables { u32::MAX } else { cleared_registers.saturating_sub(1).into() });
        data.frame_bytes.set(8 * usize::from(compiled.register_count.max(*cleared_registers).max(1)));
        let prepared = data.prepared.get_or_init(|| Rc::new(PreparedCode::new(compiled)));
        heap.note_external_bytes(prepared.bytes());
        data.entry.set(Pc(prepared.units.as_ptr().cast()));
        data.object_entry.set(data.entry.get().plus(prologue));
        // SAFETY: passed on from the caller.
        unsafe { self.guarded_references() }.set(constants.raw(), heap);
    }

    /// A constant of prepared code.
    fn constant(self, index: bytecode::ConstantIndex) -> Raw<'h> {
        // SAFETY: the word is only read, and the list does not escape.
        unsafe { self.guarded_references() }.get().expect::<List>().get(index.0 as usize)
    }

    /// # Safety
    /// The code must be prepared, and have this constant.
    #[inline(always)]
    unsafe fn constant_unchecked(self, index: bytecode::ConstantIndex) -> Raw<'h> {
        // SAFETY: preparing stored a list with an item for each constant.
        unsafe { List::from_bits(self.guarded_references().get().bits()).field_unchecked(index.0 as usize).get() }
    }
}
