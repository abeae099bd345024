//! Keeps the code of text that one call of `eval` or `Function` compiles again and again.
use crate::agent::{Agent, Completion, Recurring, VectorOps, price, unseeded_hash};
use crate::cells::{Units, Vector};
use crate::code::Code;
use crate::gc::{External, Payload};
use crate::realm::LazyIndex;
use crate::string::StringBuilder;
use easy_ext::ext;
use pellucid_profiler::FunctionId;
use std::cell::RefCell;

const MOST_BYTES: usize = 1 << 20;
/// Roughly what a script with its code takes, and what each unit of its text adds.
const BYTES_PER_SCRIPT: usize = 2048;
const BYTES_PER_UNIT: usize = 8;

/// What a text is compiled as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evaluation {
    Direct,
    Indirect,
    /// The source of a function, whose parameters end after this many units.
    Function(usize),
}

/// A call that compiles text. It decides the scope of a direct `eval`, what imports are relative to, and the origin in
/// stack traces.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Site {
    caller: FunctionId,
    offset: u32,
    evaluation: Evaluation,
}

struct Entry {
    site: Site,
    text: StringBuilder,
    /// The place of its `Code` in the `Vector` that the cache's cell references.
    position: usize,
}

/// It lies among a realm's intrinsics, so that its code does not keep the realm alive.
#[derive(Default)]
struct EvalCache(RefCell<Recurring<Entry, MOST_BYTES>>);

impl Payload for EvalCache {
    const NAME: &'static str = "system / EvalCache";

    fn external_bytes(&self) -> usize {
        0
    }
}

#[ext(CachedEvaluation)]
impl Agent {
    /// The code that the running call has made from this text before, or else the result of `compile`.
    pub fn code_of_text<'h>(
        &'h self,
        text: Units,
        evaluation: Evaluation,
        compile: impl FnOnce() -> Completion<Code<'h>>,
    ) -> Completion<Code<'h>> {
        static INDEX: LazyIndex = LazyIndex::new();
        let weight = text.len().saturating_mul(BYTES_PER_UNIT).saturating_add(BYTES_PER_SCRIPT);
        let caller = self.frames().find_map(|frame| Some((frame.code()?.get(), frame.offset())));
        // Functions share the last id once all are used up.
        let Some((caller, offset)) = caller.filter(|(code, _)| code.id.0 != u32::MAX && weight <= MOST_BYTES) else {
            return compile();
        };
        self.charge(price::HASHED_UNIT, text.len());
        let site = Site { caller: caller.id, offset, evaluation };
        let hash = unseeded_hash(text, u64::from(caller.info.source_start) << 32 | u64::from(offset));
        let cell = self.realm().intrinsics.get_or_make(&INDEX, self, || External::new(EvalCache::default(), self));
        let (cache, codes) = (&cell.get().0, || cell.references().get().expect::<Vector>());
        if let Some(entry) = cache.borrow().get(hash).filter(|entry| entry.site == site && entry.text.units() == text) {
            return Ok(codes().get(entry.position).expect());
        }
        let code = compile()?;
        let mut cache = cache.borrow_mut();
        // Each evaluation of a tagged template must make an array of its own.
        if !code.get().script.source.contains('`') && cache.admits(hash, weight) {
            if cache.is_empty() {
                cell.references().set(Vector::empty(self).raw(), self);
            }
            let mut entry = Entry { site, text: StringBuilder::default(), position: codes().len() };
            entry.text.push_unchecked(text);
            codes().push(code.raw(), self)?;
            cache.insert(hash, entry);
        }
        Ok(code)
    }
}
