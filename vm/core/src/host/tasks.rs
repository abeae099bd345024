//! The queues of timers, immediates and ticks, and the order in which they run. Each queue is a binary heap in the
//! collected heap, so what waits there counts against the limit and shows in snapshots.
use crate::builtins::object;
use crate::heap::{Heap, List, Named, OrderedTable, Raw, TimerObject, Value, Vector};
use crate::runtime::{Builtin, Js, Vm};
use std::cell::Cell;
use std::time::{Duration, Instant};

/// The position of a task that is in no queue.
const UNQUEUED: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskKind {
    Timeout,
    Interval,
    Immediate,
    Tick,
}

pub struct Schedule {
    /// The zero of `performance.now()` and of the times at which tasks are due.
    pub origin: Instant,
    turns_taken: Cell<u64>,
    /// How many queued tasks keep the event loop going.
    referenced: Cell<usize>,
}

impl Default for Schedule {
    fn default() -> Schedule {
        Schedule { origin: Instant::now(), turns_taken: Cell::new(0), referenced: Cell::new(0) }
    }
}

impl Schedule {
    fn microseconds(&self) -> u64 {
        self.origin.elapsed().as_micros() as u64
    }
}

#[derive(Clone, Copy)]
struct Queue<'h>(Vector<'h>);

impl<'h> Queue<'h> {
    fn named(name: Named, heap: &'h Heap) -> Self {
        let tasks = heap.named(name).cast().unwrap_or_else(|| Vector::empty(heap));
        heap.set_named(name, tasks.raw());
        Queue(tasks)
    }

    fn at(self, position: usize) -> Option<TimerObject<'h>> {
        (position < self.0.len()).then(|| self.0.get(position).expect())
    }

    fn put(self, position: usize, task: TimerObject<'h>, heap: &'h Heap) {
        self.0.items().get().set(position, task.raw(), heap);
        task.position().set(position as u32, heap);
    }

    /// Puts `task` where it belongs, starting from a free position.
    fn settle(self, mut free: usize, task: TimerObject<'h>, heap: &'h Heap) {
        loop {
            let parent = free.checked_sub(1).and_then(|before| self.at(before / 2));
            let children = [2 * free + 1, 2 * free + 2].into_iter().filter_map(|child| self.at(child));
            let earlier_child = || children.min_by_key(|child| child.rank()).filter(|child| child.rank() < task.rank());
            let Some(displaced) = parent.filter(|parent| parent.rank() > task.rank()).or_else(earlier_child) else {
                return self.put(free, task, heap);
            };
            let vacated = displaced.position().get() as usize;
            self.put(free, displaced, heap);
            free = vacated;
        }
    }

    fn remove(self, position: usize, heap: &'h Heap) {
        let end = self.0.len() - 1;
        let last = self.0.get(end).expect();
        self.0.items().get().set(end, Raw::EMPTY, heap);
        self.0.length().set(end as u32, heap);
        if position < end {
            self.settle(position, last, heap);
        }
    }
}

impl<'h> TimerObject<'h> {
    /// Queues a call. `delay` is in microseconds.
    pub fn start(
        prototype: &'static Builtin,
        kind: TaskKind,
        delay: u64,
        (callback, arguments): (&Value, &[Value]),
        heap: &'h Heap,
    ) -> Js<Self> {
        let callback = callback.require_callable(heap)?.raw(heap).raw();
        let arguments = List::from_iter(arguments.iter().map(|argument| argument.raw(heap)), heap);
        let task = TimerObject::new(prototype, callback, arguments, kind as u32, delay, 0, 0, 0, UNQUEUED, true, heap);
        task.restart(heap).map(|()| task)
    }

    fn rank(self) -> (u64, u64) {
        (self.due().get(), self.turn().get())
    }

    fn is(self, kind: TaskKind) -> bool {
        self.task_kind().get() == kind as u32
    }

