//! Emits the code of a regular expression, straight from its instructions. Each does what `Matcher::attempt` does.
use super::assembler::{Width::*, *};
use crate::jit::regexp::{Assist, Context, FAILED, STOPPED};
use crate::regexp::{POLL_INTERVAL, SKIPPED_PER_STEP, UNSET, backtrack_cost};
use pellucid_lang::regexp::Program;
use pellucid_lang::regexp::program::{Assertion, ClassIndex, Filter, FilterIndex, Needles, Op, Register, Span};
use std::mem::offset_of;

const CONTEXT: Reg = RDI;
const INPUT: Reg = RSI;
const LENGTH: Reg = R8;
const POSITION: Reg = R9;
const TOP: Reg = R10;
const STEPS: Reg = R11;
const REGISTERS: Reg = RBX;
const TABLES: Reg = RBP;

const ENTRY_BYTES: i32 = 16;
/// Eight sets share a table, with a bit each.
const TABLE_BYTES: usize = Filter::END + 1;
const MAX_INLINE_RANGES: usize = 6;
/// This counts instructions, literal units and cleared registers.
const MAX_SIZE: usize = 4000;
/// No input is this long.
const MAX_COUNT: u32 = 1 << 30;

macro_rules! field {
    ($name:ident) => {
        CONTEXT.at(offset_of!(Context, $name) as i32)
    };
}

/// What has a column in the tables.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Set {
    Class(ClassIndex),
    Filter(FilterIndex),
    LineEnds,
    Word { folded: bool },
}

struct PatternEmitter<'a> {
    asm: Assembler,
    program: &'a Program,
    is_wide: bool,
    sets: Vec<Set>,
    ops: Vec<Label>,
    /// Spends the steps of a backtrack, and goes on at `pop`.
    fail: Label,
    pop: Label,
    undo: Label,
    assist: Label,
    finish: Label,
}

/// `None` if the pattern is left to the matcher: it is too large, or has to decode surrogate pairs.
pub fn assemble_pattern(program: &Program, is_wide: bool) -> Option<Vec<u8>> {
    let size_of = |op: &Op| match op {
        Op::Clear { start, end } => end.index() - start.index(),
        Op::Possessive(span) | Op::Greedy(span) | Op::Lazy(span) if span.min >= MAX_COUNT => MAX_SIZE,
        _ => 1,
    };
    if program.code.iter().map(size_of).sum::<usize>() + program.literals.len() >= MAX_SIZE
        || is_wide && program.flags.is_unicode()
    {
        return None;
    }
    let mut asm = Assembler::default();
    let ([fail, pop, undo, assist, finish, tables], ops) =
        (std::array::from_fn(|_| asm.label()), program.code.iter().map(|_| asm.label()).collect());
    let mut emitter = PatternEmitter { asm, program, is_wide, sets: Vec::new(), ops, fail, pop, undo, assist, finish };
    emitter.prologue(tables);
    for (address, op) in program.code.iter().enumerate() {
        emitter.asm.bind(emitter.ops[address]);
        emitter.op(address, op);
    }
    emitter.routines();
    emitter.tables(tables);
    Some(emitter.asm.finish([]).0)
}

