//! Turns a graph into machine code: its blocks, its exits, and the records that describe them.
use super::assembler::{Width::*, *};
use super::values::slot;
use super::{FIRST_FLOAT, GENERAL, NUMBERS, SAVED_FLOATS, SAVED_WORDS};
use crate::agent::Agent;
use crate::code::CodeData;
use crate::gc::Raw;
use crate::jit::allocate::{Allocation, Location};
use crate::jit::ir::{Graph, NodeId, Op, Repr};
use crate::jit::runtime::{self, THROWN};
use crate::jit::unit::{Record, Records, Source, Unit};
use std::rc::Rc;

/// What the code will run in.
pub struct Surroundings<'a> {
    pub agent: &'a Agent,
    pub vm: usize,
    /// The code of the function, if it is compiled from its start and may be called directly.
    pub callable: Option<&'a CodeData>,
    pub call_counter: Option<usize>,
    pub countdown: usize,
    /// For the stress mode, since addresses are usually near the VM.
    pub assumes_far_addresses: bool,
}

pub struct Assembled {
    pub code: Vec<u8>,
    pub call_entry: usize,
    pub started_entry: usize,
    pub records: Records,
}

/// The routines that the code of a unit shares. Each is emitted if it is used.
#[derive(Clone, Copy)]
pub enum Routine {
    /// Calls the function in `RDX` with `RAX`, `RCX`, the VM and the saved registers.
    Helper,
    /// `Helper`, with the unit in `RCX` and every register saved.
    Service,
    /// Exits with the record in `RAX`.
    Exit,
    GeneralCall,
    FinishCall,
    /// Returns `RAX` from the compiled function.
    Leave,
}

pub struct Emitter<'a> {
    pub asm: Assembler,
    pub graph: &'a Graph,
    pub allocation: &'a Allocation,
    pub unit: &'a Unit,
    pub surroundings: &'a Surroundings<'a>,
    pub routines: [Option<Label>; 6],
    blocks: Vec<Label>,
    records: Records,
    /// These two are by snapshot.
    record_indices: Vec<Option<u32>>,
    exits: Vec<Option<Label>>,
    /// By node.
    constant_indices: Vec<Option<u16>>,
}

pub fn assemble(graph: &Graph, allocation: &Allocation, unit: &Unit, surroundings: &Surroundings) -> Assembled {
    let mut asm = Assembler::default();
    let mut emitter = Emitter {
        blocks: graph.blocks.iter().map(|_| asm.label()).collect(),
        asm,
        graph,
        allocation,
        unit,
        surroundings,
        routines: [None; _],
        records: Records::default(),
        record_indices: vec![None; graph.snapshots.len()],
        exits: vec![None; graph.snapshots.len()],
        constant_indices: vec![None; graph.nodes.len()],
    };
    let entries = emitter.entries();
    emitter.blocks();
    emitter.asm.set_section(1);
    for snapshot in 0..graph.snapshots.len() {
        if let Some(label) = emitter.exits[snapshot] {
            let (record, exit) = (emitter.record(snapshot as u32), emitter.routine(Routine::Exit));
            emitter.asm.bind(label);
            emitter.asm.mov_bits(RAX, record.into());
            emitter.asm.jump(exit);
        }
    }
    emitter.emit_routines();
    let (code, [call_entry, started_entry]) = emitter.asm.finish(entries);
    let mut records = emitter.records;
    records.records.shrink_to_fit();
    records.stores.shrink_to_fit();
    Assembled { code, call_entry, started_entry, records }
}

