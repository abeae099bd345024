//! Collects coverage: how often each statement and function ran, including those that never did.
use super::counters::Baseline;
use crate::agent::Agent;
use crate::code::{CodeData, CountCollector, Script, describe_source, is_top_level};
use hashbrown::HashMap;
use pellucid_lang::bytecode::{Body, Constant, FunctionInfo};
use pellucid_profiler::Coverage;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Default)]
struct Statements {
    baseline: Baseline,
    functions: Coverage,
    /// By file, then by line and column. A file that is run twice adds to the same statements.
    counts: HashMap<String, HashMap<(u32, u32), u64>>,
}

impl Statements {
    fn add_function(&mut self, info: &FunctionInfo, calls: u64, script: &Script) {
        let is_unmapped =
            || script.source_map().is_some() && script.original_place(script.locate(info.position)).0 == &*script.url;
        if !is_top_level(info, script) && !is_unmapped() {
            self.functions.add_function(&describe_source(info, script), calls);
        }
    }

    fn add_statement(&mut self, offset: u32, count: u64, script: &Script) {
        let (url, place) = script.original_place(script.locate(offset));
        // Skip the statements that the source map omits, which are the bundler's own code.
        if script.source_map().is_none() || url != &*script.url {
            *self.counts.entry_ref(url).or_default().entry((place.line, place.column)).or_default() += count;
        }
    }

    /// Adds zero counts for a function that was never called, and for those nested in it, which have no `Code` in the
    /// heap.
    fn add_unused(&mut self, body: &Body, script: &Script) {
        let mut bodies = vec![body];
        while let Some(body) = bodies.pop() {
            let Body::Compiled(code) = body else { continue };
            code.coverage.iter().for_each(|&offset| self.add_statement(offset, 0, script));
            for constant in &code.constants {
                if let Constant::Function(function) = constant {
                    self.add_function(function.info(), 0, script);
                    bodies.push(function.body());
                }
            }
        }
    }
}

impl CountCollector for Statements {
    fn add(&mut self, code: &CodeData) {
        if code.script.registration.has_coverage() {
            self.add_function(&code.info, self.baseline.counts_since(code).calls, &code.script);
            for (offset, count) in code.prepared().iter().flat_map(|prepared| &prepared.coverage) {
                self.add_statement(*offset, count.get(), &code.script);
            }
            code.inspect_unprepared_body(|body| self.add_unused(body, &code.script));
        }
    }
}

pub struct CoverageSession(Rc<RefCell<Statements>>);

impl CoverageSession {
    pub fn start(agent: &Agent) -> CoverageSession {
        agent.scripts.compiles_coverage.set(true);
        for prepared in agent.externals::<CodeData>().into_iter().filter_map(|code| code.get().prepared()) {
            prepared.coverage.iter().for_each(|(_, count)| count.set(0));
        }
        let statements = Rc::new(RefCell::new(Statements { baseline: Baseline::now(agent), ..Statements::default() }));
        agent.scripts.subscribe(&statements);
        CoverageSession(statements)
    }

    pub fn finish(self, agent: &Agent) -> Coverage {
        agent.scripts.compiles_coverage.set(false);
        let mut statements = self.0.take();
        statements.add_living(agent);
        for (url, counts) in &statements.counts {
            counts.iter().for_each(|(&(line, _), &count)| statements.functions.add_line(url, line, count));
        }
        statements.functions
    }
}
