//! Compiled patterns, and the one place that runs them.
use crate::abstract_ops::Compiling;
use crate::agent::{Agent, Completion, Recurring, Throw, price, unseeded_hash};
use crate::builtins::do_nothing;
use crate::cells::{RawString, Units, with_units};
use crate::gc::{External, Payload, Raw, Value};
use crate::object::{Builtin, Describing, Native};
use crate::regexp::{MatchError, POLL_INTERVAL, Scratch, UNSET, Unit, find};
use crate::string::Ropes;
use crate::upcalls::Vm;
use easy_ext::ext;
use pellucid_lang::regexp::{self, Flags, GroupName, Program};
use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

const RECENT_SLOTS: usize = 64;
const MAX_RECURRING_BYTES: usize = 1 << 20;
/// Roughly what a cached pattern takes besides its source and its program.
const BYTES_PER_PATTERN: usize = 256;
/// The cache keeps its patterns alive, so it takes no large ones.
const MAX_CACHED_BYTES: usize = 32 << 10;
/// Roughly what compiling takes for each unit of a pattern.
const COMPILE_BYTES_PER_UNIT: usize = 32;
/// The most that a unit of source usually adds to a compiled pattern.
const SPELLED_BYTES_PER_UNIT: usize = 32;
/// What starting a search is worth, in steps of the matcher.
const STEPS_PER_SEARCH: usize = 60;
/// A profile shows this much of a pattern.
const MAX_NAMED_UNITS: usize = 200;

/// A valid pattern. Its cell references the source text. Many patterns are never used, or only lend their source to
/// another, so it is compiled for its first search.
pub struct Pattern {
    pub(super) flags: Flags,
    compiled: OnceCell<Box<Compiled>>,
}

struct Compiled {
    #[cfg(not(jit))]
    program: Program,
    #[cfg(jit)]
    program: crate::jit::TieredProgram,
    /// The name of its frame in profiles.
    name: Box<str>,
}

impl Compiled {
    fn bytes(&self) -> usize {
        size_of::<Compiled>() + self.program.heap_size() + self.name.len()
    }

    #[inline(always)]
    fn find<'s, U: Unit>(
        &self,
        text: &[U],
        start: usize,
        scratch: &'s mut Scratch,
        steps: &mut usize,
        poll: &mut dyn FnMut() -> bool,
        #[cfg_attr(not(jit), allow(unused_variables))] vm: &Vm,
    ) -> Result<Option<&'s [u32]>, MatchError> {
        #[cfg(jit)]
        if let Some(attempt) = self.program.attempter(vm) {
            return find(&self.program, text, start, scratch, steps, poll, attempt);
        }
        let found = find(&self.program, text, start, scratch, steps, poll, |matcher, start| matcher.attempt(start));
        #[cfg(jit)]
        self.program.warm(U::IS_WIDE, *steps + STEPS_PER_SEARCH, &self.name, vm.jit.as_ref(), vm);
        found
    }
}

impl Payload for Pattern {
    const NAME: &'static str = "system / RegExpData";

    fn external_bytes(&self) -> usize {
        let Some(compiled) = self.compiled.get() else { return 0 };
        #[cfg(jit)]
        return compiled.bytes() + compiled.program.code_bytes();
        #[cfg(not(jit))]
        compiled.bytes()
    }
}

/// Keeps patterns for scripts that construct the same ones repeatedly.
pub struct PatternCache {
    /// The latest ones, by their hash.
    recent: RefCell<[Option<Value>; RECENT_SLOTS]>,
    /// Those that have come again after they had left `recent`.
    recurring: RefCell<Recurring<Value, MAX_RECURRING_BYTES>>,
}

impl Default for PatternCache {
    fn default() -> PatternCache {
        PatternCache { recent: RefCell::new([const { None }; RECENT_SLOTS]), recurring: RefCell::default() }
    }
}

fn frame_name(source: Units, flags: Flags) -> Box<str> {
    let cut = if source.len() > MAX_NAMED_UNITS { "…" } else { "" };
    format!("(regexp /{}{cut}/{flags})", source.slice(0..source.len().min(MAX_NAMED_UNITS))).into()
}

/// The hash by which the cache knows a pattern, and its place among the recent ones.
fn cache_key(source: Units, flags: Flags) -> (u64, usize) {
    let hash = unseeded_hash(source, flags.bits().into());
    (hash, hash as usize % RECENT_SLOTS)
}

