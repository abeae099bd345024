//! Starts, pauses and stops CPU profiles and traces. They share one ticker.
use super::trace::FLUSH_CHECK_INTERVAL;
use super::{CpuResults, CpuSession, Instruments, Recipient, TraceOptions, TraceSession};
use crate::agent::Agent;
use crate::interrupts::Interrupts;
use crate::timer::Ticker;
use pellucid_profiler::continuous::Feed;
use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::{self, Write};
use std::time::{Duration, Instant};

const DEFAULT_INTERVAL: Duration = Duration::from_millis(1);
/// The most `console.profile` calls that may be open. More are ignored, so that a script cannot fill memory outside the
/// heap.
const MAX_WINDOWS: usize = 256;
const MAX_LABEL_BYTES: usize = 1024;

#[derive(Default)]
pub struct Recording {
    interval: Cell<Option<Duration>>,
    ticker: RefCell<Option<(Duration, Ticker)>>,
    is_paused: Cell<bool>,
    /// The calls of `console.profile` that have not been ended.
    windows: RefCell<Vec<(String, Instant)>>,
    labels: RefCell<Vec<(String, String)>>,
}

impl Recording {
    pub(super) fn interval(&self) -> Duration {
        self.interval.get().unwrap_or(DEFAULT_INTERVAL)
    }

    fn is_on(&self) -> bool {
        !self.is_paused.get() || !self.windows.borrow().is_empty()
    }
}

fn already_running(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::AlreadyExists, format!("{what} is already being recorded"))
}

fn shortened(label: &str) -> &str {
    &label[..label.floor_char_boundary(MAX_LABEL_BYTES)]
}

impl Instruments {
    fn wants_samples(&self) -> bool {
        !self.profiles.borrow().is_empty()
            || self.feed.borrow().is_some()
            || self.trace.borrow().as_ref().is_some_and(|trace| trace.options.samples)
    }

    /// Tells the engine which events the recorders want now.
    fn update_switches(&self, agent: &Agent) {
        let wants_calls = self.trace.borrow().as_ref().is_some_and(|trace| trace.options.calls);
        agent.stack.set_tracing(wants_calls && self.recording.is_on());
        let is_sampled = self.wants_samples() && self.recording.is_on();
        if !agent.is_sampled.replace(is_sampled) && is_sampled {
            agent.follow_thread();
            self.sampler.restart(self.recording.interval());
        }
        agent.instruments_changed();
    }

    /// Starts or stops the ticker as needed. It keeps running during pauses: if it restarted, a window shorter than one
    /// interval would never be sampled.
    fn update_ticker(&self, agent: &Agent) -> io::Result<()> {
        // A trace without samples needs ticks only to be flushed in time.
        let flushes = self.trace.borrow().is_some().then_some(FLUSH_CHECK_INTERVAL);
        let wanted = self.wants_samples().then(|| self.recording.interval()).or(flushes);
        if wanted != self.recording.ticker.borrow().as_ref().map(|(interval, _)| *interval) {
            self.recording.ticker.take();
            agent.interrupts.take_ticks();
            if let Some(interval) = wanted {
                let ticker = agent.start_ticker(interval, Interrupts::add_ticks)?;
                self.recording.ticker.replace(Some((interval, ticker)));
            }
        }
        self.update_switches(agent);
        Ok(())
    }

    pub fn set_sample_interval(&self, interval: Duration) -> io::Result<()> {
        let refuse = |reason| Err(io::Error::new(io::ErrorKind::InvalidInput, reason));
        if !(Duration::from_micros(10)..=Duration::from_secs(1)).contains(&interval) {
            return refuse("the sampling interval must be between 10us and 1s");
        }
        if self.wants_samples() {
            return refuse("the sampling interval cannot change while samples are being taken");
        }
        self.recording.interval.set(Some(interval));
        Ok(())
    }

    pub fn start_profile(&self, recipient: Recipient, agent: &Agent) -> io::Result<()> {
        let is_hosts = |recipient: &Recipient| matches!(recipient, Recipient::Host);
        if is_hosts(&recipient) && self.profiles.borrow().iter().any(|profile| is_hosts(&profile.recipient)) {
            return Err(already_running("a profile"));
        }
        agent.settle_ticks();
        let mut profile = CpuSession::start(recipient, self.recording.interval(), self.recording.is_on(), agent);
        profile.recorder.set_labels(&self.recording.labels.borrow());
        self.profiles.borrow_mut().push(profile);
        self.update_ticker(agent).inspect_err(|_| drop(self.profiles.borrow_mut().pop()))
    }

