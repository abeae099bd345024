//! Picks, of what the compiler tier has to say, the remarks on the functions and lines where a profile's time went.
use crate::agent::Agent;
use crate::code::{CodeData, describe_code};
use hashbrown::HashMap;
use pellucid_profiler::text::COMPILER_NOTE;
use pellucid_profiler::{FunctionId, Profile};

/// A remark is shown if its function or line has this share of the samples, and at least so many.
const MIN_PERCENT: u64 = 2;
const MIN_SAMPLES: u64 = 5;
const MAX_SHOWN: usize = 6;

#[derive(Default)]
struct Sampled {
    samples: u64,
    ticks_by_line: HashMap<u32, u64>,
    /// Each with its line, unless it is on the whole function. They are kept as text, since the function may die.
    remarks: Vec<(Option<u32>, String)>,
}

#[derive(Default)]
pub struct CompilerRemarks {
    ticks: u64,
    functions: HashMap<FunctionId, Sampled>,
}

fn line_of(code: &CodeData, offset: u32, agent: &Agent) -> Option<u32> {
    Some(code.original_position(offset, || agent.new_function_id())?.line)
}

fn remarks_on(code: &CodeData, agent: &Agent) -> Vec<(Option<u32>, String)> {
    let mut remarks = Vec::new();
    agent.tell_compiler(|compiler| remarks = compiler.remarks(code, agent));
    let function = (!remarks.is_empty()).then(|| describe_code(code));
    let place = function.map(|it| format!("{} ({})", it.label(), it.location())).unwrap_or_default();
    let spell = |remark: crate::agent::Remark| match remark.offset.and_then(|offset| line_of(code, offset, agent)) {
        Some(line) => (Some(line), format!("{} on line {line} {}, in {place}", remark.subject, remark.predicate)),
        None => (None, format!("{place} {}", remark.predicate)),
    };
    remarks.into_iter().map(spell).collect()
}

impl CompilerRemarks {
    /// Counts ticks in which the top frame was running.
    pub fn sample(&mut self, ticks: u32, agent: &Agent) {
        self.ticks += u64::from(ticks);
        let Some(frame) = agent.frames().next().filter(|_| agent.compiler.get().is_some()) else { return };
        let Some(code) = frame.code().map(|code| code.get()).filter(|code| !code.script.is_library()) else { return };
        let sampled = self.functions.entry(code.id).or_default();
        *sampled.ticks_by_line.entry(line_of(code, frame.offset(), agent).unwrap_or(0)).or_default() +=
            u64::from(ticks);
        sampled.samples += 1;
        if sampled.samples >= 4 && sampled.samples.is_power_of_two() {
            sampled.remarks = remarks_on(code, agent);
        }
    }

    pub fn add_to(mut self, profile: &mut Profile, agent: &Agent) {
        if self.functions.is_empty() {
            return;
        }
        for code in agent.externals::<CodeData>().into_iter().map(|code| code.get()) {
            if let Some(sampled) = self.functions.get_mut(&code.id).filter(|it| it.samples >= MIN_SAMPLES) {
                sampled.remarks = remarks_on(code, agent);
            }
        }
        let mut shown = Vec::new();
        for Sampled { ticks_by_line, remarks, .. } in self.functions.into_values() {
            let ticks_of = |line: Option<u32>| {
                line.map_or(ticks_by_line.values().sum(), |it| ticks_by_line.get(&it).copied().unwrap_or(0))
            };
            shown.extend(remarks.into_iter().map(|(line, text)| (std::cmp::Reverse(ticks_of(line)), text)));
        }
        shown.retain(|(ticks, _)| ticks.0 >= MIN_SAMPLES && 100 * ticks.0 >= MIN_PERCENT * self.ticks);
        shown.sort_unstable();
        shown.dedup();
        shown.iter().take(MAX_SHOWN).for_each(|(_, text)| profile.add_note(&format!("{COMPILER_NOTE}{text}")));
    }
}