/// Runs the parser or the compiler on a pattern, within the VM's limits, and throws what it reports.
fn translate<'h, T>(
    source: RawString<'h>,
    flags: Flags,
    agent: &'h Agent,
    work: impl FnOnce(&[u16], Flags) -> Result<T, regexp::Error>,
) -> Completion<T> {
    agent.reserve(source.len() * COMPILE_BYTES_PER_UNIT)?;
    let result =
        agent.in_sampled_frame_of(&COMPILE, || agent.within_limits(|| work(&source.units(agent).to_vec(), flags)));
    agent.poll_without_collecting()?;
    result.map_err(|error| {
        agent.syntax_error(format!("Invalid regular expression: /{}/{flags}: {error}", agent.describe(source.raw())))
    })
}

impl Pattern {
    /// Checks a pattern's syntax, unless it is one of the recent ones.
    pub(super) fn checked<'h>(source: RawString<'h>, flags: Flags, vm: &'h Vm) -> Completion<External<'h, Pattern>> {
        Pattern::find_or_make(source, flags, vm, || {
            vm.charge(price::CHECKED_PATTERN_UNIT, source.len() + 8);
            translate(source, flags, vm, regexp::validate)
        })
    }

    /// The pattern of a literal, which the parser has checked.
    pub(super) fn of_literal<'h>(source: RawString<'h>, flags: Flags, vm: &'h Vm) -> Completion<External<'h, Pattern>> {
        Pattern::find_or_make(source, flags, vm, || Ok(()))
    }

    fn find_or_make<'h>(
        source: RawString<'h>,
        flags: Flags,
        vm: &'h Vm,
        check: impl FnOnce() -> Completion<()>,
    ) -> Completion<External<'h, Pattern>> {
        let (cache, (hash, slot)) = (vm.builtins.regexp_cache.get(), cache_key(source.units(vm), flags));
        vm.charge(price::PATTERN_LOOKUP_UNIT, source.len() + 40);
        let if_same = |known: Option<&Value>| {
            let known = known?.cast::<External<Pattern>>(vm)?;
            (known.get().flags == flags && known.source().units(vm) == source.units(vm)).then_some(known)
        };
        let known =
            if_same(cache.recent.borrow()[slot].as_ref()).or_else(|| if_same(cache.recurring.borrow().get(hash)));
        if let Some(known) = known {
            return Ok(known);
        }
        check()?;
        let pattern = External::new(Pattern { flags, compiled: OnceCell::new() }, vm);
        pattern.references().set(source.raw(), vm);
        if source.len() <= MAX_CACHED_BYTES {
            let mut recurring = cache.recurring.borrow_mut();
            if recurring.admits(hash, BYTES_PER_PATTERN + 2 * source.len()) {
                recurring.insert(hash, vm.root(pattern));
            } else {
                cache.recent.borrow_mut()[slot] = Some(vm.root(pattern));
            }
        }
        Ok(pattern)
    }
}

#[ext(PatternCell)]
pub impl<'h> External<'h, Pattern> {
    fn source(self) -> RawString<'h> {
        self.references().get().expect()
    }

    #[inline]
    fn program(self, vm: &'h Vm) -> Completion<&'h Program> {
        Ok(&compiled(self, vm)?.program)
    }
}

#[inline]
fn compiled<'h>(pattern: External<'h, Pattern>, vm: &'h Vm) -> Completion<&'h Compiled> {
    pattern.get().compiled.get().map_or_else(|| compile(pattern, vm), |compiled| Ok(compiled))
}

#[cold]
fn compile<'h>(pattern: External<'h, Pattern>, vm: &'h Vm) -> Completion<&'h Compiled> {
    let (source, flags) = (pattern.source(), pattern.get().flags);
    vm.charge(price::PATTERN_UNIT, source.len() + 8);
    let program = translate(source, flags, vm, regexp::compile)?;
    let class_price = if flags.has(Flags::IGNORE_CASE) { price::FOLDED_CLASS_BYTE } else { price::CLASS_BYTE };
    vm.charge(class_price, program.heap_size().saturating_sub(SPELLED_BYTES_PER_UNIT * (source.len() + 8)));
    #[cfg(jit)]
    let program = program.into();
    let compiled = Box::new(Compiled { program, name: frame_name(source.units(vm), flags) });
    vm.reserve(compiled.bytes())?;
    vm.note_external_bytes(compiled.bytes());
    vm.observe_growth(pattern.raw(), compiled.bytes());
    let (cache, (hash, slot)) = (vm.builtins.regexp_cache.get(), cache_key(source.units(vm), flags));
    let is_this = |known: &Value| known.raw(vm) == pattern.raw();
    if compiled.bytes() + source.len() > MAX_CACHED_BYTES {
        cache.recent.borrow_mut()[slot].take_if(|known| is_this(known));
    }
    if cache.recurring.borrow().get(hash).is_some_and(is_this) {
        cache.recurring.borrow_mut().grow(compiled.bytes());
    }
    Ok(pattern.get().compiled.get_or_init(|| compiled))
}

