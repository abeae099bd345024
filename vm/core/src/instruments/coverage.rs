//! Collects coverage: how often each statement, branch and function ran, including those that never did.
use crate::agent::Agent;
use crate::code::{CodeData, CountCollector, Script, describe_generated, is_top_level};
use hashbrown::{HashMap, HashSet};
use pellucid_lang::bytecode::{Body, Constant, CoveragePoint, DecisionKind, FunctionInfo, Heading, PointKind};
use pellucid_lang::span::Span;
use pellucid_lang::typescript::is_added_code;
use pellucid_profiler::coverage::{self, Coverage, Point, ScriptCoverage, Selection};
use std::cell::RefCell;
use std::rc::Rc;

/// The counts of one text. A file that is run twice adds to the same counts.
struct ScriptCounts {
    script: Rc<Script>,
    counts: HashMap<CoveragePoint, u64>,
    /// By the span of the function's point.
    functions: HashMap<Span, FunctionRole>,
}

enum FunctionRole {
    Written(Heading),
    MovedBody,
    /// The function that a CommonJS file is compiled as.
    TopLevel,
}

impl ScriptCounts {
    fn add_function(&mut self, info: &FunctionInfo, points: impl Iterator<Item = (CoveragePoint, u64)>) {
        for (point, count) in points {
            *self.counts.entry(point).or_default() += count;
            if point.kind == PointKind::Function {
                self.functions.entry(point.span).or_insert_with(|| match info.moved_from {
                    _ if is_top_level(info, &self.script) => FunctionRole::TopLevel,
                    Some(_) => FunctionRole::MovedBody,
                    None => FunctionRole::Written(Heading::of(info)),
                });
            }
        }
    }

    /// Adds zero counts for a function that was never called, and for those nested in it, which have no `Code` in the
    /// heap.
    fn add_unused(&mut self, info: &FunctionInfo, body: &Body) {
        let mut functions = vec![(info, body)];
        while let Some((info, body)) = functions.pop() {
            let Body::Compiled(code) = body else { continue };
            self.add_function(info, code.coverage.iter().map(|&point| (point, 0)));
            for constant in &code.constants {
                if let Constant::Function(function) = constant {
                    functions.push((function.info(), function.body()));
                }
            }
        }
    }

    fn point(&self, point: &CoveragePoint, count: u64) -> Option<Point<'_>> {
        let places = |span: Span| self.script.place(span.start)..self.script.place(span.end);
        let is_added = |span: Span| is_added_code(&self.script.source, span.start);
        let kind = match point.kind {
            PointKind::Function if is_added(point.span) => return None,
            PointKind::Branch(decision, _) if is_added(decision.span) => return None,
            PointKind::Statement => coverage::PointKind::Statement,
            PointKind::Block => coverage::PointKind::Block,
            PointKind::Function => match self.functions.get(&point.span)? {
                FunctionRole::Written(heading) => {
                    coverage::PointKind::Function(describe_generated(heading, &self.script))
                }
                FunctionRole::MovedBody => coverage::PointKind::MovedBody,
                FunctionRole::TopLevel => return None,
            },
            PointKind::Branch(decision, arm) => {
                let kind = match decision.kind {
                    DecisionKind::If => coverage::DecisionKind::If,
                    DecisionKind::Switch => coverage::DecisionKind::Switch,
                    DecisionKind::Expression => coverage::DecisionKind::Expression,
                };
                coverage::PointKind::Branch(coverage::Decision { span: places(decision.span), kind }, arm)
            }
        };
        Some(Point { span: places(point.span), kind, count })
    }
}

/// The counts of each text that has run under a name.
#[derive(Default)]
struct Collector(HashMap<Rc<str>, Vec<ScriptCounts>>);

impl Collector {
    fn counts_of(&mut self, script: &Rc<Script>) -> &mut ScriptCounts {
        let texts = self.0.entry(Rc::clone(script.name())).or_default();
        let known = texts.iter().position(|it| Rc::ptr_eq(&it.script, script) || it.script.source == script.source);
        let index = known.unwrap_or_else(|| {
            texts.push(ScriptCounts { script: Rc::clone(script), counts: HashMap::new(), functions: HashMap::new() });
            texts.len() - 1
        });
        &mut texts[index]
    }
}

impl CountCollector for Collector {
    fn add(&mut self, code: &CodeData) {
        if code.script.registration.has_coverage() {
            let counts = self.counts_of(&code.script);
            let counters = code.prepared().into_iter().flat_map(|prepared| &prepared.coverage);
            counts.add_function(&code.info, counters.map(|(point, count)| (*point, count.get())));
            code.inspect_unprepared_body(|body| counts.add_unused(&code.info, body));
        }
    }
}

pub struct CoverageSession(Rc<RefCell<Collector>>);

impl CoverageSession {
    pub fn start(selection: Selection, agent: &Agent) -> CoverageSession {
        agent.scripts.coverage.replace(Some(selection));
        for prepared in agent.externals::<CodeData>().into_iter().filter_map(|code| code.get().prepared()) {
            prepared.coverage.iter().for_each(|(_, count)| count.set(0));
        }
        let collector = Rc::default();
        agent.scripts.subscribe(&collector);
        agent.instruments_changed();
        CoverageSession(collector)
    }

    pub fn finish(self, agent: &Agent) -> Coverage {
        let (selection, mut collector) = (agent.scripts.coverage.take().unwrap_or_default(), self.0.take());
        collector.add_living(agent);
        let mut coverage = Coverage::default();
        // A development bundle of webpack's evaluates its modules, and has no code of the user's itself.
        let all = || collector.0.values().flatten();
        let modules =
            all().filter(|counts| counts.script.is_evaluated() && counts.script.name().starts_with("webpack"));
        let bundles: HashSet<_> = modules.map(|counts| &counts.script.referrer).collect();
        for counts in all().filter(|counts| !bundles.contains(&counts.script.url)) {
            let points = counts.counts.iter().filter_map(|(point, &count)| counts.point(point, count)).collect();
            let script = &counts.script;
            let (name, text, map) = (&**script.name(), &script.source, script.source_map());
            coverage.add_script(ScriptCoverage { name, text, map, points }, &selection);
        }
        coverage
    }
}