impl PatternEmitter<'_> {
    fn cold(&mut self, emit: impl FnOnce(&mut Self)) -> Label {
        let section = self.asm.section();
        self.asm.set_section(section + 1);
        let start = self.asm.here();
        emit(self);
        self.asm.set_section(section);
        start
    }

    fn prologue(&mut self, tables: Label) {
        self.asm.alu(Alu::Sub, B64, RSP, 24);
        self.asm.mov(B64, RSP.at(0), REGISTERS);
        self.asm.mov(B64, RSP.at(8), TABLES);
        self.asm.mov(B64, POSITION, RSI);
        for (to, from) in [
            (INPUT, field!(input)),
            (LENGTH, field!(length)),
            (REGISTERS, field!(registers)),
            (TOP, field!(top)),
            (STEPS, field!(steps)),
        ] {
            self.asm.mov(B64, to, from);
        }
        self.asm.lea_label(TABLES, tables);
        let gives_up = self.cold(|this| {
            this.asm.mov(B64, RAX, FAILED as i32);
            this.asm.jump(this.finish);
        });
        self.asm.lea_label(RAX, gives_up);
        self.asm.mov(B64, TOP.at(0), RAX);
        self.asm.alu(Alu::Add, B64, TOP, ENTRY_BYTES);
    }

    fn routines(&mut self) {
        self.asm.bind(self.fail);
        self.spend(backtrack_cost(self.program) as i32);
        let resume_latest = |asm: &mut Assembler| {
            asm.alu(Alu::Sub, B64, TOP, ENTRY_BYTES);
            asm.jump_to(TOP.at(0));
        };
        self.asm.bind(self.pop);
        resume_latest(&mut self.asm);
        self.asm.bind(self.undo);
        self.undo_entry();
        resume_latest(&mut self.asm);

        // The assist is in `RAX`, with its index in the upper half, and its operand is in `RCX`. Only `RAX` changes.
        self.asm.bind(self.assist);
        let saved = (0..).step_by(8).zip([CONTEXT, INPUT, LENGTH, POSITION, RCX, RDX]);
        self.asm.alu(Alu::Sub, B64, RSP, 56);
        saved.clone().for_each(|(offset, reg)| self.asm.mov(B64, RSP.at(offset), reg));
        self.asm.mov(B64, field!(top), TOP);
        self.asm.mov(B64, field!(steps), STEPS);
        self.asm.mov(B32, RSI, RAX);
        self.asm.mov(B64, RDX, RAX);
        self.asm.shift(Shift::RightUnsigned, B64, RDX, Some(32));
        self.asm.call_to(field!(assist));
        saved.for_each(|(offset, reg)| self.asm.mov(B64, reg, RSP.at(offset)));
        self.asm.alu(Alu::Add, B64, RSP, 56);
        [(TOP, field!(top)), (STEPS, field!(steps)), (REGISTERS, field!(registers))]
            .into_iter()
            .for_each(|(to, from)| self.asm.mov(B64, to, from));
        let stopped = self.asm.label();
        self.asm.cmp(B64, RAX, STOPPED as i32);
        self.asm.jump_if(Cc::EQUAL, stopped);
        self.asm.ret();
        self.asm.bind(stopped);
        self.asm.alu(Alu::Add, B64, RSP, 8);

        self.asm.bind(self.finish);
        self.asm.mov(B64, field!(steps), STEPS);
        self.asm.mov(B64, REGISTERS, RSP.at(0));
        self.asm.mov(B64, TABLES, RSP.at(8));
        self.asm.alu(Alu::Add, B64, RSP, 24);
        self.asm.ret();
    }

    fn tables(&mut self, label: Label) {
        let program = self.program;
        let has = |set: Set, unit: usize| match set {
            Set::Class(class) => unit < Filter::WIDE && program.classes[class.index()].contains(unit as u32),
            Set::Filter(filter) => program.filters[filter.index()].has(unit),
            Set::LineEnds => matches!(unit, 0x0A | 0x0D),
            Set::Word { .. } => u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_alphanumeric() || byte == b'_'),
        };
        let table = |sets: &[Set]| -> [u8; TABLE_BYTES] {
            std::array::from_fn(|unit| sets.iter().rev().fold(0, |bits, &set| bits << 1 | u8::from(has(set, unit))))
        };
        self.asm.set_section(self.asm.section() + 4);
        self.asm.bind(label);
        self.sets.chunks(8).for_each(|sets| self.asm.data(&table(sets)));
    }

    fn call_assist(&mut self, which: Assist, index: usize) {
        self.asm.mov_bits(RAX, (index as u64) << 32 | which as u64);
        self.asm.call(self.assist);
    }

    fn assist_if(&mut self, cc: Cc, which: Assist) {
        let back = self.asm.label();
        let start = self.cold(|this| {
            this.call_assist(which, 0);
            this.asm.jump(back);
        });
        self.asm.jump_if(cc, start);
        self.asm.bind(back);
    }

    fn spend(&mut self, steps: i32) {
        self.asm.alu(Alu::Sub, B64, STEPS, steps);
        self.assist_if(Cc::SIGN, Assist::Poll);
    }

    fn push(&mut self, resume: Label, words: &[Operand]) {
        self.asm.cmp(B64, TOP, field!(limit));
        self.assist_if(Cc::ABOVE_OR_EQUAL, Assist::GrowStack);
        self.asm.lea_label(RAX, resume);
        self.asm.mov(B64, TOP.at(0), RAX);
        (8..).step_by(4).zip(words).for_each(|(offset, &word)| self.asm.mov(B32, TOP.at(offset), word));
        self.asm.alu(Alu::Add, B64, TOP, ENTRY_BYTES);
    }

    fn undo_entry(&mut self) {
        self.asm.mov(B32, RAX, TOP.at(8));
        self.asm.mov(B32, RCX, TOP.at(12));
        self.asm.mov(B32, REGISTERS.indexed(RAX, 4, 0), RCX);
    }

    fn write(&mut self, register: Register, value: Operand) {
        let (word, done) = (word_of(register), self.asm.label());
        self.asm.mov(B32, RDX, word);
        self.asm.cmp(B32, RDX, value);
        self.asm.jump_if(Cc::EQUAL, done);
        self.asm.mov(B32, word, value);
        self.push(self.undo, &[Operand::Imm(register.0 as i32), RDX.into()]);
        self.asm.bind(done);
    }

    fn width(&self) -> (Width, u8) {
        if self.is_wide { (B16, 2) } else { (B8, 1) }
    }

    /// Loads a unit into `RAX`.
    fn load(&mut self, index: Reg, units: i32) {
        let (width, size) = self.width();
        self.asm.extend(width, false, RAX, INPUT.indexed(index, size, units * i32::from(size)));
    }

    /// Sets `EQUAL` unless the table has the entry in `RAX`.
    fn look_up(&mut self, set: Set) {
        let column = self.sets.iter().position(|&known| known == set).unwrap_or_else(|| {
            self.sets.push(set);
            self.sets.len() - 1
        });
        self.asm.test(B8, TABLES.indexed(RAX, 1, (column / 8 * TABLE_BYTES) as i32), 1 << (column % 8));
    }

    /// Jumps unless the unit in `RAX` is in a set other than a filter.
    fn require_member(&mut self, set: Set, otherwise: Label) {
        let member = self.asm.label();
        if self.is_wide {
            let wide = self.cold(|this| this.wide_member(set, member, otherwise));
            self.asm.cmp(B32, RAX, 0xFF);
            self.asm.jump_if(Cc::ABOVE, wide);
        }
        self.look_up(set);
        self.asm.jump_if(Cc::EQUAL, otherwise);
        self.asm.bind(member);
    }

    fn wide_member(&mut self, set: Set, member: Label, otherwise: Label) {
        let ranges: &[(u32, u32)] = match set {
            Set::Class(class) => self.program.classes[class.index()].wide_ranges(),
            Set::LineEnds => &[(0x2028, 0x2029)],
            Set::Word { folded: true } => &[(0x17F, 0x17F), (0x212A, 0x212A)],
            _ => &[],
        };
        match set {
            Set::Class(class) if ranges.len() > MAX_INLINE_RANGES => {
                self.asm.mov(B64, RSP.at(16), RCX);
                self.asm.mov(B32, RCX, RAX);
                self.call_assist(Assist::HasMember, class.index());
                self.asm.mov(B64, RCX, RSP.at(16));
                self.asm.test(B64, RAX, RAX);
                self.asm.jump_if(Cc::EQUAL, member);
            }
            _ => ranges.iter().for_each(|&(first, last)| {
                self.asm.cmp(B32, RAX, first as i32);
                self.asm.jump_if(Cc::BELOW, otherwise);
                self.asm.cmp(B32, RAX, last as i32);
                self.asm.jump_if(Cc::BELOW_OR_EQUAL, member);
            }),
        }
        self.asm.jump(otherwise);
    }

    /// Jumps unless there is a member at the position, or before it.
    fn require_beside(&mut self, set: Set, is_before: bool, at_edge: Label, otherwise: Label) {
        if is_before {
            self.asm.test(B64, POSITION, POSITION)
        } else {
            self.asm.cmp(B64, POSITION, LENGTH)
        }
        self.asm.jump_if(Cc::EQUAL, at_edge);
        self.load(POSITION, -i32::from(is_before));
        self.require_member(set, otherwise);
    }

    /// Loads the entry of a filter for what is at the position into `RAX`. It may change `RCX`.
    fn load_filter_bit(&mut self) {
        let done = self.asm.label();
        self.asm.mov(B32, RAX, Filter::END as i32);
        self.asm.cmp(B64, POSITION, LENGTH);
        self.asm.jump_if(Cc::ABOVE_OR_EQUAL, done);
        self.load(POSITION, 0);
        if self.is_wide {
            self.asm.mov(B32, RCX, Filter::WIDE as i32);
            self.asm.cmp(B32, RAX, RCX);
            self.asm.cmov(Cc::ABOVE, B32, RAX, RCX);
        }
        self.asm.bind(done);
    }

    /// Passes at most `max` members, as `Matcher::run_end` does, and fails unless it has `span.min`. `RDX` is then the
    /// position after those.
    fn run(&mut self, address: usize, span: &Span, max: u32) {
        let [stop, done] = [self.asm.label(), self.asm.label()];
        let uses_memchr = !self.is_wide && !matches!(self.program.classes[span.class.index()].outsiders, Needles::Many);
        // Rust takes over a run that is long enough for a search with `memchr`, or for a poll.
        let long = if uses_memchr { SKIPPED_PER_STEP + 1 } else { POLL_INTERVAL } as u32;
        self.asm.mov(B64, RCX, POSITION);
        self.asm.lea(B64, RDX, POSITION.at(max.min(long) as i32));
        self.asm.cmp(B64, RDX, LENGTH);
        self.asm.cmov(Cc::ABOVE, B64, RDX, LENGTH);
        self.asm.cmp(B64, RCX, RDX);
        self.asm.jump_if(Cc::ABOVE_OR_EQUAL, done);
        let next = self.asm.here();
        self.load(RCX, 0);
        self.require_member(Set::Class(span.class), stop);
        self.asm.alu(Alu::Add, B64, RCX, 1);
        self.asm.cmp(B64, RCX, RDX);
        self.asm.jump_if(Cc::BELOW, next);
        self.asm.bind(stop);
        self.asm.mov(B64, RAX, RCX);
        self.asm.alu(Alu::Sub, B64, RAX, POSITION);
        self.asm.jump_if(Cc::EQUAL, done);
        let in_rust = self.cold(|this| {
            this.asm.mov(B64, RCX, POSITION);
            this.call_assist(Assist::RunEnd, address);
            this.asm.mov(B64, RCX, RAX);
            this.asm.jump(done);
        });
        self.asm.cmp(B32, RAX, long as i32);
        self.asm.jump_if(Cc::ABOVE_OR_EQUAL, in_rust);
        if uses_memchr {
            self.asm.lea(B64, RAX, POSITION.at(1));
            self.asm.cmp(B64, RAX, RDX);
            self.asm.jump_if(Cc::ABOVE_OR_EQUAL, done);
            self.asm.alu(Alu::Sub, B64, STEPS, 1);
        } else {
            self.asm.alu(Alu::Sub, B64, STEPS, RAX);
            self.asm.alu(Alu::Add, B64, STEPS, 1);
        }
        self.asm.bind(done);
        self.asm.lea(B64, RDX, POSITION.at(span.min as i32));
        self.asm.mov(B64, POSITION, RCX);
        self.asm.cmp(B64, POSITION, RDX);
        self.asm.jump_if(Cc::BELOW, self.fail);
    }

    /// Ends a loop where the rest could match, or else jumps to `otherwise`. `RDX` is a greedy loop's floor, and what a
    /// lazy one has to spare.
    fn settle(&mut self, span: &Span, is_greedy: bool, resume: Label, otherwise: Label) {
        let (next, done) = (self.asm.here(), self.asm.label());
        self.load_filter_bit();
        self.look_up(Set::Filter(span.follow));
        let moves = self.cold(|this| {
            if is_greedy {
                this.asm.cmp(B64, POSITION, RDX)
            } else {
                this.asm.test(B32, RDX, RDX)
            }
            this.asm.jump_if(Cc::EQUAL, otherwise);
            this.move_end(span, is_greedy, otherwise);
            this.spend(1);
            this.asm.jump(next);
        });
        self.asm.jump_if(Cc::EQUAL, moves);
        if is_greedy {
            self.asm.cmp(B64, POSITION, RDX)
        } else {
            self.asm.test(B32, RDX, RDX)
        }
        self.asm.jump_if(Cc::EQUAL, done);
        self.push(resume, &[POSITION.into(), RDX.into()]);
        self.asm.bind(done);
    }

    fn move_end(&mut self, span: &Span, is_greedy: bool, otherwise: Label) {
        if is_greedy {
            return self.asm.alu(Alu::Sub, B64, POSITION, 1);
        }
        self.require_beside(Set::Class(span.class), false, otherwise, otherwise);
        self.asm.alu(Alu::Add, B64, POSITION, 1);
        self.asm.alu(Alu::Sub, B32, RDX, 1);
    }

    fn single_loop(&mut self, address: usize, span: &Span, is_greedy: bool) {
        let resume = self.asm.label();
        self.run(address, span, if is_greedy { span.max } else { span.min });
        if !is_greedy {
            self.asm.mov_bits(RDX, (span.max - span.min).into());
        }
        self.settle(span, is_greedy, resume, self.fail);
        self.cold(|this| {
            this.asm.bind(resume);
            this.asm.mov(B32, POSITION, TOP.at(8));
            this.asm.mov(B32, RDX, TOP.at(12));
            this.move_end(span, is_greedy, this.pop);
            this.settle(span, is_greedy, resume, this.pop);
            this.asm.jump(this.ops[address + 1]);
        });
    }

    fn literal(&mut self, units: &[u16]) {
        let (width, size) = self.width();
        if !self.is_wide && units.iter().any(|&unit| unit > 0xFF) {
            return self.asm.jump(self.fail);
        }
        self.asm.lea(B64, RAX, POSITION.at(units.len() as i32));
        self.asm.cmp(B64, RAX, LENGTH);
        self.asm.jump_if(Cc::ABOVE, self.fail);
        for (index, &unit) in (0..).zip(units) {
            self.asm.extend(width, false, RCX, INPUT.indexed(POSITION, size, index * i32::from(size)));
            self.asm.cmp(B32, RCX, i32::from(unit));
            self.asm.jump_if(Cc::NOT_EQUAL, self.fail);
        }
        self.asm.mov(B64, POSITION, RAX);
    }

    fn assertion(&mut self, assertion: Assertion) {
        let holds = self.asm.label();
        match assertion {
            Assertion::InputStart | Assertion::InputEnd => {
                self.asm.cmp(
                    B64,
                    POSITION,
                    if matches!(assertion, Assertion::InputEnd) { LENGTH.into() } else { Operand::Imm(0) },
                );
                self.asm.jump_if(Cc::NOT_EQUAL, self.fail);
            }
            Assertion::LineStart => self.require_beside(Set::LineEnds, true, holds, self.fail),
            Assertion::LineEnd => self.require_beside(Set::LineEnds, false, holds, self.fail),
            Assertion::WordBoundary { negated, folded } => {
                self.asm.mov(B32, RDX, i32::from(negated));
                for is_before in [true, false] {
                    let other = self.asm.label();
                    self.require_beside(Set::Word { folded }, is_before, other, other);
                    self.asm.alu(Alu::Xor, B32, RDX, 1);
                    self.asm.bind(other);
                }
                self.asm.test(B32, RDX, RDX);
                self.asm.jump_if(Cc::EQUAL, self.fail);
            }
        }
        self.asm.bind(holds);
    }

    /// Loads into `RDX` the address of the first entry that a lookaround has pushed.
    fn load_depth(&mut self, state: Register) {
        self.asm.mov(B32, RDX, word_of(state));
        self.asm.alu(Alu::Add, B64, RDX, field!(bottom));
    }

    fn accept_lookaround(&mut self, state: Register) {
        let done = self.asm.label();
        self.load_depth(state);
        self.asm.mov(B64, POSITION, TOP);
        self.asm.mov(B64, TOP, RDX);
        let next = self.asm.here();
        self.asm.cmp(B64, RDX, POSITION);
        self.asm.jump_if(Cc::ABOVE_OR_EQUAL, done);
        self.asm.alu(Alu::Add, B64, RDX, ENTRY_BYTES);
        self.asm.lea_label(RAX, self.undo);
        self.asm.cmp(B64, RAX, RDX.at(-ENTRY_BYTES));
        self.asm.jump_if(Cc::NOT_EQUAL, next);
        self.asm.mov(B64, RCX, RDX.at(8 - ENTRY_BYTES));
        self.asm.mov(B64, TOP.at(0), RAX);
        self.asm.mov(B64, TOP.at(8), RCX);
        self.asm.alu(Alu::Add, B64, TOP, ENTRY_BYTES);
        self.asm.jump(next);
        self.asm.bind(done);
        self.asm.mov(B32, POSITION, word_of(Register(state.0 + 1)));
    }

    fn reject_lookaround(&mut self, state: Register) {
        self.load_depth(state);
        let next = self.asm.here();
        self.asm.cmp(B64, TOP, RDX);
        self.asm.jump_if(Cc::BELOW_OR_EQUAL, self.fail);
        self.asm.alu(Alu::Sub, B64, TOP, ENTRY_BYTES);
        self.asm.lea_label(RAX, self.undo);
        self.asm.cmp(B64, RAX, TOP.at(0));
        self.asm.jump_if(Cc::NOT_EQUAL, next);
        self.undo_entry();
        self.asm.jump(next);
    }

    fn fork(&mut self, filter: FilterIndex, other: Label, other_filter: FilterIndex) {
        let done = self.asm.label();
        self.load_filter_bit();
        self.look_up(Set::Filter(filter));
        let only_other = self.cold(|this| {
            this.look_up(Set::Filter(other_filter));
            this.asm.jump_if(Cc::NOT_EQUAL, other);
            this.asm.jump(this.fail);
        });
        self.asm.jump_if(Cc::EQUAL, only_other);
        self.look_up(Set::Filter(other_filter));
        self.asm.jump_if(Cc::EQUAL, done);
        let resume = self.cold(|this| {
            this.asm.mov(B32, POSITION, TOP.at(8));
            this.asm.jump(other);
        });
        self.push(resume, &[POSITION.into()]);
        self.asm.bind(done);
    }

    fn op(&mut self, address: usize, op: &Op) {
        match *op {
            Op::Unit(unit) => self.literal(&[unit]),
            Op::Literal { start, length } => self.literal(&self.program.literals[start as usize..][..length as usize]),
            Op::Class(class) | Op::ClassBackward(class) => {
                let is_backward = matches!(op, Op::ClassBackward(_));
                self.require_beside(Set::Class(class), is_backward, self.fail, self.fail);
                self.asm.alu(Alu::Add, B64, POSITION, if is_backward { -1 } else { 1 });
            }
            Op::Possessive(ref span) => self.run(address, span, span.max),
            Op::Greedy(ref span) => self.single_loop(address, span, true),
            Op::Lazy(ref span) => self.single_loop(address, span, false),
            Op::Assert(assertion) => self.assertion(assertion),
            Op::BackReference { .. } => {
                self.asm.mov(B64, RCX, POSITION);
                self.call_assist(Assist::BackReference, address);
                self.asm.test(B64, RAX, RAX);
                self.asm.jump_if(Cc::SIGN, self.fail);
                self.asm.mov(B64, POSITION, RAX);
            }
            Op::Fork { filter, other, other_filter } => self.fork(filter, self.ops[other.index()], other_filter),
            Op::Jump(target) => self.asm.jump(self.ops[target.index()]),
            Op::Again(head) => {
                self.spend(backtrack_cost(self.program) as i32);
                self.asm.jump(self.ops[head.index()]);
            }
            Op::Save(register) => self.write(register, POSITION.into()),
            Op::Clear { start, end } => {
                self.asm.alu(Alu::Sub, B64, STEPS, (end.0 - start.0) as i32);
                (start.0..end.0).for_each(|register| self.write(Register(register), Operand::Imm(UNSET as i32)));
            }
            Op::ResetCounter(counter) => self.write(counter, Operand::Imm(0)),
            Op::CheckCounter { counter, min, max, fork_length, exit } => {
                self.asm.cmp(B32, word_of(counter), min as i32);
                self.asm.jump_if(Cc::BELOW, self.ops[address + 1 + usize::from(fork_length)]);
                self.asm.cmp(B32, word_of(counter), max as i32);
                self.asm.jump_if(Cc::ABOVE_OR_EQUAL, self.ops[exit.index()]);
            }
            Op::Increment(counter) => {
                self.asm.mov(B32, RCX, word_of(counter));
                self.asm.alu(Alu::Add, B32, RCX, 1);
                self.asm.cmov(Cc::EQUAL, B32, RCX, word_of(counter));
                self.write(counter, RCX.into());
            }
            Op::CheckProgress { mark, required } => {
                if let Some((counter, min)) = required {
                    self.asm.cmp(B32, word_of(counter), min as i32);
                    self.asm.jump_if(Cc::BELOW, self.ops[address + 1]);
                }
                self.asm.cmp(B32, word_of(mark), POSITION);
                self.asm.jump_if(Cc::EQUAL, self.fail);
            }
            Op::LookStart(state) => {
                self.asm.mov(B64, RAX, TOP);
                self.asm.alu(Alu::Sub, B64, RAX, field!(bottom));
                self.asm.mov(B32, word_of(state), RAX);
                self.asm.mov(B32, word_of(Register(state.0 + 1)), POSITION);
            }
            Op::LookAccept(state) => self.accept_lookaround(state),
            Op::LookReject(state) => self.reject_lookaround(state),
            Op::Match => {
                self.asm.mov(B64, RAX, POSITION);
                self.asm.jump(self.finish);
            }
        }
    }
}

fn word_of(register: Register) -> Mem {
    REGISTERS.at(4 * register.0 as i32)
}