    fn queue(self, heap: &'h Heap) -> Queue<'h> {
        let names = [Named::Timers, Named::Timers, Named::Immediates, Named::Ticks];
        Queue::named(names[self.task_kind().get() as usize], heap)
    }

    /// Queues it for its delay from now, unless it has been cancelled.
    pub fn restart(self, heap: &'h Heap) -> Js<()> {
        self.dequeue(heap);
        if self.callback().get().is_undefined() {
            return Ok(());
        }
        let (schedule, queue, delay) = (heap.local::<Schedule>(), self.queue(heap), self.delay().get());
        self.due().set(if delay == 0 { 0 } else { schedule.microseconds() + delay }, heap);
        schedule.turns_taken.update(|turns| turns + 1);
        self.turn().set(schedule.turns_taken.get(), heap);
        queue.0.push(self.raw(), heap)?;
        queue.settle(queue.0.len() - 1, self, heap);
        schedule.referenced.update(|count| count + usize::from(self.is_referenced().get()));
        Ok(())
    }

    fn dequeue(self, heap: &'h Heap) {
        let position = self.position().get();
        if position != UNQUEUED {
            self.queue(heap).remove(position as usize, heap);
            self.position().set(UNQUEUED, heap);
            heap.local::<Schedule>().referenced.update(|count| count - usize::from(self.is_referenced().get()));
        }
    }

    pub fn cancel(self, heap: &'h Heap) -> Js<()> {
        self.dequeue(heap);
        self.callback().set(Raw::UNDEFINED, heap);
        self.arguments().set(heap.empty_list(), heap);
        self.forget_number(heap)
    }

    pub fn set_referenced(self, is_referenced: bool, heap: &'h Heap) {
        if self.position().get() != UNQUEUED {
            let was_referenced = usize::from(self.is_referenced().get());
            heap.local::<Schedule>().referenced.update(|count| count + usize::from(is_referenced) - was_referenced);
        }
        self.is_referenced().set(is_referenced, heap);
    }

    /// The number that stands for it in `clearTimeout`. Few scripts ask, so only those timers are listed.
    pub fn to_number(self, heap: &'h Heap) -> Js<Raw<'h>> {
        if self.id().get() == 0 {
            self.id().set(self.turn().get(), heap);
        }
        let number = Raw::number(self.id().get() as f64);
        if self.position().get() != UNQUEUED {
            let table = heap.named(Named::TimersByNumber).cast().unwrap_or_else(|| OrderedTable::empty(true, heap));
            heap.set_named(Named::TimersByNumber, table.raw());
            table.insert(number, self.raw(), heap)?;
        }
        Ok(number)
    }

    pub fn with_number(number: f64, heap: &'h Heap) -> Option<Self> {
        heap.named(Named::TimersByNumber).cast::<OrderedTable>()?.get(Raw::number(number), heap)?.cast()
    }

    fn forget_number(self, heap: &'h Heap) -> Js<()> {
        let table = heap.named(Named::TimersByNumber).cast::<OrderedTable>();
        table.map_or(Ok(()), |table| table.remove(Raw::number(self.id().get() as f64), heap).map(drop))
    }
}

impl Heap {
    /// `process.nextTick`.
    pub fn enqueue_tick(&self, callback: &Value, arguments: &[Value]) -> Js<()> {
        TimerObject::start(&object::PROTOTYPE, TaskKind::Tick, 0, (callback, arguments), self).map(drop)
    }

    fn first_task(&self, queue: Named) -> Option<TimerObject<'_>> {
        Queue(self.named(queue).cast()?).at(0)
    }
}

impl Vm {
    /// Runs the first task of a queue if its rank is at most `last`, and says whether it did.
    fn run_first(&mut self, queue: Named, last: (u64, u64)) -> Js<bool> {
        self.poll()?;
        let Some(task) = self.first_task(queue).filter(|task| task.rank() <= last) else { return Ok(false) };
        if task.is(TaskKind::Interval) {
            task.restart(self)?;
        } else {
            task.dequeue(self);
            task.forget_number(self)?;
        }
        let this = if task.is(TaskKind::Tick) { Value::undefined() } else { self.root(task) };
        let (callback, count) = (self.root(task.callback().get()), task.arguments().get().len());
        let arguments = self.root(task.arguments().get());
        callback.call_with(&this, count, |index, heap| arguments.raw(heap).expect::<List>().get(index), self)?;
        Ok(true)
    }

    /// Runs ticks and microtasks until there are neither, and then throws the oldest unhandled rejection.
    fn finish_task(&mut self) -> Js<()> {
        loop {
            while self.run_first(Named::Ticks, (0, u64::MAX))? {}
            self.run_jobs()?;
            if self.first_task(Named::Ticks).is_none() {
                return self.take_unhandled_rejection().map_or(Ok(()), |it| Err(self.throw(it.raw(self))));
            }
        }
    }

    /// One round of the event loop. It gives the time of the next, unless nothing keeps the loop going.
    pub fn run_due_tasks(&mut self) -> Js<Option<Instant>> {
        let schedule = self.local::<Schedule>();
        self.finish_task()?;
        if schedule.referenced.get() == 0 {
            return Ok(None);
        }
        // What is queued during a phase ranks after this, and waits for the next round.
        let now = schedule.microseconds();
        while self.run_first(Named::Timers, (now, u64::MAX))? {
            self.finish_task()?;
        }
        let newest = schedule.turns_taken.get();
        while self.run_first(Named::Immediates, (0, newest))? {
            self.finish_task()?;
        }
        let next = self.first_task(Named::Immediates).or_else(|| self.first_task(Named::Timers));
        let next = next.filter(|_| schedule.referenced.get() > 0);
        Ok(next.map(|task| schedule.origin + Duration::from_micros(task.due().get())))
    }
}
