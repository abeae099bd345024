//! Runs the microtasks, and the cleanup that is due when the queue is empty.
use super::{Promises, promise};
use crate::agent::{Completion, Safepoints};
use crate::cells::{PromiseObject, Reaction};
use crate::gc::Value;
use crate::object::Calling;
use crate::upcalls;
use crate::upcalls::Vm;
use easy_ext::ext;

#[ext(RunningJobs)]
impl Vm {
    /// Releases what was kept for a turn that ended without `run_jobs`, which a host may never call.
    pub fn release_turn(&self) {
        self.jobs.kept_objects.clear();
        self.trim_rejections();
    }

    /// Runs microtasks until there are none, or until one throws.
    pub fn run_jobs(&mut self) -> Completion<()> {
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
                target.call(&Value::undefined(), &[&value][..usize::from(!value.is_empty())], self)?;
            }
            self.poll()?;
        }
        self.shrink_job_ring();
        Ok(())
    }
}

#[ext]
impl Vm {
    /// Clears the kept objects and enqueues any finalizers. Returns whether the queue has jobs again.
    fn end_turn(&self) -> Completion<bool> {
        self.jobs.kept_objects.clear();
        if self.jobs.collections_seen.replace(self.major_collections()) != self.major_collections() {
            upcalls::enqueue_finalizers(self)?;
        }
        Ok(self.has_jobs())
    }
}
