//! The microtask queue: a ring in the heap, with three words for each job.
use super::Agent;
use crate::gc::{List, NamedRoot, Raw};
use std::cell::Cell;

const JOB_WORDS: usize = 3;
const MIN_RING_WORDS: usize = 64 * JOB_WORDS;

/// The microtasks, and the state that is processed when the queue becomes empty.
pub struct JobQueue {
    ring: NamedRoot,
    /// Positions in the ring, in words.
    head: Cell<usize>,
    used: Cell<usize>,
    /// The count of major collections when finalization registries were last checked.
    pub collections_seen: Cell<u64>,
    /// The targets of the `WeakRef`s that were made or read since the queue was last empty.
    pub kept_objects: NamedRoot,
    /// A `WeakSlot` for each `FinalizationRegistry`.
    pub finalization_registries: NamedRoot,
    /// Rejected promises that have had no handler so far.
    pub unhandled_rejections: NamedRoot,
    /// A function that the event loop offers each unhandled rejection to, or undefined.
    pub rejection_handler: NamedRoot,
    /// A value that jobs and tasks inherit from the code that queued them. `AsyncLocalStorage` is built on it.
    context: NamedRoot,
    /// The context of the latest job or task that threw.
    pub failed_context: NamedRoot,
    /// Whether a context was ever set. Until then, jobs do no work for it.
    pub has_contexts: Cell<bool>,
}

impl JobQueue {
    pub(super) fn new() -> JobQueue {
        JobQueue {
            ring: NamedRoot::new("Microtasks"),
            head: Cell::new(0),
            used: Cell::new(0),
            collections_seen: Cell::new(0),
            kept_objects: NamedRoot::new("Kept objects"),
            finalization_registries: NamedRoot::new("Finalization registries"),
            unhandled_rejections: NamedRoot::new("Unhandled rejections"),
            rejection_handler: NamedRoot::new("Rejection handler"),
            context: NamedRoot::new("Async context"),
            failed_context: NamedRoot::new("Async context of a failure"),
            has_contexts: Cell::new(false),
        }
    }
}

impl Agent {
    #[inline]
    pub fn async_context(&self) -> Raw<'_> {
        self.jobs.context.get(self)
    }

    pub fn set_async_context<'h>(&'h self, context: Raw<'h>) {
        if self.jobs.has_contexts.get() || !context.is_undefined() {
            self.jobs.has_contexts.set(true);
            self.jobs.context.set(context, self);
        }
    }

    #[inline(always)]
    fn job_ring(&self) -> List<'_> {
        self.jobs.ring.get(self).cast().unwrap_or_else(|| self.empty_list())
    }

    /// A job is one of:
    /// - a `Reaction` or a `Coroutine`, a value, and whether that is a rejection;
    /// - a promise, the thenable that resolved it, and the thenable's `then`;
    /// - a function, and its argument.
    ///
    /// In an async context, the last word is queued as a list of that word and the context.
    pub fn enqueue_job<'h>(&'h self, job: [Raw<'h>; JOB_WORDS]) {
        self.enqueue_job_in(self.async_context(), job);
    }

    pub fn enqueue_job_in<'h>(&'h self, context: Raw<'h>, mut job: [Raw<'h>; JOB_WORDS]) {
        if !context.is_undefined() {
            job[2] = List::of(&[job[2], context], self).raw();
        }
        let (mut ring, head, used) = (self.job_ring(), self.jobs.head.get(), self.jobs.used.get());
        if used == ring.len() {
            let larger = List::new((used * 2).max(MIN_RING_WORDS), self);
            larger.copy_from(0, ring, head, used - head, self);
            larger.copy_from(used - head, ring, 0, head, self);
            self.jobs.ring.set(larger, self);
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

    #[inline]
    pub fn has_jobs(&self) -> bool {
        self.jobs.used.get() > 0
    }

    /// The first two words of each job, oldest first.
    #[cfg(feature = "inspector")]
    pub fn queued_jobs(&self) -> impl Iterator<Item = [Raw<'_>; 2]> {
        let (ring, head) = (self.job_ring(), self.jobs.head.get());
        let starts = (0..self.jobs.used.get()).step_by(JOB_WORDS).map(move |start| (head + start) % ring.len());
        starts.map(move |start| [ring.get(start), ring.get(start + 1)])
    }

    pub fn drop_jobs(&self) {
        self.jobs.ring.clear();
        self.jobs.head.set(0);
        self.jobs.used.set(0);
    }

    /// Frees the ring if a burst of jobs has made it large. The queue must be empty.
    pub fn shrink_job_ring(&self) {
        if self.job_ring().len() > 16 * MIN_RING_WORDS {
            self.drop_jobs();
        }
    }

    #[inline(always)]
    pub fn take_job(&self) -> [Raw<'_>; JOB_WORDS] {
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
