//! The microtask queue: a ring in the heap, with three words for each job.
use super::{Js, Vm, promise};
use crate::heap::{Heap, List, Named, PromiseObject, Raw, Reaction, Vector};
use std::cell::Cell;

const JOB_WORDS: usize = 3;
const MIN_RING_WORDS: usize = 64 * JOB_WORDS;

/// Positions in `Named::Microtasks`, in words.
#[derive(Default)]
pub struct JobQueue {
    head: Cell<usize>,
    used: Cell<usize>,
    /// How many major collections there had been when finalizers were last looked for.
    collections_seen: Cell<u64>,
}

impl Heap {
    fn job_ring(&self) -> List<'_> {
        self.named(Named::Microtasks).expect()
    }

    /// A job is one of:
    /// - a `Reaction` or a `Coroutine`, a value, and whether that is a rejection;
    /// - a promise, the thenable that resolved it, and the thenable's `then`;
    /// - a function, and its argument.
    pub fn enqueue_job<'h>(&'h self, job: [Raw<'h>; JOB_WORDS]) {
        let (mut ring, head, used) = (self.job_ring(), self.jobs.head.get(), self.jobs.used.get());
        if used == ring.len() {
            let larger = List::new((used * 2).max(MIN_RING_WORDS), self);
            larger.copy_from(0, ring, head, used - head, self);
            larger.copy_from(used - head, ring, 0, head, self);
            self.set_named(Named::Microtasks, larger.raw());
            self.jobs.head.set(0);
            ring = larger;
        }
        let end = self.jobs.head.get() + used;
        let end = if end >= ring.len() { end - ring.len() } else { end };
        job.into_iter().enumerate().for_each(|(word, value)| ring.set(end + word, value, self));
        self.jobs.used.set(used + JOB_WORDS);
    }

    /// `queueMicrotask`. What the function throws comes out of `run_jobs`.
    pub fn enqueue_call<'h>(&'h self, function: Raw<'h>, argument: Option<Raw<'h>>) {
        self.enqueue_job([function, argument.unwrap_or(Raw::EMPTY), Raw::UNDEFINED]);
    }

    pub fn has_jobs(&self) -> bool {
        self.jobs.used.get() > 0
    }

    pub fn drop_jobs(&self) {
        self.set_named(Named::Microtasks, self.empty_list().raw());
        self.jobs.head.set(0);
        self.jobs.used.set(0);
    }

    /// Does what is due when the queue runs out, and says whether that has enqueued anything.
    fn end_turn(&self) -> Js<bool> {
        self.release_kept_objects();
        if self.jobs.collections_seen.replace(self.major_collections()) != self.major_collections() {
            self.enqueue_finalizers()?;
        }
        Ok(self.has_jobs())
    }

    /// The host's call is over. Unless microtasks or ticks are still to come, so is the turn, and what was kept for
    /// it can go. A host need never run the jobs.
    pub fn release_if_turn_is_over(&self) {
        let has_ticks = self.named(Named::Ticks).cast::<Vector>().is_some_and(|ticks| ticks.len() > 0);
        if !self.has_jobs() && !has_ticks {
            self.release_kept_objects();
            self.trim_rejections();
        }
    }

    fn take_job(&self) -> [Raw<'_>; JOB_WORDS] {
        let (ring, head) = (self.job_ring(), self.jobs.head.get());
        self.jobs.head.set(if head + JOB_WORDS == ring.len() { 0 } else { head + JOB_WORDS });
        self.jobs.used.update(|used| used - JOB_WORDS);
        std::array::from_fn(|word| {
            let value = ring.get(head + word);
            ring.set(head + word, Raw::EMPTY, self);
            value
        })
    }
}

impl Vm {
    /// Runs microtasks until there are none, or until one throws.
    pub fn run_jobs(&mut self) -> Js<()> {
        while self.has_jobs() || self.end_turn()? {
            let [target, value, detail] = self.take_job().map(|word| self.root(word));
            if let Some(is_rejection) = detail.as_boolean() {
                match target.cast::<Reaction>(self) {
                    Some(_) => promise::run_reaction(&target, &value, is_rejection, self)?,
                    None => promise::resume_awaiter(&target, &value, is_rejection, self)?,
                }
            } else if target.cast::<PromiseObject>(self).is_some() {
                promise::run_thenable_job(&target, &value, &detail, self)?;
            } else {
                target.call(&crate::heap::Value::undefined(), &[&value][..usize::from(!value.is_empty())], self)?;
            }
            self.poll()?;
        }
        if self.job_ring().len() > 16 * MIN_RING_WORDS {
            self.drop_jobs();
        }
        Ok(())
    }
}