/// A start and an end offset for the whole match, and then for each group.
#[derive(Clone, Copy)]
pub struct Captures<'a>(pub &'a [u32]);

impl Captures<'_> {
    #[inline]
    pub fn count(self) -> usize {
        self.0.len() / 2
    }

    /// `None` for a group that does not exist or took no part.
    #[inline]
    pub fn range(self, group: usize) -> Option<Range<usize>> {
        let &[start, end] = self.0.get(group * 2..)?.first_chunk()?;
        (start != UNSET).then_some(start as usize..end as usize)
    }

    /// The group of this name that took part, or else the first.
    pub fn group_named(self, name: &GroupName) -> usize {
        let mut groups = name.groups.iter().map(|group| group.index());
        groups.find(|&group| self.range(group).is_some()).unwrap_or(name.groups[0].index())
    }

    #[inline]
    pub fn text<'h>(self, group: usize, subject: RawString<'h>, agent: &'h Agent) -> Raw<'h> {
        self.range(group).map_or(Raw::UNDEFINED, |range| subject.substring(range, agent).raw())
    }
}

/// The latest successful match of any pattern, from which the legacy properties such as `RegExp.$1` are computed.
#[derive(Default)]
pub struct LastMatch {
    pub subject: Option<Value>,
    /// The value that a script has assigned to `RegExp.input` since that match.
    pub input: Option<Value>,
    pub offsets: Vec<u32>,
}

/// A realm's working memory for matching.
#[derive(Default)]
pub struct Searcher {
    scratch: RefCell<Scratch>,
    pub last: RefCell<LastMatch>,
}

/// The function that represents the compiler in profiles. Scripts cannot reach it.
static COMPILE: Builtin = Builtin::function(Native::new("(regexp compile)", 0, do_nothing), &[]);

impl Searcher {
    /// That of the current realm.
    #[inline]
    pub fn of(vm: &Vm) -> Rc<Searcher> {
        let (mut searchers, realm) = (vm.builtins.searchers.borrow_mut(), vm.realm());
        if searchers.len() <= realm.id.0 as usize {
            searchers.resize_with(realm.id.0 as usize + 1, Default::default);
        }
        let (generation, searcher) = &mut searchers[realm.id.0 as usize];
        if *generation != realm.generation {
            (*generation, *searcher) = (realm.generation, Rc::default());
        }
        Rc::clone(searcher)
    }

    /// The first match from `start` on. Its groups are in `last` until the next match.
    #[inline]
    pub fn find<'h>(
        &self,
        pattern: External<'h, Pattern>,
        subject: RawString<'h>,
        start: usize,
        agent: &'h Vm,
    ) -> Completion<Option<Range<usize>>> {
        let compiled @ Compiled { name, .. } = compiled(pattern, agent)?;
        let mut scratch = self.scratch.borrow_mut();
        scratch.byte_limit = Some(agent.heap_limit() / 4 + (4 << 20));
        let mut polls = 0;
        let mut poll = || {
            agent.foresee_charge(price::MATCH_STEP, polls * POLL_INTERVAL);
            polls += 1;
            agent.take_sample_within(name);
            agent.poll_without_collecting().is_err()
        };
        let units = subject.units(agent);
        agent.take_sample(None);
        let mut steps = 0;
        let found = with_units!(units, |text| compiled.find(text, start, &mut scratch, &mut steps, &mut poll, agent));
        agent.take_sample_within(name);
        agent.charge(price::MATCH_STEP, steps + STEPS_PER_SEARCH);
        let offsets = match found {
            Ok(Some(offsets)) => offsets,
            Ok(None) => return Ok(None),
            Err(MatchError::Interrupted) => return Err(Throw::in_flight()),
            Err(MatchError::BacktrackLimit | MatchError::InputTooLong) => return Err(agent.stack_overflow()),
        };
        let mut last = self.last.borrow_mut();
        if last.subject.as_ref().is_none_or(|known| known.raw(agent) != subject.raw()) {
            last.subject = Some(agent.root(subject));
        }
        last.input = None;
        last.offsets.clear();
        last.offsets.extend_from_slice(offsets);
        Ok(Captures(offsets).range(0))
    }
}
