//! The two recorders of allocations: one sees every object, and the other a sample.
use crate::heap::Heap;
use crate::instruments::Walker;
use crate::instruments::cpu::SampledScripts;
use crate::runtime::Request;
use hashbrown::HashMap;
use pellucid_profiler::{AllocationSampler, AllocationTracker, SampledAllocation, StackIndex, Ticker, VmFrame};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Instant;

const RECENT_STACKS: usize = 1 << 14;

pub struct Tracking {
    pub tracker: AllocationTracker,
    pub scripts: SampledScripts,
    /// Stacks by a 64-bit hash of their frames, which costs far less than interning them.
    recent: Box<[(u64, StackIndex)]>,
    is_mark_due: Arc<AtomicBool>,
    _ticker: Ticker,
}

impl Tracking {
    pub fn start(heap: &Heap) -> io::Result<Tracking> {
        let is_mark_due = Arc::new(AtomicBool::new(false));
        let (is_due, requests) = (Arc::clone(&is_mark_due), Arc::clone(&heap.requests));
        let ticker = Ticker::start(AllocationTracker::MARK_INTERVAL, move |_| {
            is_due.store(true, SeqCst);
            requests.raise(Request::SERVICE);
        })?;
        Ok(Tracking {
            tracker: AllocationTracker::new(Instant::now()),
            scripts: SampledScripts::default(),
            recent: vec![(0, StackIndex::ROOT); RECENT_STACKS].into(),
            is_mark_due,
            _ticker: ticker,
        })
    }

    pub fn take_due_mark(&self) -> bool {
        self.is_mark_due.swap(false, SeqCst)
    }

    #[inline]
    pub fn stack(&mut self, frames: &[VmFrame], walker: &Walker, heap: &Heap) -> StackIndex {
        let hash = frames.iter().fold(0x243F_6A88_85A3_08D3, |hash: u64, frame| {
            let place = (u64::from(frame.line) << 32 | u64::from(frame.column)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let product =
                u128::from(hash ^ place) * u128::from(0xD6E8_FEB8_6659_FD93 ^ u64::from(frame.function.0) << 8);
            product as u64 ^ (product >> 64) as u64
        });
        let recent = &mut self.recent[hash as usize % RECENT_STACKS];
        if recent.0 != hash {
            *recent = (hash, self.tracker.stack(frames, |id| self.scripts.describe(id, walker, heap)));
        }
        recent.1
    }
}

pub struct Sampling {
    pub sampler: AllocationSampler,
    pub scripts: SampledScripts,
    /// The value of `Heap::allocated_bytes` once the next sampled byte is allocated.
    pub next_byte: u64,
    /// By tag.
    live: HashMap<u64, SampledAllocation>,
}

impl Sampling {
    pub fn start(heap: &Heap) -> Sampling {
        let mut sampler = AllocationSampler::new(AllocationSampler::DEFAULT_MEAN_GAP, RandomState::new().hash_one(()));
        let next_byte = heap.allocated_bytes() + sampler.next_gap();
        Sampling { sampler, scripts: SampledScripts::default(), next_byte, live: HashMap::new() }
    }

    pub fn sample(&mut self, tag: u64, size: u64, frames: &[VmFrame], walker: &Walker, heap: &Heap) {
        self.live.insert(tag, self.sampler.sample(size, frames, |id| self.scripts.describe(id, walker, heap)));
        self.next_byte = heap.allocated_bytes() + self.sampler.next_gap();
    }

    pub fn free(&mut self, tag: u64) {
        self.live.remove(&tag).into_iter().for_each(|sampled| self.sampler.free(sampled));
    }
}