impl Emitter<'_> {
    pub fn routine(&mut self, routine: Routine) -> Label {
        *self.routines[routine as usize].get_or_insert_with(|| self.asm.label())
    }

    /// Emits code that rarely runs, away from the rest, and returns its start. It must end with a jump.
    pub fn cold(&mut self, emit: impl FnOnce(&mut Self)) -> Label {
        let section = self.asm.section();
        self.asm.set_section(section + 1);
        let start = self.asm.here();
        emit(self);
        self.asm.set_section(section);
        start
    }

    /// Runs cold code if the flags meet the condition, and then goes on from the label that this returns.
    pub fn detour(&mut self, cc: Cc, emit: impl FnOnce(&mut Self)) -> Label {
        let back = self.asm.label();
        let start = self.cold(|this| {
            emit(this);
            this.asm.jump(back);
        });
        self.asm.jump_if(cc, start);
        back
    }

    /// `detour`, which comes back to here.
    pub fn detour_here(&mut self, cc: Cc, emit: impl FnOnce(&mut Self)) {
        let back = self.detour(cc, emit);
        self.asm.bind(back);
    }

    pub fn exit_of(&mut self, node: NodeId) -> Label {
        let snapshot = self.graph[node].snapshot.expect("a node that exits has a snapshot");
        *self.exits[snapshot as usize].get_or_insert_with(|| self.asm.label())
    }

    pub fn exit_if(&mut self, cc: Cc, node: NodeId) {
        let exit = self.exit_of(node);
        self.asm.jump_if(cc, exit);
    }

    /// Calls a function of `helpers` with `RAX` and `RCX`. Only the scratch registers change.
    pub fn call_helper(&mut self, function: *const ()) {
        self.call_routine(Routine::Helper, function);
    }

    pub fn call_routine(&mut self, routine: Routine, function: *const ()) {
        let routine = self.routine(routine);
        self.asm.mov_bits(RDX, function.expose_provenance() as u64);
        self.asm.call(routine);
    }

    /// Returns from the compiled function if `RAX` holds a signal.
    pub fn leave_on_signal(&mut self) {
        let leave = self.routine(Routine::Leave);
        self.asm.cmp(B64, RAX, THROWN as i32);
        self.asm.jump_if(Cc::BELOW_OR_EQUAL, leave);
    }

    fn saved_word(&self, value: NodeId) -> u16 {
        match self.location(value) {
            Location::General(index) => GENERAL[usize::from(index)].0.into(),
            Location::Float(index) => SAVED_FLOATS as u16 + u16::from(FIRST_FLOAT + index),
            Location::Spill(word) => SAVED_WORDS as u16 + 1 + word,
            Location::None => unreachable!("a value in use has a location"),
        }
    }

    fn source(&mut self, value: NodeId) -> Source {
        match (self.graph[value].op, self.graph[value].repr) {
            (Op::Constant(_), _) => Source::Constant(*self.constant_indices[value.index()].get_or_insert_with(|| {
                self.records.constants.push(self.graph[value].boxed_constant().unwrap_or(Raw::UNDEFINED.bits()));
                self.records.constants.len() as u16 - 1
            })),
            (Op::Cell(index), _) => Source::Cell(index as u16),
            (Op::Caller(frame), _) => Source::Caller(frame as i16),
            (_, Repr::Int) => Source::Int(self.saved_word(value)),
            (_, Repr::Float) => Source::Float(self.saved_word(value)),
            _ => Source::Tagged(self.saved_word(value)),
        }
    }

    fn record(&mut self, index: u32) -> u32 {
        if let Some(known) = self.record_indices[index as usize] {
            return known;
        }
        let (snapshot, start) = (&self.graph.snapshots[index as usize], self.records.stores.len() as u32);
        for &(slot, value) in &snapshot.stores {
            let source = self.source(value);
            self.records.stores.push((slot as i16, source));
        }
        let function = self.unit.functions.iter().position(|it| Rc::ptr_eq(it, &snapshot.function));
        self.records.records.push(Record {
            purpose: snapshot.purpose,
            frame: snapshot.frame as i16,
            pc: snapshot.function.bytecode.pc(snapshot.index),
            stores: start..self.records.stores.len() as u32,
            function: function.expect("a unit lists its functions") as u16,
            index: snapshot.index as u16,
            version: snapshot.function.sites[snapshot.index].version.get(),
            exits: 0.into(),
        });
        *self.record_indices[index as usize].insert(self.records.records.len() as u32 - 1)
    }

    /// The first block from here on that has any code.
    fn skip_empty(&self, mut index: usize) -> usize {
        // A loop has a poll, so this ends.
        loop {
            let block = &self.graph.blocks[index];
            let is_empty = block.nodes.len() == 1 && self.graph[block.nodes[0]].op == Op::Jump;
            if !is_empty || block.moves.iter().any(|&it| self.needs_move(it)) {
                return index;
            }
            index = block.successors[0];
        }
    }

    /// A block that only exits is its exit's label.
    fn only_exit(&self, index: usize) -> Option<NodeId> {
        self.graph.blocks[index].nodes.first().copied().filter(|&node| index != 0 && self.graph[node].op == Op::Exit)
    }

    fn label_of(&mut self, index: usize) -> Label {
        let index = self.skip_empty(index);
        self.only_exit(index).map_or(self.blocks[index], |exit| self.exit_of(exit))
    }

    fn blocks(&mut self) {
        for is_cold in [false, true] {
            let has_code =
                |&index: &usize| index == 0 || self.skip_empty(index) == index && self.only_exit(index).is_none();
            let in_section =
                self.graph.layout.iter().copied().filter(|&it| (self.graph.blocks[it].is_cold && it != 0) == is_cold);
            let order: Vec<usize> = in_section.filter(has_code).collect();
            for (position, &index) in order.iter().enumerate() {
                self.asm.bind(self.blocks[index]);
                let (last, nodes) = self.graph.blocks[index].nodes.split_last().expect("a block has an end");
                nodes.iter().for_each(|&node| self.node(node));
                self.end_block(index, *last, order.get(position + 1).map(|&next| self.blocks[next]));
            }
        }
    }

    fn end_block(&mut self, index: usize, last: NodeId, following: Option<Label>) {
        let (block, node) = (&self.graph.blocks[index], &self.graph[last]);
        let targets: Vec<Label> = block.successors.iter().map(|&next| self.label_of(next)).collect();
        let next = match node.op {
            Op::Jump => {
                self.move_to_phis(&block.moves);
                targets[0]
            }
            Op::Branch(condition) => {
                let falls_if_true = Some(targets[0]) == following;
                self.jump_on(condition, last, !falls_if_true, targets[usize::from(falls_if_true)]);
                targets[usize::from(!falls_if_true)]
            }
            Op::Switch(low) => return self.switch(node.inputs[0], low, &targets),
            Op::Return => {
                self.tag(node.inputs[0], RAX);
                return self.leave();
            }
            _ => self.exit_of(last),
        };
        if Some(next) != following {
            self.asm.jump(next);
        }
    }

    fn switch(&mut self, value: NodeId, low: i32, targets: &[Label]) {
        let (&otherwise, cases) = targets.split_last().expect("a switch has a default");
        let value = self.general(value, RAX);
        self.asm.lea(B32, RAX, value.at(low.wrapping_neg()));
        self.asm.cmp(B32, RAX, cases.len() as i32);
        self.asm.jump_if(Cc::ABOVE_OR_EQUAL, otherwise);
        let table = self.cold(|this| cases.iter().for_each(|&case| this.asm.distance_to(case)));
        self.asm.lea_label(RCX, table);
        self.asm.lea(B64, RCX, RCX.indexed(RAX, 4, 4));
        self.asm.extend(B32, true, RAX, RCX.at(-4));
        self.asm.alu(Alu::Add, B64, RAX, RCX);
        self.asm.jump_to(RAX);
    }

    /// Compares half of the interrupt word with zero. The requests are at offset 0, and the ticks at 4.
    fn test_interrupts(&mut self, offset: usize) {
        let half = self.absolute(self.surroundings.agent.interrupts.word_address() + offset, RAX);
        // The tag's low half is zero. With a register in place of an immediate, the processor fuses this with the jump.
        self.asm.cmp(B32, half, NUMBERS);
    }

    fn poll(&mut self, id: NodeId) {
        let record = self.record(self.graph[id].snapshot.expect("a poll has a snapshot"));
        let may_move =
            |value: &&NodeId| self.graph[**value].repr == Repr::Tagged && self.graph[**value].result_type.may_be_cell();
        let words = self.allocation.live_across(id).filter(may_move).map(|&value| self.saved_word(value)).collect();
        self.records.roots.push((record, words));
        self.test_interrupts(0);
        self.detour_here(Cc::NOT_EQUAL, |this| {
            this.asm.mov_bits(RAX, this.records.roots.len() as u64 - 1);
            this.call_routine(Routine::Service, runtime::poll as _);
            this.leave_on_signal();
        });
    }

    fn sample(&mut self, id: NodeId) {
        let record = self.record(self.graph[id].snapshot.expect("a sample has a snapshot"));
        let native = self.graph[id]
            .inputs()
            .find_map(|it| if let Op::Cell(index) = self.graph[it].op { Some(index + 1) } else { None });
        self.test_interrupts(4);
        self.detour_here(Cc::NOT_EQUAL, |this| {
            this.asm.mov_bits(RAX, u64::from(native.unwrap_or(0)) << 32 | u64::from(record));
            this.call_routine(Routine::Service, runtime::sample as _);
        });
    }

    fn node(&mut self, id: NodeId) {
        let node = &self.graph[id];
        let [a, b, _] = node.inputs;
        match node.op {
            Op::LoadSlot(index) => self.load(id, slot(index)),
            Op::StoreSlot(index) => self.store_slot(index, a),
            Op::Load(offset, _) => {
                let cell = self.general(a, RAX);
                self.load(id, cell.at(offset));
            }
            Op::Store { offset, has_barrier } => {
                let cell = self.general(a, RAX);
                self.store(cell.at(offset), b, has_barrier);
            }
            Op::LoadElement => {
                let item = self.item(a, b);
                self.load(id, item);
            }
            Op::StoreElement { has_barrier } => self.store_element(node.inputs, has_barrier),
            Op::LoadAbsolute(address) => {
                let word = self.absolute(address, RAX);
                self.load(id, word);
            }
            Op::StoreAbsolute(address) => {
                let word = self.absolute(address, RAX);
                self.store(word, a, false);
            }
            Op::Count(address, amount) => self.count(address, amount),
            Op::LoadFromTable(start) => self.load_from_table(id, start),
            Op::Allocate(header, tag) => self.allocate(id, header, tag),
            Op::Tag => {
                let to = self.target(id);
                self.tag(a, to);
                self.set_result(id, to);
            }
            Op::TagNumber => self.tag_number(id),
            Op::ToInt => self.convert_to_int(id),
            Op::ToFloat(takes_oddballs) => self.convert_to_float(id, takes_oddballs),
            Op::Truncate(takes_oddballs) => self.truncate(id, takes_oddballs),
            Op::UnsignedToFloat => {
                let (int, to) = (self.general(a, RAX), self.float_target(id));
                self.asm.int_to_float(B64, to, int);
                self.set_float_result(id, to);
            }
            Op::Int(op) => self.int_operation(id, op),
            Op::Float(op) => self.float_operation(id, op),
            Op::Formula(function) => self.formula(id, function),
            Op::TypedLength(size) => self.typed_length(id, size),
            Op::TypedData => self.typed_data(id),
            Op::LoadTyped(element) => self.load_typed(id, element),
            Op::StoreTyped(element) => self.store_typed(id, element),
            Op::CharCode => self.char_code(id),
            Op::LoadNamed(atom) => self.load_named(id, atom),
            Op::InheritsFrom => self.inherits_from(id),
            Op::Guard(condition, outcome) => {
                let exit = self.exit_of(id);
                self.jump_on(condition, id, !outcome, exit);
            }
            Op::Test(condition, outcome) => self.test(id, condition, outcome),
            Op::Helper(helper) => {
                node.inputs().zip([RAX, RCX]).for_each(|(input, register)| self.load_into(register, input));
                self.call_helper(helper.address());
                self.asm.mov(if node.repr == Repr::Int { B32 } else { B64 }, RAX, RAX);
                self.set_result(id, RAX);
            }
            Op::Poll => self.poll(id),
            Op::Sample => self.sample(id),
            Op::SaveStep { frame, pc } => self.save_step(frame, pc),
            Op::NewTarget => self.new_target(id),
            Op::Call { frame, callee, constructs } => self.call(id, frame, callee, constructs),
            Op::Execute { frame, pc, opcode } => self.execute(id, frame, pc, opcode),
            other => unreachable!("{other:?} is in the middle of no block"),
        }
    }
}