    pub fn start_feed(&self, mut feed: Feed, agent: &Agent) -> io::Result<()> {
        agent.settle_ticks();
        feed.set_labels(&self.recording.labels.borrow());
        self.feed.replace(Some(feed));
        self.update_ticker(agent).inspect_err(|_| drop(self.feed.take()))
    }

    pub(super) fn drop_feed_if_stopped(&self, agent: &Agent) {
        if self.feed.borrow_mut().take_if(|feed| feed.is_stopped()).is_some() {
            // The timer's thread runs already, so this cannot fail.
            let _ = self.update_ticker(agent);
        }
    }

    /// Ends the chosen profiles. Other threads are sent theirs, and the host's is returned.
    pub fn deliver_profiles(&self, is_chosen: impl Fn(&CpuSession) -> bool, agent: &Agent) -> Option<CpuResults> {
        agent.settle_ticks();
        let chosen: Vec<_> = self.profiles.borrow_mut().extract_if(.., |profile| is_chosen(profile)).collect();
        // Ignore a failure: without a ticker, a running trace is still written when its buffer fills and when it ends.
        let _ = self.update_ticker(agent);
        let mut hosts = None;
        for profile in chosen {
            match profile.finish(agent) {
                (Recipient::Host, results) => hosts = Some(results),
                (Recipient::Remote(_, send), results) => send(results),
            }
        }
        hosts
    }

    /// With a `destination`, `file` is temporary, and is copied there at the end.
    pub fn start_trace(
        &self,
        file: File,
        destination: Option<Box<dyn Write>>,
        options: TraceOptions,
        agent: &Agent,
    ) -> io::Result<()> {
        if self.trace.borrow().is_some() {
            return Err(already_running("a trace"));
        }
        agent.settle_ticks();
        self.trace.replace(Some(TraceSession::start(file, destination, options, self.recording.interval(), agent)?));
        self.update_ticker(agent).inspect_err(|_| drop(self.trace.take()))
    }

    pub fn stop_trace(&self, agent: &Agent) -> io::Result<()> {
        agent.settle_ticks();
        let Some(trace) = self.trace.take() else { return Ok(()) };
        let ticker = self.update_ticker(agent);
        trace.finish(agent).and(ticker)
    }

    pub fn set_labels(&self, labels: &[(&str, &str)], agent: &Agent) {
        agent.settle_ticks();
        self.recording.labels.replace(labels.iter().map(|&(key, value)| (key.into(), value.into())).collect());
        self.profiles.borrow_mut().iter_mut().for_each(|profile| profile.recorder.set_labels(labels));
        self.feed.borrow_mut().iter_mut().for_each(|feed| feed.set_labels(&self.recording.labels.borrow()));
    }

    pub fn set_paused(&self, is_paused: bool, agent: &Agent) {
        self.change_recording(agent, |recording| recording.is_paused.set(is_paused));
    }

    pub fn open_window(&self, label: &str, agent: &Agent) {
        if self.recording.windows.borrow().len() < MAX_WINDOWS {
            let window = (shortened(label).to_owned(), Instant::now());
            self.change_recording(agent, |recording| recording.windows.borrow_mut().push(window));
        }
    }

    /// Ends the newest window of this label, or without a label the newest of all.
    pub fn close_window(&self, label: &str, agent: &Agent) {
        let is_meant = |(open, _): &(String, Instant)| label.is_empty() || open == shortened(label);
        let Some(index) = self.recording.windows.borrow().iter().rposition(is_meant) else { return };
        self.change_recording(agent, |recording| {
            let (label, start) = recording.windows.borrow_mut().remove(index);
            self.record_span(if label.is_empty() { "console.profile" } else { &label }, start, Instant::now());
        });
    }

    fn change_recording(&self, agent: &Agent, change: impl FnOnce(&Recording)) {
        agent.settle_ticks();
        let was_on = self.recording.is_on();
        change(&self.recording);
        if self.recording.is_on() != was_on {
            self.profiles.borrow_mut().iter_mut().for_each(|profile| profile.set_recording(!was_on, agent));
            self.with_trace(|trace| trace.set_recording(!was_on, agent));
            self.update_switches(agent);
            // Discard the ticks that the change itself took, which are the profiler's overhead.
            agent.interrupts.take_ticks();
        }
    }
}
